"""Trains a real local model on sums, once on the grader's rewards and once on random ones, as a Markdown table.

python -m benchmarks.training [--steps 40] [--dtype bfloat16] [--keep FOLDER]
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.processes import environment_for
from evalhub.display import change, change_interval, interval, p_value, percent

MODEL = "local/HuggingFaceTB/SmolLM2-135M-Instruct"


def sums(count: int) -> list[dict[str, str]]:
    """No two have the same numbers, in either order."""
    pairs = random.Random(0).sample([(a, b) for a in range(11, 100) for b in range(10, a)], count)
    return [{"input": f"What is {a} + {b}?", "target": str(a + b)} for a, b in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=40)
    parser.add_argument("--dtype", default="auto")
    parser.add_argument("--keep", type=Path, help="A new data folder, in which the trainings stay.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:

        def evalhub(*arguments: Any) -> Any:
            given = (*map(str, arguments), "--model", MODEL, "--model-option", f"dtype={options.dtype}", "--json")
            environment = environment_for(options.keep or Path(name))
            return json.loads(subprocess.check_output([sys.executable, "-m", "evalhub", *given], env=environment))

        (suite := Path(name) / "sums.json").write_text(json.dumps(sums(1000)))
        print("| Rewards | Suite | Base | Trained | Change | 95% interval | Test |\n|---|---|---|---|---|---|---|")
        for recipe in ("grader", "random"):
            training = evalhub(
                *("train", suite, "--recipe", recipe, "--steps", options.steps, "--learning-rate", 1e-5),
                *("--batch-size", 32, "--max-tokens", 16, "--system", "Be brief.", "--hold-out", 0.2),
                *("--evaluate-on", "starter"),
            )
            for row in training["evaluations"]:
                scores = (row[side]["score"] for side in ("base", "checkpoint"))
                cells = (
                    *(recipe, row["suite"], *(f"{percent(each['mean'])} ({interval(each)})" for each in scores)),
                    *(change(row["difference"]), change_interval(row["low"], row["high"]), p_value(row["p_value"])),
                )
                print(f"| {' | '.join(cells)} |", flush=True)
            for label, points in (("first", training["points"][:5]), ("last", training["points"][-5:])):
                means = {name: fmean(each[name] for each in points) for name in ("score", "tokens", "findings")}
                print(recipe, f"{label} five steps:", json.dumps(means), file=sys.stderr)
        room = evalhub("run", "sums held out", "--system", "Be brief.", "--max-tokens", 128)["score"]
        print(f"\nWith 128 tokens, the base scores {percent(room['mean'])} ({interval(room)}).")


if __name__ == "__main__":
    main()

"""Trains a real local model on sums, once on the grader's rewards and once on random ones, as a Markdown table.

python -m benchmarks.training [--steps 40] [--dtype bfloat16] [--keep FOLDER]
"""

import json
import random
import sys
from pathlib import Path
from statistics import fmean

from benchmarks.processes import environment_for, evalhub, parser_for, scratch_folder
from evalhub.display import change, change_interval, interval, p_value, percent

MODEL = "local/HuggingFaceTB/SmolLM2-135M-Instruct"


def sums(count: int) -> list[dict[str, str]]:
    """Rows of sums, of which no two have the same numbers in either order."""
    pairs = random.Random(0).sample([(a, b) for a in range(11, 100) for b in range(10, a)], count)
    return [{"input": f"What is {a} + {b}?", "target": str(a + b)} for a, b in pairs]


def main() -> None:
    parser = parser_for(__doc__, steps=40, dtype="auto")
    parser.add_argument("--keep", type=Path, help="A new data folder, in which the trainings stay.")
    options = parser.parse_args()
    model = ("--model", MODEL, "--model-option", f"dtype={options.dtype}")
    with scratch_folder() as folder:
        hub = environment_for(options.keep or folder)
        (suite := folder / "sums.json").write_text(json.dumps(sums(1000)))
        print("| Rewards | Suite | Base | Trained | Change | 95% interval | Test |\n|---|---|---|---|---|---|---|")
        for recipe in ("grader", "random"):
            training = evalhub(
                hub,
                *("train", suite, "--recipe", recipe, "--steps", options.steps, "--learning-rate", 1e-5),
                *("--batch-size", 32, "--max-tokens", 16, "--system", "Be brief.", "--hold-out", 0.2),
                *("--evaluate-on", "starter", *model),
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
        room = evalhub(hub, "run", "sums held out", "--system", "Be brief.", "--max-tokens", 128, *model)["score"]
        print(f"\nWith 128 tokens, the base scores {percent(room['mean'])} ({interval(room)}).")


if __name__ == "__main__":
    main()

"""How far a real local judge agrees with model-labelled answers, on the starter rubric.

    python -m benchmarks.judge_agreement [--sizes 135M 360M 1.7B] [--judge-explains]

starter_labels.csv has the real replies of two small models to the starter suite, and a label on each of the three
criteria of clear-answer. The labels are model-labelled: a large language model gave them, before any judge was run.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.processes import environment_for
from evalhub.engine.formats.suites import read_suite
from evalhub.engine.formats.tables import Source
from evalhub.examples import STARTER

CRITERIA = ("same_answer", "answer_first", "contradicts_itself")


def write_files(folder: Path) -> None:
    tasks = {row.id: row.scenario for row in read_suite(Source.from_path(STARTER)).rows}
    with Path(__file__).with_name("starter_labels.csv").open(encoding="utf-8", newline="") as file:
        replies = list(csv.DictReader(file))
    with (folder / "replies.jsonl").open("w") as rows, (folder / "labels.jsonl").open("w") as labels:
        for rollout, reply in enumerate(replies, 1):
            task = tasks[reply["scenario"]]
            row = {"id": reply["scenario"], "input": task.prompt, "target": task.target, "output": reply["reply"]}
            print(json.dumps(row), file=rows)
            for number, name in enumerate(CRITERIA, 1):
                print(json.dumps({"rollout": rollout, "criterion": number, "verdict": reply[name]}), file=labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=["135M", "360M", "1.7B"])
    parser.add_argument("--judge-explains", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        write_files(folder := Path(name))

        def evalhub(*arguments: str) -> Any:
            command = [sys.executable, "-m", "evalhub", *arguments, "--json"]
            return json.loads(subprocess.check_output(command, env=environment_for(folder), cwd=folder))

        evalhub("import", "replies.jsonl")
        for size in options.sizes:
            judge = (
                "--judge",
                f"local/HuggingFaceTB/SmolLM2-{size}-Instruct",
                *["--judge-explains"] * options.judge_explains,
            )
            summary = evalhub("grade", "1", "--rubric", "clear-answer", *judge)
            evalhub("review", "import", "1", "labels.jsonl", "--reviewer", "model-labelled", "--sampling", "random")
            found = evalhub("calibration", "1")
            print(
                f"{size}: judged score {summary['score']['mean']:.3f}, labelled score {found['corrected']['mean']:.3f}"
            )
            for label, row in (("all", found), *zip(CRITERIA, found["criteria"], strict=True)):
                figures = (
                    f"{key} {'unknown' if row[key] is None else round(row[key], 3)}"
                    for key in ("labels", "agreement", "macro_f1", "kappa")
                )
                print(f"  {label}: {', '.join(figures)}")
            print(f"  judge by labels: {found['confusion']}")


if __name__ == "__main__":
    main()

"""How far a real local judge agrees with model-labelled answers, on the starter rubric.

    python -m benchmarks.judge_agreement [--sizes 135M 360M 1.7B] [--judge-explains]

starter_labels.csv has the real replies of two small models to the starter suite, and a label on each of the three
criteria of clear-answer. The labels are model-labelled: a large language model gave them, before any judge was run.
"""

import csv
import json
from pathlib import Path

from benchmarks.processes import environment_for, evalhub, parser_for, scratch_folder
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
    parser = parser_for(__doc__)
    parser.add_argument("--sizes", nargs="+", default=["135M", "360M", "1.7B"])
    parser.add_argument("--judge-explains", action="store_true")
    options = parser.parse_args()
    with scratch_folder() as folder:
        write_files(folder)
        hub, labels = environment_for(folder), folder / "labels.jsonl"
        evalhub(hub, "import", folder / "replies.jsonl")
        for size in options.sizes:
            judge = ["--judge", f"local/HuggingFaceTB/SmolLM2-{size}-Instruct"]
            judge += ["--judge-explains"] if options.judge_explains else []
            summary = evalhub(hub, "grade", 1, "--rubric", "clear-answer", *judge)
            evalhub(hub, "review", "import", 1, labels, "--reviewer", "model-labelled", "--sampling", "random")
            found = evalhub(hub, "calibration", 1)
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

"""Scores a suite's options with lm-evaluation-harness. It runs in the peer's environment, not in EvalHub's.

python -m benchmarks.lm_eval_loop ROWS MODEL BATCH_SIZE RESULT

Unlike its command line, this does not index its thousands of task files, or bootstrap standard errors.
"""

import json
import sys
from pathlib import Path

from datasets import Dataset
from lm_eval import simple_evaluate
from lm_eval.tasks import TaskManager

ROWS, MODEL, BATCH_SIZE, RESULT = sys.argv[1:]
rows = json.loads(Path(ROWS).read_text())
task = {
    "task": "rows",
    "custom_dataset": lambda **_: {"test": Dataset.from_list(rows)},
    "test_split": "test",
    "output_type": "multiple_choice",
    "doc_to_text": lambda row: row["context"],
    "doc_to_choice": lambda row: row["options"],
    "doc_to_target": lambda row: row["right"],
    "metric_list": [{"metric": name, "aggregation": "mean", "higher_is_better": True} for name in ("acc", "acc_norm")],
}
found = simple_evaluate(
    "hf",
    {"pretrained": MODEL, "dtype": "float32"},
    [task],
    batch_size=int(BATCH_SIZE),
    device="cpu",
    bootstrap_iters=0,
    task_manager=TaskManager(include_defaults=False),
)
samples = sorted(found["samples"]["rows"], key=lambda sample: sample["doc_id"])
logprobs = [[logprob for logprob, _ in sample["filtered_resps"]] for sample in samples]
means = {name: found["results"]["rows"][f"{name},none"] for name in ("acc", "acc_norm")}
Path(RESULT).write_text(json.dumps({"logprobs": logprobs, "means": means}))

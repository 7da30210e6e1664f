"""Training jobs, inside the test's process."""

from evalhub.operations.training_jobs import StartTraining
from runs.jobs.caller import Caller
from runs.training.jobs import find_training
from runs.training.reports import training_report
from runs.training.starting import create_training
from runs.training.working import work_on
from tests.support.runs import suite_of

SEVENS = [{"id": f"q{n}", "input": f"Question {n}", "target": "7"} for n in range(6)]
QUICK = {"grader": "contains", "steps": 2, "scenarios": 3, "samples": 4, "max_tokens": 5, "batch_size": 6}


def queued(tiny, rows=SEVENS, **fields):
    usual = {"suite": suite_of(rows).pk, "model": f"local/{tiny}", "learning_rate": 0.01, "hold_out": 0, **QUICK}
    return create_training(StartTraining.parse(usual | fields), Caller())


def report_of(training):
    return training_report(find_training(training.pk)).model_dump(mode="json")


def trained(tiny, rows=SEVENS, **fields):
    work_on((training := queued(tiny, rows, **fields)).pk, bool)
    report = report_of(training)
    assert (report["status"], report["reason"]) == ("completed", None)
    return report


def weights_of(folder):
    from safetensors.torch import load_file

    return load_file(f"{folder}/model.safetensors")

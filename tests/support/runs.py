"""Starting runs and working on them, inside the test's process."""

import json

from evalhub.engine.core.criteria import Criterion
from evalhub.engine.formats.rubrics import RubricFile, read_rubric
from evalhub.engine.formats.tables import Source
from evalhub.operations.imports import StartImport
from evalhub.operations.runs import NewRun, Resumption
from evalhub.operations.settings import NewGrading
from evalhub.operations.transfer import ExportRun
from evalhub.operations.uploads import Upload
from rubrics.services import store_rubric
from runs.execution.control import resume_run
from runs.execution.gradings import grade_run
from runs.execution.starting import create_run
from runs.jobs.caller import Caller
from runs.results.lookup import find_run
from runs.results.summary import summarise
from runs.suites.storing import store_suite
from runs.transfer.exports import export_run
from runs.transfer.imports.jobs import import_local, import_result
from runs.worker import Worker
from runs.worker.loop import claimable_stages
from tests.support.scripted import sums
from tests.support.values import lines, read

QUEUES = ("default", "grading", "sandbox", "gpu")


def suite_of(rows):
    return store_suite(read("suite.jsonl", lines(*(sums(rows) if isinstance(rows, int) else rows))))


def rubric_of(name="quality", **weights):
    return store_rubric(RubricFile(name, "", [Criterion(text, weight) for text, weight in weights.items()]))


def rubric_from(*criteria, draft=False, **head):
    file = read_rubric(Source("quality.json", json.dumps({"criteria": criteria, **head}).encode()))
    return store_rubric(file, draft=draft)


def start(rows, **fields):
    return create_run(NewRun.parse({"suite": suite_of(rows).pk, "model": "agent"} | fields), Caller())


def work(queues=QUEUES):
    while claimable_stages(queues).exists():
        Worker(queues, idle_seconds=0).run()


def summary_of(run):
    return summarise(find_run(run.pk)).model_dump(mode="json")


def finished(rows, **fields):
    run = start(rows, **fields)
    work()
    return find_run(run.pk)


def resume(run, **fields):
    resume_run(run.pk, Resumption(**fields), Caller())
    work()
    return summary_of(run)


def regrade(run, **fields):
    grading = grade_run(find_run(run.pk), NewGrading.parse(fields), Caller())
    work()
    return summarise(find_run(run.pk), find_run(run.pk).gradings.get(pk=grading.pk)).model_dump(mode="json")


def subset(summary, *names):
    return tuple(summary[name] for name in names)


def import_files(*paths, **options):
    """The finished job. A metadata.json beside a file goes with it."""
    beside = [each for path in paths for each in (path, path.with_name("metadata.json")) if each.exists()]
    files = [Upload(f"./{path.parent.name}/{path.name}", path) for path in dict.fromkeys(beside)]
    return import_result(import_local(StartImport(file=files, **options))).model_dump(mode="json")


def imported(path, **options):
    job = import_files(path, **options)
    assert job["status"] == "completed", job["files"]
    [summary] = job["runs"]
    return summary


def export_text(run, format_name):
    return b"".join(export_run(ExportRun(run=run.pk, format=format_name), Caller()).pieces).decode()

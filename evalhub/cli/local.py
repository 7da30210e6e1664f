"""The installation on this machine, through its services."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import transaction
from runs.jobs.presence import this_process

from evalhub import bootstrap
from evalhub.cli.hub import Document, Hub, SuitePath
from evalhub.client.keywords import suite_upload
from evalhub.client.progress import say
from evalhub.engine.formats.rubrics import read_rubric
from evalhub.engine.formats.suites import SuiteFile
from evalhub.engine.formats.tables import Source
from evalhub.operations.suites import StoreSuite
from evalhub.operations.uploads import Upload
from rubrics.services import store_rubric
from runs.jobs.caller import Caller
from runs.jobs.recovery import sweep
from runs.results.lookup import find_grading, find_run
from runs.results.summary import summarise
from runs.suites.operations import suite_result
from runs.suites.storing import store_suite


class LocalHub(Hub):
    """What only a few commands need is imported when they ask, so that the others start sooner."""

    def __init__(self) -> None:
        bootstrap.start()
        self.address, self.owner = settings.PUBLIC_URL, ""

    def _working_caller(self, runs_code: bool = False) -> Caller:
        """Without Celery, the process that starts work also does it: it is the one with the keys.

        So does one that starts the user's own code, which no worker runs.
        """
        self.owner = "" if settings.REDIS_URL and not runs_code else this_process()
        return Caller(owner=self.owner)

    def summary(self, run: str | int, grading: int | None = None) -> Document:
        sweep()
        found = find_run(run)
        return summarise(found, find_grading(found, grading)).model_dump(mode="json")

    def add_suite(self, suite: SuitePath, name: str, as_latest: bool = False) -> Document:
        return suite_result(store_suite(_read(suite), name, as_latest=as_latest)).model_dump(mode="json")


@contextmanager
def storing(suite: str | SuitePath, rubric: str | Path | None) -> Iterator[Document]:
    """Store the files and give their names, in a transaction, so that a run which is refused leaves neither behind."""
    file = None if isinstance(suite, str) else _read(suite)
    with transaction.atomic():
        yield {"suite": store_suite(file).pk if file else suite, "rubric": stored_rubric(rubric)}


def _read(suite: SuitePath) -> SuiteFile:
    file = StoreSuite.parse(suite_upload(Upload.at(suite.path), dict(suite.reading))).suite
    for note in file.notes:
        say(f"{file.source}: {note}")
    return file


def stored_rubric(rubric: str | Path | None) -> str:
    """The name to use for a --rubric, after storing it if it is a file."""
    if isinstance(rubric, Path):
        return str(store_rubric(read_rubric(Source.from_path(rubric)), reuse=True))
    return rubric or ""

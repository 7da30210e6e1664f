"""The installation on this machine, through its services."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection, transaction

from evalhub import bootstrap
from evalhub.accounts import services as accounts
from evalhub.accounts.models import Token
from evalhub.cli import suite_files
from evalhub.cli.hub import Document, Hub, SuitePath
from evalhub.cli.local_curation import LocalCuration
from evalhub.cli.output import say
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.events import Kind
from evalhub.engine.core.text import clean_text
from evalhub.engine.formats.rubrics import read_rubric
from evalhub.engine.formats.suites import SuiteFile
from evalhub.engine.formats.tables import Source
from evalhub.engine.grading.grader import graders
from rubrics.services import store_rubric
from runs.db.bulk import OUTAGE
from runs.execution.control import cancel_run, delete_run, resume_run, runs_code
from runs.execution.endpoints import add_model, model_fields
from runs.execution.gradings import grade_run
from runs.execution.starting import create_run
from runs.execution.sweeps import plan_sweep, start_all
from runs.jobs.caller import Caller
from runs.jobs.recovery import sweep
from runs.models import CachedResponse, Endpoint, Suite, without_steps
from runs.requests import (
    ComparisonRequest,
    GateRequest,
    ImportOptions,
    LeaderboardRequest,
    NewBuffer,
    NewFork,
    NewGrading,
    NewModel,
    NewRun,
    NewSweep,
    Resumption,
)
from runs.results.lookup import all_runs, find_grading, find_run
from runs.results.progress import Progress, progress_of
from runs.results.rollouts import find_rollout
from runs.results.summary import summarise
from runs.review import notes
from runs.suites.reading import preview_fields, suite_fields
from runs.suites.storing import find_suite, store_alone, store_suite


def address_file() -> Path:
    """Holds the address at which this data folder was last served."""
    return Path(settings.HOME) / "address"


class LocalHub(LocalCuration, Hub):
    """What only a few commands need is imported when they ask, so that the others start sooner."""

    def __init__(self) -> None:
        bootstrap.start()
        self.address, self.owner = settings.PUBLIC_URL, ""

    def summary(self, run: str | int, grading: int | None = None) -> Document:
        sweep()
        found = find_run(run)
        return summarise(found, find_grading(found, grading))

    def summaries(self, limit: int | None) -> list[Document]:
        sweep()
        return [summarise(run) for run in without_steps(all_runs())[:limit]]

    def start(self, suite: str | SuitePath, rubric: str | Path | None, fields: Document, key: str) -> Document:
        caller = self._working_caller(_names_code(fields))
        with storing(suite, rubric) as names:
            return summarise(find_run(create_run(NewRun.parse(fields | names), caller, key).pk))

    def start_alone(
        self, suite: str | SuitePath, row_id: str | None, rubric: str | Path | None, fields: Document
    ) -> int:
        """A run of one of the suite's rows."""
        with storing(suite, rubric) as names:
            whole = find_suite(names["suite"])
            rows = whole.rows.order_by("position")
            if not (row := rows.filter(**{"name": clean_text(row_id)} if row_id else {}).first()) or not (
                row_id or whole.size == 1
            ):
                ids = ", ".join(rows.values_list("name", flat=True)[:10])
                raise NotFoundError(f"Choose one of the {whole.size:,} scenarios in {whole} (--id): {ids}.")
            names["suite"] = store_alone(row).pk if whole.size > 1 else whole.pk
            return create_run(NewRun.parse(fields | names), self._working_caller(True)).pk

    def fork(self, rollout: int, fields: Document) -> Document:
        from runs.execution.forks import fork_fields, fork_rollout

        return fork_fields(fork_rollout(find_rollout(rollout), NewFork.parse(fields), self._working_caller()))

    def world(self, rollout: int, grading: int | None) -> Document:
        from runs.analysis.world import graph_of

        return graph_of(found := find_rollout(rollout), find_grading(found.run, grading))

    def state(self, rollout: int, seq: int | None, app: str) -> Document:
        from runs.analysis.world import state_of

        return state_of(find_rollout(rollout), seq, clean_text(app))

    def sweep(self, suite: str | SuitePath, rubric: str | Path | None, fields: Document) -> list[Document]:
        caller = self._working_caller(_names_code(fields))
        with storing(suite, rubric) as names:
            runs = start_all(plan_sweep(NewSweep.parse(fields | names), caller), caller)
        return [summarise(find_run(run.pk)) for run in runs]

    def grade(self, run: str, rubric: str | Path | None, fields: Document, key: str) -> Document:
        found = find_run(run)
        with transaction.atomic():
            request = NewGrading.parse(fields | {"rubric": stored_rubric(rubric)})
            grading = grade_run(found, request, self._working_caller(_names_code(fields)), key)
        return self.summary(found.pk, grading.pk)

    def resume(self, run: str, fields: Document) -> Document:
        found, request = find_run(run), Resumption.parse(fields)
        resume_run(found.pk, request, self._working_caller(runs_code(found, find_grading(found, request.grading))))
        return self.summary(found.pk, fields.get("grading"))

    def cancel(self, run: str) -> Document:
        cancel_run(run_id := find_run(run).pk, Caller())
        return self.summary(run_id)

    def delete(self, run: int) -> None:
        delete_run(run, Caller())

    def progress(self, run: int, grading: int | None) -> Progress | None:
        try:
            if not self.owner:
                sweep()
            return progress_of(run, grading)
        except OUTAGE:
            connection.close()
            return None

    def breakdown(self, run: str, grading: int | None) -> Document:
        from runs.analysis.breakdown import breakdown

        return breakdown(found := find_run(run), find_grading(found, grading))

    def strategy(self, run: str, grading: int | None) -> Document:
        from runs.analysis.strategy import strategy_report

        return strategy_report(found := find_run(run), find_grading(found, grading))

    def save_buffer(self, run: str, grading: int | None, fields: Document) -> Document:
        from runs.analysis.buffers import save_buffer

        found = find_run(run)
        return suite_fields(save_buffer(found, find_grading(found, grading), NewBuffer.parse(fields), Caller()))

    def steps(self, rollout: int, grading: int | None) -> Document:
        from runs.analysis.trials import steps_of

        return {"steps": steps_of(found := find_rollout(rollout), find_grading(found.run, grading))}

    def diff(self, rollout: int, other: int | None, grading: int | None) -> Document:
        from runs.analysis.diff import diff_rollouts

        return diff_rollouts(rollout, other, grading)

    def import_files(self, files: Sequence[Any], options: Document, show: Callable[[float], object]) -> Document:
        from runs.transfer.imports.jobs import import_local
        from runs.transfer.imports.report import import_fields

        return import_fields(import_local(files, ImportOptions.parse(options), show))

    def compare(self, base: str, candidate: str, gradings: Sequence[int]) -> Document:
        from runs.analysis.comparison import compare_runs

        sweep()
        ids = {"base": find_run(base).pk, "candidate": find_run(candidate).pk}
        return compare_runs(ComparisonRequest.parse(ids | {"grading": gradings}))

    def leaderboard(self, runs: Sequence[str | int], fields: Document) -> Document:
        from runs.analysis.leaderboard import leaderboard

        return leaderboard(LeaderboardRequest.parse(fields | {"run": [find_run(run).pk for run in runs]}))

    def gate(self, run: str, baseline: str | None, fields: Document) -> Document:
        from runs.analysis.gate import gate

        sweep()
        base = None if baseline is None else find_run(baseline).pk
        return gate(find_run(run), GateRequest.parse(fields | {"baseline": base}))

    def search(self, fields: Document) -> Document:
        from runs.search.finding import Search, search

        return search(Search.parse(fields), catch_up_seconds=math.inf)

    def events(self, rollout: int, kind: str | None, find: str | None) -> list[Document]:
        from runs.results.events import event_fields, folded
        from runs.results.outline import events_of, with_text

        events = events_of(find_rollout(rollout)).filter(**{"kind": kind} if kind else {})
        return [event_fields(event) for event in folded(with_text(events, clean_text(find)) if find else events)]

    def event(self, rollout: int, seq: int) -> Document:
        from runs.results.events import event_fields, input_fields
        from runs.results.outline import events_of

        if not (event := events_of(find_rollout(rollout)).filter(seq=seq).first()):
            raise NotFoundError(f"Rollout {rollout} has no event {seq}.")
        given = input_fields(event) if event.kind == Kind.MODEL_CALL else {}
        return event_fields(event) | {"input": given.get("messages"), "input_rebuilt": given.get("rebuilt")}

    def add_note(self, fields: Document) -> Document:
        return notes.note_fields(notes.add_note(notes.NewNote.parse(fields), Caller()))

    def notes(self, rollout: int | None, run: str | None, tag: str) -> list[Document]:
        found = notes.all_notes(
            rollout and find_rollout(rollout).pk, find_run(run).pk if run else None, clean_text(tag)
        )
        return [notes.note_fields(note) for note in found]

    def remove_note(self, note: int) -> None:
        notes.remove_note(note, Caller())

    def preview_suite(self, suite: SuitePath, rows: int, system: str, template: str) -> Document:
        return preview_fields(_read(suite), rows, system, template)

    def add_suite(self, suite: SuitePath, name: str, as_latest: bool = False) -> Document:
        return suite_fields(store_suite(_read(suite), name, as_latest=as_latest))

    def suites(self) -> list[Document]:
        return [suite_fields(suite) for suite in Suite.objects.order_by("-id")]

    def add_model(self, fields: Document) -> Document:
        return model_fields(add_model(NewModel.parse(fields)))

    def models(self) -> list[Document]:
        return [model_fields(endpoint) for endpoint in Endpoint.objects.order_by("name")]

    def remove_model(self, name: str) -> None:
        if not Endpoint.objects.filter(name=clean_text(name)).delete()[0]:
            raise NotFoundError(f'There is no stored model "{name}".')

    def create_token(self, name: str, user: str, read_only: bool) -> str:
        return accounts.create_token(accounts.find_user(user), name, read_only)

    def tokens(self) -> list[Document]:
        return [accounts.token_fields(token) for token in Token.objects.select_related("user").order_by("-id")]

    def revoke_tokens(self, name: str) -> int:
        return accounts.revoke_tokens(name)

    def add_user(self, name: str, role: str) -> None:
        accounts.add_user(name, role)

    def sign_in(self, user: str) -> Document:
        found = accounts.find_user(user)
        self.address = self.address or (address_file().read_text() if address_file().exists() else "")
        return {"user": found.username, "role": found.role, "sign_in": accounts.create_link_path(found)}

    def clear_cache(self) -> int:
        return CachedResponse.objects.all().delete()[0]


def _names_code(fields: Document) -> bool:
    is_program = fields.get("grader") and graders.get(fields["grader"]).runs_code
    return bool(is_program or fields.keys() & {"agent", "tools", "mcp_server"})


@contextmanager
def storing(suite: str | SuitePath, rubric: str | Path | None) -> Iterator[Document]:
    """Store the files and give their names, in a transaction, so that a run which is refused leaves neither behind."""
    file = None if isinstance(suite, str) else _read(suite)
    with transaction.atomic():
        yield {"suite": store_suite(file).pk if file else suite, "rubric": stored_rubric(rubric)}


def _read(suite: SuitePath) -> SuiteFile:
    file = suite_files.read(suite)
    for note in file.notes:
        say(f"{file.source}: {note}")
    return file


def stored_rubric(rubric: str | Path | None) -> str:
    """The name to use for a --rubric, after storing it if it is a file."""
    if isinstance(rubric, Path):
        return str(store_rubric(read_rubric(Source.from_path(rubric)), reuse=True))
    return rubric or ""

"""Storing suites, and finding them by name."""

import dataclasses
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple, Self

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet

from evalhub.accounts.models import Role, User
from evalhub.accounts.scope import current_scope, in_this_project, working_in
from evalhub.engine.core.criteria import PER_SCENARIO
from evalhub.engine.core.errors import InputError, NotFoundError
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.scenario import Scenario as Task
from evalhub.engine.core.text import as_text, clean_text, digest, dumps, shorten
from evalhub.engine.formats.shapes.code import are_tests
from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.suites import SuiteFile, read_suite
from evalhub.engine.grading.grader import ClientGrader, graders
from evalhub.engine.worlds.environment import environment_for
from evalhub.examples import SUITES, is_packaged, packaged_suite
from rubrics.services import store_scenario_rubrics
from runs.db import bulk
from runs.models import Scenario, Suite, SuiteRow
from runs.models.blobs import store_scenario_images

PART = "part"
"""The origin of the benchmark record of a suite that was made from a benchmark's rows."""
SELECTION = " (selection "
"""In a suite's source, it marks the rows that a run's protocol chose from another suite."""
STORING_TASKS = "Storing a coding task, whose Dockerfile and tests will be run,"
_ROW_COLUMNS = (
    *("suite_id", "scenario_id", "position", "name", "key", "place"),
    *("tags", "cluster", "rubric_id", "hint", "metadata"),
)


def default_grader(file: SuiteFile) -> str:
    """A grader's name, "scenario" for the rows' own rubrics, or "" if there is nothing to grade against."""
    worlds, has_targets, are_objects, are_calls, are_code = set(), False, True, True, True
    for row in file.rows:
        if row.rubric:
            return PER_SCENARIO
        worlds.add(environment_for(row.scenario).grader)
        if not file.grader and row.scenario.target is not None:
            has_targets, are_objects = True, are_objects and isinstance(row.scenario.target, dict)
            are_code = are_code and _expects_code(row)
            are_calls = are_calls and bool(row.scenario.tools) and _expects_calls(row)
    if file.grader:
        try:
            if graders.get(file.grader) is ClientGrader:
                raise InputError("a suite cannot name a Python function as its grader. Give it to evalhub.run.")
        except InputError as error:
            raise InputError(f"{file.source}: {error}") from None
        return file.grader
    if worlds != {""} and len(worlds) == 1:
        return worlds.pop()
    if not has_targets:
        return ""
    return "function-call" if are_calls else "json" if are_objects else "code" if are_code else "answer"


def _expects_calls(row: Row) -> bool:
    try:
        graders.get("function-call")().expect(row)
    except ValueError:
        return False
    return True


def _expects_code(row: Row) -> bool:
    try:
        return are_tests(row.scenario.target) and bool(graders.get("code")().expect(row))
    except InputError:
        return False


class KeyedRow(NamedTuple):
    row: Row
    digest: str
    """The hash of the row's scenario."""
    key: str

    @classmethod
    def of(cls, row: Row, key: str = "") -> "KeyedRow":
        scenario = row.scenario.digest
        return cls(row, scenario, key or scenario)


class SuiteDigest:
    """The hash that tells whether two suites are the same, computed a row at a time."""

    def __init__(self, grader: str = "") -> None:
        self._hash = hashlib.sha256(grader.encode())

    def add(self, rows: Iterable[KeyedRow]) -> Self:
        for row, scenario, key in rows:
            rubric = [dataclasses.asdict(row.rules), *(each.to_dict() for each in row.rubric)] if row.rubric else []
            identity = [scenario, key, row.id, row.tags, row.cluster, rubric, row.hint, row.metadata]
            self._hash.update(digest(identity).encode())
        return self

    def __str__(self) -> str:
        return self._hash.hexdigest()


def suite_name(name: str) -> str:
    name = clean_text(name).strip().replace("@", "-")
    if not 0 < len(name) <= 200:
        raise InputError("A suite's name needs 1 to 200 characters.")
    return name


def store_suite(
    file: SuiteFile,
    name: str = "",
    user: User | None = None,
    keys: Sequence[str] = (),
    *,
    as_latest: bool = False,
    benchmark: dict[str, Any] | None = None,
    with_its_runs: bool = False,
) -> Suite:
    """Store a suite, or return the version of its name that has the same rows. `keys` replace the rows' own.

    With `as_latest`, rows that equal only an earlier version make a new one, so that the name stands for them. A
    `benchmark` record is a part of what makes two versions the same. `with_its_runs`, it is deleted with its last run.
    A coding task that is not stored yet needs a `user` who is an admin, or none.
    """
    name = suite_name(name or file.name)
    grader = default_grader(file)
    rows, tasks = Spool[KeyedRow](), Spool[Row]()
    for n, row in enumerate(file.rows):
        rows.append(KeyedRow.of(row, keys[n] if keys else ""))
        if row.scenario.is_task:
            tasks.append(row)
    suite = Suite(
        name=name,
        digest=str(SuiteDigest(grader + (digest(benchmark) if benchmark else "")).add(rows)),
        benchmark=benchmark,
        imported=with_its_runs,
        description=file.description,
        source=file.source,
        format=file.format,
        grader=grader,
        size=len(rows),
        notes=file.notes,
        created_by=user,
    )
    with transaction.atomic():
        stored = save_version(suite, as_latest=as_latest)
        if stored is suite:
            add_rows(suite, rows, first=1)
        elif stored.imported and not with_its_runs:
            Suite.objects.filter(pk=stored.pk).update(imported=False)
        if tasks:  # also for a suite that was here, which may have come in a bundle without its files
            from runs.suites.tasks import store_tasks

            store_tasks(tasks, partial(user.require, Role.ADMIN, STORING_TASKS) if user else None)
        if not file.for_training:
            allow_training(stored, False)
    return stored


def allow_training(suite: Suite, is_allowed: bool) -> None:
    """Allow or forbid training on every version of a suite's name, later ones too, and on runs' selections of it."""
    selections = Q(name__startswith=f"{suite.name[:90]}, ", source__contains=SELECTION)
    Suite.objects.filter(Q(name=suite.name) | selections, project=suite.project_id).update(for_training=is_allowed)
    suite.for_training = is_allowed


def keep_protocol(part: Suite, whole: Suite, is_applied: bool = False) -> Suite:
    """Give a suite that was made of a benchmark's rows the benchmark's prompt, grader options and examples.

    With `is_applied`, its rows hold their shots or shuffled options already, so it is a benchmark of its own name.
    """
    if whole.benchmark and not part.benchmark:
        changes = {"name": part.name, "shots": 0, "shuffle_options": False} if is_applied else {}
        part.benchmark = whole.benchmark | {"origin": PART, "file": whole.benchmark["file"] | changes}
        part.examples = None if is_applied else whole.examples
        part.save(update_fields=["benchmark", "examples"])
    return part


def store_alone(row: SuiteRow) -> Suite:
    """Store a suite of this one row, for a run that needs no other. It is deleted with the last such run."""
    value, whole = row.as_whole_value(), row.suite
    rows = [KeyedRow.of(value, row.key)]
    about = {"source": whole.source, "format": whole.format, "grader": whole.grader, "size": 1, "imported": True}
    name = whole.name if whole.size == 1 and whole.imported else shorten(f"{whole.name}: {row.name}").replace("@", "-")
    suite = Suite(project_id=whole.project_id, name=name, digest=str(SuiteDigest(whole.grader).add(rows)), **about)
    with transaction.atomic(), working_in(whole.project_id):
        if (stored := save_version(suite)) is suite:
            add_rows(suite, rows, first=1)
    return keep_protocol(stored, whole)


def save_version(suite: Suite, wanted: int = 0, *, as_latest: bool = False) -> Suite:
    """Save a suite as its name's next version, or as `wanted` if that is later. Return an equal one if there is one."""
    versions = Suite.objects.filter(project=suite.project_id, name=suite.name).exclude(pk=suite.pk).order_by("-version")
    while True:
        latest = versions.first()
        same = versions.filter(digest=suite.digest).first() if suite.digest else None
        if same and (same == latest or not as_latest):
            return same
        suite.version = max(latest.version + 1 if latest else 1, wanted)
        suite.for_training = suite.for_training and (not latest or latest.for_training)
        try:
            with transaction.atomic():
                suite.save()
            return suite
        except IntegrityError:  # another process took this version number
            if not versions.filter(version=suite.version).exists():
                raise


def store_scenario(row: KeyedRow) -> int:
    """Store a row's scenario, and return its id."""
    _insert_scenarios([row])
    scenario_id = Scenario.objects.values_list("id", flat=True).get(digest=row.digest)
    store_scenario_images([(scenario_id, image) for image in row.row.scenario.images])
    return scenario_id


def _insert_scenarios(rows: Sequence[KeyedRow]) -> None:
    """Insert scenarios in digest order, so that two uploads that share some wait for each other and do not deadlock."""
    by_digit = defaultdict[str, Spool[tuple[str, ...]]](lambda: Spool(loose=200))
    for row, key, _ in rows:
        task = row.scenario
        body = dumps(task.to_dict(references=True))
        preview = shorten(_beside_images(task) if task.images else task.prompt)
        by_digit[key[0]].append((key, preview, shorten(as_text(task.target)), body))
    in_order = (values for first in sorted(by_digit) for values in sorted(by_digit[first], key=itemgetter(0)))
    bulk.insert(Scenario, ("digest", "preview", "target_preview", "body"), in_order)


def _beside_images(task: Task) -> str:
    """The prompt of a task with images. It is never empty, which would say that the task has no input."""
    asked = next((message.parts for message in reversed(task.input) if message.role == "user"), [])
    return " ".join(part for part in asked if isinstance(part, str)).strip() or "[image]"


def add_rows(suite: Suite, rows: Sequence[KeyedRow], first: int, label: str = "") -> list[int]:
    """Store rows from the position `first` on, and return their ids. `label` goes in their own rubrics' names."""
    _insert_scenarios(rows)
    ids: list[int] = []
    for chunk in bulk.in_chunks(rows):
        digests = [each.digest for each in chunk]
        scenarios = dict(Scenario.objects.filter(digest__in=digests).values_list("digest", "id"))
        store_scenario_images([(scenarios[each.digest], image) for each in chunk for image in each.row.scenario.images])
        own = [(f"{label or suite}, {row.id}", row.rubric, row.rules) for row, _, _ in chunk if row.rubric]
        rubrics = iter(store_scenario_rubrics(own))
        values = [
            (
                *(suite.pk, scenarios[scenario], position, row.id, key, row.place),
                *(json.dumps(row.tags), row.cluster, next(rubrics).pk if row.rubric else None),
                *(row.hint, dumps(row.metadata)),
            )
            for position, (row, scenario, key) in enumerate(chunk, first + len(ids))
        ]
        ids += bulk.insert_new(SuiteRow, _ROW_COLUMNS, values)
    return ids


def suites_here() -> QuerySet[Suite]:
    """The suites of the project that is meant, among which a name is looked up."""
    return Suite.objects.filter(project=current_scope().project or 0)


def find_suite(reference: int | str) -> Suite:
    """The suite with an id, a NAME (its latest version) or NAME@2. A packaged suite is stored on first use."""
    if isinstance(reference, int):
        suites = Suite.objects.filter(pk=reference)
    else:
        name, _, version = clean_text(reference).partition("@")
        suites = suites_here().filter(name=name)
        if version:
            suites = suites.filter(version=int(version) if version.isdecimal() else 0)
    if suite := suites.order_by("-version").first():
        return suite
    if is_packaged(str(reference)):
        return store_suite(read_suite(packaged_suite(str(reference))))
    stored = ", ".join(suites_here().order_by("name").values_list("name", flat=True).distinct()[:20])
    choices = f"Stored suites: {stored or 'none'}. Packaged: {', '.join(SUITES)}. See also: evalhub benchmarks"
    raise NotFoundError(f'There is no file or stored suite "{reference}"{in_this_project()}. {choices}')

"""The handlers of the operations that store, mark, preview and read suites."""

from collections import Counter

from evalhub.accounts.models import Role
from evalhub.engine.formats.suite_files import row_document
from evalhub.engine.formats.suites import SuiteFile
from evalhub.engine.formats.tables import column_key
from evalhub.engine.rollouts.likelihood import GRADER, LikelihoodPrompt, check_row
from evalhub.engine.rollouts.prompt import build_messages, check_template_on, placeholders
from evalhub.engine.worlds.environment import environment_for
from evalhub.engine.worlds.options import Verbosity, WorldOptions
from evalhub.operations.base import Rows
from evalhub.operations.suites import (
    FindSuite,
    GetSuite,
    GradedAs,
    ListRows,
    ListSuites,
    MarkSuite,
    PreviewSuite,
    ScenarioRow,
    StoredSuite,
    StoreSuite,
    SuitePreview,
    WorldProblem,
)
from runs.jobs.caller import Caller
from runs.models import Suite
from runs.suites.storing import STORING_TASKS, allow_training, default_grader, find_suite, store_suite


def suite_result(suite: Suite) -> StoredSuite:
    return StoredSuite.of(suite, project=suite.project.name, file=suite.source, url=suite.get_absolute_url())


def add_suite(request: StoreSuite, caller: Caller) -> StoredSuite:
    """Store a suite. The result has this file's notes, even if it equals a version that came from another file."""
    if request.has_tasks:
        caller.require(Role.ADMIN, STORING_TASKS)
    suite = store_suite(request.suite, user=caller.user, as_latest=request.latest)
    return suite_result(suite).model_copy(update={"notes": request.suite.notes})


def mark_suite(request: MarkSuite, caller: Caller) -> StoredSuite:
    caller.require(Role.RESEARCHER, "Marking a suite")
    if request.for_training:
        caller.require(Role.CURATOR, "Allowing training on a suite")
    allow_training(suite := find_suite(request.suite), request.for_training)
    return suite_result(suite)


def list_suites(request: ListSuites, caller: Caller) -> Rows[StoredSuite]:
    suites = Suite.objects.filter(**{"name": request.name} if request.name else {})
    return Rows(suites.select_related("project"), suite_result, "-id")


def get_suite(request: GetSuite, caller: Caller) -> StoredSuite:
    return suite_result(find_suite(request.suite))


def look_up_suite(request: FindSuite, caller: Caller) -> StoredSuite:
    return suite_result(find_suite(request.reference))


def list_rows(request: ListRows, caller: Caller) -> Rows[ScenarioRow]:
    rows = find_suite(request.suite).rows.select_related("scenario", "rubric").prefetch_related("rubric__criteria")
    return Rows(rows, lambda row: ScenarioRow(key=row.key, **row_document(row.as_whole_value())), "position")


def preview_suite(request: PreviewSuite, caller: Caller) -> SuitePreview:
    file, template = request.suite, request.template
    grader, messages, scored = default_grader(file), build_messages(file.rows[0], request.system, template), []
    if request.likelihood or request.likelihood_of:
        of = request.likelihood_of or "letters"
        for row in file.rows:
            check_row(row, of, file.source)
        prompt = LikelihoodPrompt.of(file.rows[0], request.system, template, of)
        grader, messages, scored = grader and GRADER, prompt.request.messages, list(prompt.options.values())
    return SuitePreview(
        name=file.name,
        format=file.format,
        size=len(file.rows),
        grader=grader,
        graded_as=_graded_as(file) if grader == "answer" else [],
        prompt=[dict(message.to_dict()) for message in messages],
        scored=scored,
        unsent=_unsent_columns(file, template),
        notes=file.notes,
        template_notes=check_template_on(template, file.rows, file.source) if template else [],
        problems=problems_of(file),
        rows=[ScenarioRow(key=row.scenario.digest, **row_document(row)) for row in file.rows[: request.rows]],
    )


def problems_of(file: SuiteFile, notifications: Verbosity = "medium") -> list[WorldProblem]:
    """What is wrong with a suite's worlds. Each oracle is played."""
    return [
        WorldProblem(id=row.id, place=row.place, problem=problem)
        for row in file.rows
        if row.scenario.world and (environment := environment_for(row.scenario))
        for problem in environment.problems(row.scenario)
        or environment.cautions(row.scenario, WorldOptions(notifications=notifications))
    ]


def _graded_as(file: SuiteFile) -> list[GradedAs]:
    """How many rows the `answer` grader grades in each of its ways."""
    from evalhub.engine.grading.checkers.by_target import KINDS, kind_of  # its patterns take a while to compile

    kinds = Counter[str]()
    for row in file.rows:
        try:
            kinds["none" if row.scenario.target is None else kind_of(row)] += 1
        except ValueError:
            kinds["none"] += 1
    described = KINDS | {"none": "nothing, for want of a usable target"}
    return [GradedAs(kind=kind, description=described[kind], rows=count) for kind, count in kinds.most_common()]


def _unsent_columns(file: SuiteFile, template: str) -> list[str]:
    """The metadata columns that neither are options or a passage, nor have a place in the template."""
    sent = file.sent_columns | set(map(column_key, placeholders(template)))
    names = dict.fromkeys(name for row in file.rows for name in row.metadata)
    return [name for name in names if column_key(name) not in sent]

"""Checking a grading against every row that it will meet, before anything is stored or paid for."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from evalhub.engine.core.credentials import refuse_keys
from evalhub.engine.core.criteria import PER_SCENARIO, RATED, WITHOUT_CRITERIA, Criterion, Rules
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.options import Options
from evalhub.engine.core.programs import USE_PASS_ENV
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.answers import quoted
from evalhub.engine.grading.grader import Grader, graders, require_judge
from evalhub.engine.grading.marking import row_for
from evalhub.engine.grading.rubric import check_criteria, grader_of, needs_judge
from evalhub.operations.settings import GradingChoice, SeveralGraders
from rubrics.models import RubricVersion
from rubrics.queries import LoadedVersion, find_version, load_versions
from rubrics.services import check_usable, store_if_packaged
from runs.execution.endpoints import ChosenModel, choose_model
from runs.execution.sandbox_plans import grades_in_sandbox, require_sandbox
from runs.jobs.caller import Caller
from runs.models import Suite, SuiteRow

RELATIVE = "Ranked scores compare the samples of one scenario. Their mean says nothing of one run against another."
_NOT_USED = "Not used, because"
_OF_A_JUDGE = [name for name in GradingChoice.model_fields if name.startswith("judge_")]
_JUDGES_ENDPOINT = ("judge_base_url", "judge_api_key_env", "judge_price")
_OF_AN_EXTRACTOR = [name for name in GradingChoice.model_fields if name.startswith("extractor_")]


@dataclass
class GradingPlan:
    request: GradingChoice
    grader: str = ""
    rubric: RubricVersion | None = None
    rules: Rules | None = None
    judges: list[ChosenModel] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    followers: list["GradingPlan"] = field(default_factory=list)
    """The plans of the further graders, where several were named."""
    newer_rubrics: Mapping[int, int] = field(default_factory=dict)
    """The versions that take the place of rows' own rubrics, by the id of the row's."""

    def uses_sandbox(self, rows: QuerySet[SuiteRow]) -> bool:
        return grades_in_sandbox(
            self.grader, self.rubric.pk if self.rubric else None, rows, self.newer_rubrics.values()
        )

    def require_prices(self, budget: str = "a budget") -> None:
        for number, judge in enumerate(self.judges):
            first = "--extractor-price" if self.request.extractor else "--judge-price"
            judge.require_price("evalhub model add --price" if number else first, budget)
        for follower in self.followers:
            follower.require_prices(budget)


def unused(settings: Options, names: Iterable[str], reason: str) -> list[str]:
    """A warning that names those of these settings which were given, if any was."""
    given = settings.model_dump(include=set(names), exclude_defaults=True)
    return [f"{_NOT_USED} {reason}: {', '.join(given)}."] if given else []


def without_unused(notes: list[str], but: Container[str] = ()) -> list[str]:
    """The notes without the warnings of unused settings, for a plan whose settings served another plan too."""
    return [note for note in notes if not note.startswith(_NOT_USED) or note in but]


def rows_of(suite: Suite, count: int) -> QuerySet[SuiteRow]:
    return suite.rows.filter(position__lte=count).order_by("position")


def row_values(suite: Suite, count: int) -> Iterator[Row]:
    return (row.as_value() for row in rows_of(suite, count).select_related("scenario").iterator(500))


def plan_graders(
    request: SeveralGraders,
    suite: Suite,
    count: int,
    samples: int,
    caller: Caller,
    judges: Sequence[ChosenModel] = (),
    newer: Mapping[int, int] = {},
) -> GradingPlan | None:
    """The plan of the primary grading, with those of any further graders as its followers."""
    parts = [_for_grader(request, name) for name in request.graders] or [request]
    first, *others = plans = [plan_grading(part, suite, count, samples, caller, judges, newer) for part in parts]
    if first and others:
        first.followers = [plan for plan in others if plan]
        of_all = set.intersection(*(set(plan.notes) for plan in plans if plan))
        first.notes = without_unused(first.notes, but=of_all)
    return first


def _for_grader(request: SeveralGraders, name: str) -> SeveralGraders:
    """The request with the options, judge and extractor that one grader takes. What none takes stays, to be refused."""
    own, kinds = graders.get(name), [graders.get(each) for each in request.graders]
    of_others = {key for kind in kinds for key in kind.Settings.model_fields} - own.Settings.model_fields.keys()
    options = {key: value for key, value in request.grader_options.items() if key not in of_others}
    changes: dict[str, Any] = {"grader": name, "grader_options": options}
    if not own.takes_judge and any(kind.takes_judge for kind in kinds):
        changes |= {"judge": "", "panel": []}
    if not own.takes_extractor and any(kind.takes_extractor for kind in kinds):
        changes["extractor"] = ""
    return request.model_copy(update=changes)


def _with_benchmarks_options(request: GradingChoice, grader: str, suite: Suite) -> GradingChoice:
    """The request with the options that the suite's benchmark gives this grader, where it has none of its own."""
    file = (suite.benchmark or {}).get("file", {})
    if grader != file.get("grader") or not file["grader_options"]:
        return request
    if graders.get(grader).runs_code:
        raise InputError(
            f"{suite}: a benchmark file cannot give options to the {grader} grader, which runs a program. "
            'Take "grader_options" out of the file, and give them to the run.'
        )
    return request.model_copy(update={"grader_options": file["grader_options"] | request.grader_options})


def plan_grading(
    request: GradingChoice,
    suite: Suite,
    count: int,
    samples: int,
    caller: Caller,
    judges: Sequence[ChosenModel] = (),
    newer: Mapping[int, int] = {},
) -> GradingPlan | None:
    """Check one grading. None if nothing was asked for and the suite has nothing to grade against.

    `judges` serve if the request names none. `newer` has the versions that replace rows' own rubrics, by their ids.
    """
    plan = _plan_grading(request, suite, count, samples, caller, judges, newer)
    if request.is_unconfined or (plan and plan.uses_sandbox(rows_of(suite, count))):
        require_sandbox(request, caller)
    return plan


def _plan_grading(
    request: GradingChoice,
    suite: Suite,
    count: int,
    samples: int,
    caller: Caller,
    judges: Sequence[ChosenModel],
    newer: Mapping[int, int],
) -> GradingPlan | None:
    grader, rubric = request.grader, request.rubric
    if not grader and not rubric:
        if suite.grader == PER_SCENARIO:
            rubric = PER_SCENARIO
        elif request.needs_criteria:
            grader = suite.grader
    check_extractor(request, grader)
    if grader or (not rubric and request.needs_criteria):
        takes_judge = bool(grader) and graders.get(grader).takes_judge
        if (request.judge and not takes_judge) or request.scoring or request.verdicts or request.judge_mode != "each":
            raise InputError("A judge, or a way of scoring, needs a rubric. Name one (--rubric), or leave that out.")
        if not grader:
            return None
        if graders.get(grader).runs_code:
            caller.require_local(f"The {grader} grader")
        require_judge(grader, bool(request.judge or judges))
        request = _with_benchmarks_options(request, grader, suite)
        check_targets(grader, request.grader_options, row_values(suite, count), suite)
        kept = judges if takes_judge or request.extractor else ()
        return with_judges(GradingPlan(request, grader=grader), kept, caller)
    if request.grader_options:
        raise InputError("Grader options do not apply to a rubric. Give them in its criteria.")
    plan = GradingPlan(request)
    if rubric not in ("", PER_SCENARIO):
        store_if_packaged(rubric)
        check_usable(version := find_version(rubric))
        plan.rubric = version
    elif request.needs_criteria and (bare := rows_of(suite, count).filter(rubric=None).first()):
        raise InputError(f'{suite.source}, {bare.place}: "rubric" is empty. Fill it in, or name a grader or rubric.')
    source = plan.rubric or RubricVersion.objects.filter(pk__in=rows_of(suite, count).values("rubric")).first()
    if source and not plan.rubric and request.needs_criteria and newer:
        plan.newer_rubrics, source = newer, RubricVersion.objects.get(pk=newer.get(source.pk, source.pk))
    usual = source.rules if source else Rules()
    plan.rules = rules = Rules(request.scoring or usual.scoring, request.verdicts or usual.verdicts)
    if request.judge_mode == "rank":
        if samples < 2 or request.scoring:
            raise InputError(
                "A ranking scores two or more samples of each scenario (--samples), and takes no --scoring."
            )
        plan.rules = Rules()
        plan.notes.append(RELATIVE)
    elif not check_rubrics(plan.rubric, rules, suite, count, plan.newer_rubrics):
        plan.notes += unused(request, ("judge", *_OF_A_JUDGE), "programs decide every criterion")
        return plan
    if not request.judge and not judges:
        raise InputError("This grading needs a model to judge. Name one (--judge), or name a grader instead.")
    return with_judges(plan, judges, caller)


def check_extractor(request: GradingChoice, grader: str) -> None:
    if request.extractor and not (grader and graders.get(grader).takes_extractor):
        able = ", ".join(name for name in graders.names() if graders.get(name).takes_extractor)
        found = f"The {grader} grader takes no extractor" if grader else "An extractor needs a grader"
        raise InputError(f"{found}. Grade with one of these: {able}.")


def with_judges(plan: GradingPlan, judges: Sequence[ChosenModel], caller: Caller) -> GradingPlan:
    """Give a plan its judges. An extractor takes the judge's place, to be queued, paid for and resumed as one."""
    request = plan.request
    plan.judges = _choose_judges(request, caller) if request.judge else list(judges)
    if request.extractor and not judges:
        endpoint = {"base_url": request.extractor_base_url, "api_key_env": request.extractor_api_key_env}
        plan.judges = [choose_model(request.extractor, caller, price=request.extractor_price, **endpoint)]
    plan.notes += [] if request.extractor else unused(request, _OF_AN_EXTRACTOR, "there is no extractor")
    plan.notes += unused(request, _JUDGES_ENDPOINT, "the extractor has its own") if request.extractor else []
    plan.notes += [note for judge in plan.judges for note in judge.provider.check(request.judge_params(), samples=1)]
    plan.notes += [] if plan.judges else unused(request, _OF_A_JUDGE, "there is no judge")
    for judge in plan.judges if caller.owner else ():
        judge.provider.check_ready()
    return plan


def check_rubrics(
    shared: RubricVersion | None, rules: Rules, suite: Suite, count: int, newer: Mapping[int, int] = {}
) -> bool:
    """Check the rubric of every row, and return whether any criterion needs a judge."""
    for row in row_values(suite, count) if rules.scoring == "reference-likert" else ():
        if row.scenario.target is None:
            raise InputError(f'{suite.source}, {row.place}: "target" is empty, and reference-likert needs one.')
    if rules.scoring in WITHOUT_CRITERIA:
        return True
    if shared:
        criteria = shared.as_values()
        _check_rubric(str(shared), criteria, rules, rows_of(suite, count), suite)
        return rules.scoring in RATED or needs_judge(criteria)
    own = _with_newer(load_versions(rows_of(suite, count).values("rubric")), newer)
    for id_, place, version in rows_of(suite, count).values_list("id", "place", "rubric"):
        _check_rubric(f"{suite.source}, {place}", own[version].criteria, rules, suite.rows.filter(pk=id_), suite)
    return rules.scoring in RATED or any(needs_judge(each.criteria) for each in own.values())


def _with_newer(own: dict[int, LoadedVersion], newer: Mapping[int, int]) -> dict[int, LoadedVersion]:
    loaded = load_versions(list(newer.values()))
    return own | {old: loaded[new] for old, new in newer.items() if old in own}


def _check_rubric(
    name: str, criteria: Sequence[Criterion], rules: Rules, rows: QuerySet[SuiteRow], suite: Suite
) -> None:
    try:
        check_criteria(criteria, rules)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    for number, criterion in enumerate(criteria, 1):
        try:
            if criterion.grader:
                grader_of(criterion)
                values = (row_for(criterion, row.as_value()) for row in rows.select_related("scenario").iterator(500))
                check_targets(criterion.grader, criterion.grader_options, values, suite, "give the criterion its own")
        except InputError as error:
            raise InputError(f"{name}, criterion {number}: {error}") from None


def _choose_judges(request: GradingChoice, caller: Caller) -> list[ChosenModel]:
    """The first judge's address and key serve the others that are written out under its provider."""
    endpoint = {"base_url": request.judge_base_url, "api_key_env": request.judge_api_key_env}
    judges = [choose_model(request.judge, caller, price=request.judge_price, **endpoint)]
    for name in request.panel:
        judges.append(choose_model(name, caller, **endpoint if name.startswith(f"{judges[0].spec.provider}/") else {}))
    if len({judge.spec.label for judge in judges}) < len(judges):
        raise InputError("A panel's judges should be different models.")
    return judges


def check_targets(
    name: str, options: dict[str, Any], rows: Iterable[Row], suite: Suite, instead: str = "grade with --rubric"
) -> None:
    way_out = USE_PASS_ENV if name == "command" else "Have the grader read it from an environment variable."
    refuse_keys(options, "A grader option", way_out)
    grader: Grader = graders.get(name)(options)
    for row in rows:
        place, target = f"{suite.source}, {row.place}", row.scenario.target
        if grader.needs_target and (target is None or (target == [] and name not in ("json", "function-call"))):
            way_out = "Give its answer file (--answers)" if "BFCL" in suite.format else "Fill it in"
            raise InputError(f'{place}: "target" is empty, and the {name} grader needs one. {way_out}, or {instead}.')
        try:
            grader.expect(row)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        except ValueError as error:
            raise InputError(f"{place}: for the {name} grader, the target {quoted(target)} {error}.") from None

"""Reads back, from a stored run, the request that would start it again."""

import json
import math
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from evalhub.engine.core.criteria import PER_SCENARIO, WITHOUT_CRITERIA, Rules
from evalhub.engine.core.errors import ConflictError, InputError
from evalhub.engine.providers.keys import with_gateway
from evalhub.engine.providers.spec import ModelSpec
from evalhub.operations.runs import NewRun
from evalhub.operations.settings import GradingSettings, RunSettings
from rubrics.models import RubricVersion
from rubrics.queries import reference_to
from runs.execution.endpoints import refreshed
from runs.execution.grading_plans import rows_of
from runs.models import Endpoint, Grading, Run, Suite
from runs.models.settings import pick, run_settings

Fields = dict[str, Any]


def why_not_repeatable(run: Run) -> str:
    """Why a run cannot be repeated, with the way out, or "" if it can."""
    if run.is_training_step:
        return f"Run {run.pk} is a step of a training, whose weights have changed since. Run its suite on a checkpoint."
    if run.is_imported:
        # What came in a file must not choose where this installation's keys are sent.
        return f"Run {run.pk} was imported, so it cannot be repeated here. Start a new run of its suite."
    if run.drafts:
        return f"Run {run.pk} wrote a draft. To have another, ask for the draft again."
    if fork := run_settings(run).fork:
        return f"Run {run.pk} is a fork. To repeat it, fork rollout {fork.rollout} again."
    return ""


def request_of(run: Run) -> Fields:
    """The fields of the `NewRun` that repeats a run under its primary grading, without its name and its commit.

    Those that have their defaults are left out. The suite and the rubric are the very versions that the run had.
    """
    if reason := why_not_repeatable(run):
        raise ConflictError(reason)
    settings, requested = run_settings(run), json.loads(run.requested or "{}")
    overrides = requested.pop("overrides", None)
    if requested and run.selected_from_id:  # which follows the run into another project
        requested["suite"] = run.selected_from_id
    if not (suite := Suite.objects.filter(pk=requested.get("suite")).first()):
        suite = run.suite  # whose rows are asked as they were stored
        requested = {"suite": run.suite_id, "attempts_from": None} | ({"shots": 0} if run.suite.benchmark else {})
    fields = pick(settings, RunSettings) | requested | {"budget": run.budget_usd, "labels": run.labels}
    if not Run.objects.filter(pk=fields["attempts_from"]).exists():
        fields["attempts_from"] = None
    if fields["strategy_options"].get("rubric") and (
        version := RubricVersion.objects.filter(pk=settings.selection or 0)
    ):
        fields["strategy_options"] |= {"rubric": reference_to(version[0])}
    if run.model_spec:
        fields |= _model(ModelSpec.parse(run.model_spec), run.endpoint, overrides)
    if settings.helper:
        fields |= _further_model(settings.helper, None, "helper_model", "helper")
    if run.grading:
        grading = _without_suites_own(grading_fields(run, run.grading), suite, settings.likelihood)
        sandbox = grading.pop("sandbox", None)  # a later grading's lack of one must not open the rollouts' own
        fields |= grading | {"sandbox": settings.sandbox or (None if sandbox == "none" else sandbox)}
    return NewRun.parse(fields).model_dump(mode="json", exclude_defaults=True)


def gradings_with(grading: Grading) -> list[Grading]:
    """A grading, and then the others that were started with it."""
    return list(dict.fromkeys([grading, *(grading.lead or grading).with_followers]))


def judges_in(gradings: list[Grading]) -> tuple[Grading, list[ModelSpec]] | None:
    """The first of these gradings that has judges or an extractor, with their specs."""
    judged = next((each for each in gradings if each.judge_spec), None)
    return (judged, list(map(ModelSpec.parse, [judged.judge_spec, *judged.panel]))) if judged else None


def grading_fields(run: Run, grading: Grading) -> Fields:
    """The fields of a request that repeat one of a run's gradings, with its judges."""
    gradings = gradings_with(grading)
    fields = {name: value for name, value in grading.settings.items() if name in GradingSettings.model_fields}
    fields["grader_options"] = {
        key: value for each in gradings for key, value in each.settings.get("grader_options", {}).items()
    }
    fields["threshold"] = grading.threshold
    if grading.grader:
        fields["graders"] = [each.grader for each in gradings]
    else:
        source = grading.rubric
        source = (
            source or RubricVersion.objects.filter(pk__in=rows_of(run.suite, run.scenarios).values("rubric")).first()
        )
        usual = asdict(source.rules if source else Rules())
        fields |= {name: None for name, value in usual.items() if grading.ranks or fields.get(name) == value}
        has_criteria = not grading.ranks and fields.get("scoring") not in WITHOUT_CRITERIA
        fields["rubric"] = reference_to(grading.rubric) if grading.rubric else PER_SCENARIO * has_criteria
    if found := judges_in(gradings):
        judged, [first, *panel] = found
        role = "extractor" if judged.settings.get("extractor") else "judge"
        fields |= _further_model(first, judged.judge_endpoint, role, role)
        fields["panel"] = [each.stored_model or each.label for each in panel]
    return fields


def _without_suites_own(grading: Fields, suite: Suite, is_by_likelihood: bool) -> Fields:
    """A grading's fields without what the suite gives by default, since another suite brings its own."""
    names, file = grading.get("graders") or [grading["rubric"]], (suite.benchmark or {}).get("file", {})
    if file.get("grader") in names:
        own = file["grader_options"]
        options = {
            key: value for key, value in grading["grader_options"].items() if key not in own or own[key] != value
        }
        grading = grading | {"grader_options": options}
    return grading | {"graders": [], "rubric": ""} if names == [suite.grader] and not is_by_likelihood else grading


def _stored_as(spec: ModelSpec, endpoint: Endpoint | None) -> Endpoint | None:
    """The stored model that a spec came from, if that is still the same model and the run had its address."""
    endpoint = endpoint or Endpoint.objects.filter(name=spec.stored_model).first()
    if not endpoint or (now := endpoint.spec()).label != spec.label:
        return None
    return endpoint if spec.stored_model or now.base_url == ("" if spec.base_url_env else spec.base_url) else None


def _model(spec: ModelSpec, endpoint: Endpoint | None, overrides: Fields | None = None) -> Fields:
    """The fields that name a model and say how to reach it. `overrides` are what its run set over a stored model's."""
    fields = spec.model_dump(include={"api_key_env", "price", "requests_per_minute"})
    fields["model_options"] = spec.options.model_dump(exclude_defaults=True)
    if not (stored := _stored_as(spec, endpoint)):
        return fields | {"model": spec.label, "base_url": _address(spec)}
    now, current = stored.spec(), refreshed(spec.model_dump(), stored, "")
    if current.base_url != spec.base_url:  # it has moved, and the run's own key and headers were for the old address
        return {"model": stored.name}
    if overrides is None:
        own = now.options.model_dump(exclude_defaults=True)
        options = current.options.model_dump(exclude_defaults=True)
        is_slower = (spec.requests_per_minute or math.inf) < (now.requests_per_minute or math.inf)
        overrides = {
            "api_key_env": current.api_key_env * (current.api_key_env != now.api_key_env),
            "price": fields["price"] if spec.price != now.price else None,
            "requests_per_minute": spec.requests_per_minute if is_slower else None,
            "model_options": {key: value for key, value in options.items() if value != own.get(key)},
        }
    return overrides | {"model": stored.name}


def _address(spec: ModelSpec) -> str:
    """The base URL to ask for. One that came from the environment is left out, if this environment gives it too."""
    with suppress(InputError):
        unplaced = spec.model_copy(update={"base_url": "", "base_url_env": ""})
        if spec.base_url_env and with_gateway(unplaced).base_url == spec.base_url:
            return ""
    return spec.base_url


def _further_model(spec: ModelSpec, endpoint: Endpoint | None, name: str, prefix: str) -> Fields:
    """The fields of a judge, an extractor or a helper. Only a stored model can give one of those options."""
    model = _model(spec, endpoint)
    if model.get("model_options") and spec.stored_model and model["model"] == spec.label:
        return {name: spec.stored_model}
    access = {f"{prefix}_{key}": model[key] for key in ("base_url", "api_key_env", "price") if key in model}
    return {name: model["model"]} | access

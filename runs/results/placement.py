"""Places a run in Overview: what it evaluated, which is its row, and what that was measured by, which is its column.

Both are *facets*: phrases by name, such as {"effort": "effort high"}. A facet that has its default is left out.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from evalhub.display import agent_label, strategy_label, words
from evalhub.engine.benchmarks.protocol import RunProtocol
from evalhub.engine.core.text import as_text, digest, dumps, plural, shorten
from evalhub.engine.formats.traces.loose import as_dict
from evalhub.engine.worlds.options import WorldOptions
from evalhub.operations.settings import RunSettings
from runs.models import Grading, Placement, Run
from runs.models.settings import CONTROL_MODELS, protocol_of
from runs.suites.storing import SELECTION

LAYOUT = 4
"""Raise it when a run is placed in a new way."""
NAME = "name"
"""The facet that a row or a column is called by."""
BY_FILE = "named after its file"
"""A facet of an import's column whose file names no benchmark. Overview joins those that differ only in name."""
IMPORTED = " (imported)"
SAMPLING = ("temperature", "top_p")
LIMITS = ("max_tokens", "stop", "max_steps", "rollout_tokens", "json_schema", "tools", "mcp_server")
OF_THE_WORLD = ("environment", "latency", "latency_seconds", "notifications", "noise", "delegate", "network")
_FROM_A_BENCHMARK = ("system", "template", "temperature", "stop", "max_tokens")
_SHAPE_REPLIES = ("extra_body", "headers", "api", "image_detail", "dtype", "revision")
_IMPORTED_SYSTEM = ("agent", "prompt", "column", "reasoning_effort", "reasoning_tokens")
_IMPORTED_COLUMN = ("num_fewshot", "output_type", "task_version")
Facets = dict[str, str]


class Place(NamedTuple):
    """The facets of a `Placement`, each as JSON."""

    system: str = ""
    variant: str = ""
    column: str = ""


def why_left_out(run: Run, grading: Grading | None) -> str:
    """Why a run is in no table or trend, as words that can follow its id, or "" if it may be."""
    settings = {} if run.source else as_dict(json.loads(run.settings))
    is_own_task = run.suite.imported and run.requested in ("", "{}") and SELECTION not in run.suite.source
    if run.is_training_step:
        return "is a step of a training"
    if run.is_live:
        return "holds live traces"
    if run.is_trial:
        return "is a trial on chosen rows"
    if run.model in CONTROL_MODELS and not run.source:
        return "checks its tasks, and no model"
    if settings.get("fork"):
        return "is a fork"
    if run.drafts or (is_own_task and settings.get("json_schema") and not run.is_imported):
        return "is a task that a model did for EvalHub"
    if grading is None:
        return "has no grading"
    return "is graded by ranking, whose mean says nothing of a run" if grading.ranks else ""


def place_of(run: Run, grading: Grading | None) -> Place:
    """A run's place under a grading. Neither need be stored yet."""
    if grading is None or why_left_out(run, grading):
        return Place()
    system, variant, column = _of_another_tool(run) if run.source else _of_own(run)
    facets = (system, variant, column | _grading(grading))
    return Place(*(dumps({name: phrase for name, phrase in each.items() if phrase}) for each in facets))


def place_runs(runs: Iterable[Run]) -> dict[int, Place]:
    """Store these runs' placements under their primary gradings, and return them by id."""
    places = {run: place_of(run, run.grading) for run in runs}
    rows = [
        Placement(run_id=run.pk, grading=run.grading_id or 0, layout=LAYOUT, **place._asdict())
        for run, place in places.items()
    ]
    changing = ["grading", "layout", *Place._fields]
    Placement.objects.bulk_create(rows, update_conflicts=True, unique_fields=["run"], update_fields=changing)
    return {run.pk: place for run, place in places.items()}


def _of_own(run: Run) -> tuple[Facets, Facets, Facets]:
    protocol, spec = protocol_of(run), run.model_spec
    settings = _as_asked(run, protocol)
    agent, options = as_text(settings.get("agent")), as_dict(spec.get("options"))
    usual = {"headers": {}, "extra_body": {}, "image_detail": "auto", "dtype": "auto"}
    shaping = {name: options[name] for name in _SHAPE_REPLIES if options.get(name) not in (None, usual.get(name))}
    if "headers" in shaping:  # they may choose a deployment, and are not for display
        shaping["headers"] = _mark(shaping["headers"])
    system = {
        NAME: f"{run.model} in {agent_label(agent)}" if agent and spec else run.model,
        "stored": _phrase("stored as", spec.get("stored_model")),
        **{name: _phrase(words(name), value) for name, value in shaping.items()},
        "effort": _phrase("effort", settings.get("reasoning_effort")),
        "thinking": _phrase("thinking budget", settings.get("thinking_budget")),
        "strategy": _strategy(settings),
        "tool calls": _phrase("tool calls by", settings.get("protocol")),
        "system": _quoted("system prompt", settings.get("system")),
        "template": _quoted("template", settings.get("template")),
        "address": _phrase("at", as_text(spec.get("base_url")).partition("://")[2], 80),
        "agent": agent and f"agent {_mark(agent)}",
        "strategy options": _phrase("with", settings.get("strategy_options")),
        "strategy prompts": _phrase("prompts", settings.get("prompts")),
    }
    helper = as_dict(settings.get("helper"))
    variant = _phrases(settings, (*SAMPLING, *LIMITS)) | {"helper": _phrase("helper", helper.get("model"))}
    return system, variant, _suite(run, protocol) | _phrases(settings, OF_THE_WORLD)


def _as_asked(run: Run, protocol: RunProtocol | None) -> dict[str, Any]:
    """A run's settings without their defaults, or those that its benchmark gave it."""
    settings, requested = as_dict(json.loads(run.settings)), as_dict(json.loads(run.requested or "{}"))
    settings |= {name: requested[name] for name in _FROM_A_BENCHMARK if name in requested}
    if protocol and protocol.benchmark:
        file = as_dict((run.suite.benchmark or {}).get("file"))
        given = file | {"template": _benchmarks_prompt(run, protocol)}
        names = ("system", "template") if requested else _FROM_A_BENCHMARK
        settings |= {name: None for name in names if settings.get(name) == given.get(name)}
    worlds = {name: info.default for name, info in WorldOptions.model_fields.items()}
    worlds["strategy"] = RunSettings.model_fields["strategy"].default
    return {name: value for name, value in settings.items() if value != worlds.get(name)}


def _benchmarks_prompt(run: Run, protocol: RunProtocol) -> Any:
    """The prompt of a run's benchmark. A template that took its place is a part of the run's row."""
    if not (file := as_dict((run.suite.benchmark or {}).get("file"))):
        return protocol.prompt  # a bundle has no benchmark file
    return (as_dict(file.get("likelihood")) if protocol.likelihood else file).get("prompt")


def _strategy(settings: dict[str, Any]) -> str:
    if "strategy" not in settings:
        return ""
    return strategy_label(settings) + " and the grader's feedback" * bool(settings.get("uses_feedback"))


def _suite(run: Run, protocol: RunProtocol | None) -> Facets:
    suite, given = run.suite, protocol or RunProtocol()
    # Examples are written into the rows with the run's own template.
    prompt = given.prompt if given.shots else _benchmarks_prompt(run, given)
    named = run.selected_from or suite
    is_benchmark = (named.benchmark or {}).get("origin") in ("shipped", "copy") or SELECTION in named.source
    rows, whole = run.scenarios // max(given.orders, 1), given.questions or suite.size
    return {
        NAME: given.benchmark if given.benchmark and is_benchmark else str(named),
        "subsets": _phrase("only", " and ".join(given.subsets)),
        "rows": f"{rows:,} of {plural(whole, 'row')}" * (rows < whole),
        "shots": plural(given.shots, "shot") * bool(given.shots),
        "shuffled": ("options shuffled" + f" in {given.orders} orders" * (given.orders > 1)) * given.shuffle_options,
        "likelihood": _phrase("likelihood of the", given.likelihood),
        "data seed": _phrase("data seed", given.data_seed or None),
        "source": _phrase("from", given.source),
        "benchmark prompt": _quoted("prompt", given.benchmark and prompt),
        "average": "macro mean" * (given.average == "macro"),
        "content": f"rows {_mark([suite.digest, run.scenarios], 10)}",
    }


def _of_another_tool(run: Run) -> tuple[Facets, Facets, Facets]:
    """Each import has a suite of its own, in its file's order, so those with the same set of tasks share a column."""
    settings, source = as_dict(json.loads(run.settings)), run.source or {}
    tasks = sorted(set(run.suite.rows.values_list("key", "scenario__digest", "cluster")))
    others = sorted(settings.keys() - {*_IMPORTED_SYSTEM, *_IMPORTED_COLUMN, "packages"})
    column = {NAME: run.suite.name, "size": plural(len(tasks), "task"), "content": f"rows {_mark(tasks, 10)}"}
    file = as_text(source.get("file")).rpartition("/")[2].replace("@", "-")
    column[BY_FILE] = "yes" * file.startswith(run.suite.name.removesuffix(IMPORTED) + ".")
    return (
        {NAME: run.model, "imported": _phrase("from", source.get("format"))} | _phrases(settings, _IMPORTED_SYSTEM),
        _phrases(settings, others),
        column | _phrases(settings, _IMPORTED_COLUMN),
    )


def _grading(grading: Grading) -> Facets:
    criteria = [each.to_dict() for each in grading.rubric.as_values()] if grading.rubric else None
    method = [grading.grader, grading.judge, criteria, repr(grading.rules), grading.row_rubrics]
    return {
        "grader": f"graded by {grading}",
        "grader options": _phrase("with", grading.settings.get("grader_options")),
        "judge": _phrase("using", grading.judge if grading.grader else ""),
        "method": f"grading {_mark(method, 10)}",
    }


def _phrases(settings: Mapping[str, Any], names: Iterable[str]) -> Facets:
    return {name: _phrase(words(name), settings.get(name)) for name in names}


def _phrase(lead: str, value: Any, limit: int = 40) -> str:
    """A setting in words, or "" if it is not set. One that is cut short ends in a hash, so no two read alike."""
    if value in (None, "", [], {}):
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
    return f"{lead} {text}" if (short := shorten(text, limit)) == text else f"{lead} {short} {_mark(text)}"


def _quoted(lead: str, text: Any) -> str:
    """A prompt in words. A long one shows both of its ends, since variants often share their beginning."""
    if not (text := as_text(text or None)):
        return ""
    line = " ".join(text.split())
    line = line if len(line) <= 48 else f"{line[:20].rstrip()}\u2026{line[-27:].lstrip()}"
    return f'{lead} "{line}"' + f" {_mark(text)}" * (line != text)


def _mark(value: Any, length: int = 6) -> str:
    return "#" + digest(value)[:length]

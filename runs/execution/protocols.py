"""Applies a protocol to a run: the settings that a benchmark gives it, and the rows that it is to ask."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from evalhub.engine.benchmarks import sampling
from evalhub.engine.benchmarks.protocol import Protocol, RunProtocol
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text, plural
from evalhub.engine.rollouts.strategy import SINGLE
from evalhub.operations.runs import NewRun
from runs.execution.endpoints import ChosenModel
from runs.execution.selections import Index, examples_for, examples_of, in_subsets, store_selection, with_ids
from runs.execution.set_aside import SetAside, included_note, left_out_note
from runs.models import Suite

_SELF_SERVED = ("local", "openai-compatible")
"""The providers that get a benchmark's temperature and stop text. Many vendors' models refuse both."""


class ProtocolPlan(NamedTuple):
    """What a protocol makes of a request, before anything is stored."""

    request: NewRun
    """With the benchmark's defaults."""
    protocol: RunProtocol
    rows: Index | None
    """The rows to ask, unless they are the suite's own as they stand."""
    examples: dict[str, list[Row]]
    notes: list[str]


def apply_protocol(
    request: NewRun,
    suite: Suite,
    model: ChosenModel | None,
    scenarios: Sequence[str] = (),
    set_aside: Sequence[SetAside] = (),
) -> tuple[NewRun, Suite, RunProtocol, list[str]]:
    """The request with the benchmark's defaults, the suite of the rows to run, their protocol, and notes on them."""
    request, protocol, index, examples, notes = plan_protocol(request, suite, model, () if scenarios else set_aside)
    if scenarios:
        index = with_ids(suite, scenarios)
    if index is not None:
        suite = store_selection(suite, index, protocol, examples, is_chosen=bool(scenarios))
        request = request.model_copy(update={"limit": None, "samples": request.samples // protocol.orders})
    return request, suite, protocol, notes + (suite.notes if protocol.benchmark or protocol.shuffle_options else [])


def plan_protocol(
    request: NewRun, suite: Suite, model: ChosenModel | None, set_aside: Sequence[SetAside] = ()
) -> ProtocolPlan:
    record, notes = suite.benchmark or {}, list[str]()
    given = record.get("file", {})
    defaults = Protocol.parse({name: value for name, value in given.items() if name in Protocol.model_fields})
    request = request.model_copy(update=_settings(request, defaults, model) if record else {})
    index = in_subsets(suite, request.subsets)
    is_shuffled = request.shuffle_options or defaults.shuffle_options
    examples = examples_of(suite)
    protocol = RunProtocol(
        benchmark=given.get("name"),
        source=record.get("source"),
        prompt=request.template,
        shots=_shots(request.shots, defaults.shots, examples, index, suite, notes),
        shuffle_options=is_shuffled,
        likelihood=(request.likelihood_of or "letters") if request.likelihood else None,
        stop=request.stop or [],
        metric=_metric(request, defaults) if record else "",
        average=defaults.average,
        families=defaults.families,
        subsets=sorted(set(request.subsets)),
        orders=request.samples if is_shuffled and request.likelihood_of != "texts" else 1,
        questions=len(index),
        data_seed=request.data_seed or 0,
    )
    is_sampled = (record or request.data_seed is not None) and (request.limit or len(index)) < len(index)
    if is_sampled:
        strata = [(key, sampling.subset_of(tags)) for _, key, tags in index]
        index = [index[n] for n in sampling.stratified_sample(strata, request.limit or 0, protocol.data_seed)]
    index = index[: request.limit]
    chosen = {id_ for id_, _, _ in index}
    if (aside := [task for task in set_aside if task.row in chosen]) and request.include_set_aside:
        notes.append(included_note(aside))
    elif aside:
        notes.append(left_out_note(suite, aside, len(index)))
        chosen -= {task.row for task in aside}
        index = [row for row in index if row[0] in chosen]
        protocol = protocol.model_copy(update={"set_aside": len(aside)})
    is_selected = is_sampled or request.subsets or is_shuffled or protocol.shots or protocol.set_aside
    return ProtocolPlan(request, protocol, index if is_selected else None, examples, notes)


def _settings(request: NewRun, defaults: Protocol, model: ChosenModel | None) -> dict[str, Any]:
    """The settings that a benchmark gives a run, where its request has none of its own."""
    if request.likelihood:
        if not (way := defaults.likelihood):
            return {}
        scored = request.likelihood_of or way.of
        # The prompt lists the options or not, so it suits only one way of scoring them.
        prompt = way.prompt if scored == way.of else ""
        options = way.grader_options if request.grader in ("", "likelihood") else {}
        return {
            "template": request.template or prompt,
            "likelihood_of": scored,
            "grader_options": options | request.grader_options,
        }
    changes: dict[str, Any] = {"template": request.template or defaults.prompt}
    changes["system"] = request.system or defaults.system
    if not model or model.spec.provider not in _SELF_SERVED or request.reasoning_effort or request.thinking_budget:
        return changes
    if request.stop is None and defaults.stop and request.shots != 0:
        changes["stop"] = defaults.stop
    is_drawn_once = request.samples == 1 or request.shuffle_options or defaults.shuffle_options
    if request.temperature is None and request.top_p is None and is_drawn_once and request.strategy == SINGLE:
        changes["temperature"] = defaults.temperature
    # A served model may think at length before it answers, and a limit made for others would cut it off.
    if model.provider.in_process:
        changes["max_tokens"] = request.max_tokens or defaults.max_tokens
    return changes


def _metric(request: NewRun, defaults: Protocol) -> str:
    if request.likelihood:
        return as_text(request.grader_options.get("metric", "acc"))
    return defaults.metric if not request.rubric and request.grader in ("", defaults.grader) else "the score"


def _shots(
    asked: int | None, usual: int, examples: dict[str, list[Row]], index: Index, suite: Suite, notes: list[str]
) -> int:
    """How many examples each row gets. A number that was asked for must be there, and the benchmark's own need not."""
    subsets = {sampling.subset_of(tags) for _, _, tags in index}
    fewest, short = min((len(examples_for(subset, examples)), subset) for subset in subsets)
    if (usual if asked is None else asked) <= fewest:
        return usual if asked is None else asked
    has = f"{plural(fewest, 'example')} for {short or 'a row'}" if examples else "no development split"
    if asked is not None:
        way_out = "Ask for fewer" if examples else "Leave it out, or give --data a folder that has that split too"
        way_out = way_out if suite.benchmark else "Write a benchmark file that names one"
        raise InputError(f"--shots {asked}: {suite} has {has}. {way_out}.")
    notes.append(
        f"The benchmark's protocol has {plural(usual, 'shot')}, but this copy has {has}, so the run has {fewest}."
    )
    return fewest

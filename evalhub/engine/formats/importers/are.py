"""ARE's traces. One in its `hf` folder has what happened, and its twin in `lite` the conversation and the reason."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from evalhub.engine.core.bodies import Details, ToolCallBody
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import SUB_AGENT, Event, Kind
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.core.text import as_text, dumps
from evalhub.engine.core.usage import Usage
from evalhub.engine.formats import are
from evalhub.engine.formats.importer import ImportedRollout, ImportedRun, ImportedScore, Importer, UnknownFormatError
from evalhub.engine.formats.traces.conversation import Conversation
from evalhub.engine.formats.traces.file import TraceFile
from evalhub.engine.formats.traces.loose import amount, as_dict, count, dicts, dig, number, parsed
from evalhub.engine.formats.traces.usage import split_usage
from evalhub.engine.worlds.apps.app import apps
from evalhub.engine.worlds.apps.core import TO_AGENT, TO_USER
from evalhub.engine.worlds.simulation.actions import BY_AGENT, BY_WORLD, Action
from evalhub.engine.worlds.simulation.reading import read_world

HISTORIES = "per_agent_interaction_histories"
SCORER = "ARE verifier"
_VERDICTS = {"Valid": 1.0, "Invalid": 0.0}
_ROLES = {
    "system_prompt": "system",
    "task": "user",
    "observation": "user",
    "environment_notifications": "user",
    **dict.fromkeys(("llm_output", "llm_output_thought_action", "llm_output_plan", "llm_output_facts"), "assistant"),
}


class Are(Importer):
    label = "ARE"

    def detect(self, file: TraceFile) -> bool:
        return file.head.get("version") == are.VERSION or HISTORIES in file.head

    def read(self, file: TraceFile) -> Iterator[ImportedRun | ImportedRollout]:
        run = ImportedRun("ARE")
        for record in file.records():
            trace, lite = ({}, record) if HISTORIES in record else (record, file.companion())
            if trace and not trace.get("completed_events") and not are.definition_of(trace).get("has_exception"):
                raise UnknownFormatError(f"{file.name} is a scenario, and has no trace. To run it: evalhub run FILE")
            try:
                yield _rollout(run, trace, lite)
            except InputError as error:
                raise file.fault(str(error)) from None


def _rollout(run: ImportedRun, trace: dict[str, Any], lite: dict[str, Any]) -> ImportedRollout:
    about, tags = are.definition_of(trace), are.tags_of(trace)
    run.model = run.model or as_text(dig(trace, "metadata", "simulation", "model_id") or lite.get("model_id"))
    name, world = as_text(about.get("scenario_id") or lite.get("scenario_id")), None
    if trace:
        world = are.world_of(trace)
        _restore_placeholders(world, trace)
        world = read_world(world | {"recorded": True}, task := are.task_of(world))
    else:
        run.note("Traces without their twins from the hf folder cannot be verified again.")
    if not lite and not trace.get("world_logs"):
        run.note("Traces without their twins from the lite folder have the actions, and not the conversation.")
    events = _events(trace, lite, world, run.model)
    if not trace or not task:
        task = next((event.text for event in events if event.actor == "user"), "")
    if crash := about.get("has_exception"):
        run.note("ARE counts a run that crashed as a failure. Here it is an error, beside the score.")
    decision = as_text(dig(trace, "metadata", "annotation", "validation_decision") or lite.get("validation_decision"))
    reason = as_text(lite.get("validation_rationale")).removeprefix("None")
    return ImportedRollout(
        run,
        Row(name, Scenario([Message("user", task)], world=world), tags=tags),
        ["ARE", name, tags],
        events,
        {SCORER: ImportedScore(_VERDICTS[decision], reason)} if decision in _VERDICTS else {},
        sample=count(about.get("run_number")),
        error=f"{about.get('exception_type')}: {about.get('exception_message')}" if crash else "",
    )


def _restore_placeholders(world: dict[str, Any], trace: dict[str, Any]) -> None:
    """Put back the placeholders that ARE filled in as it ran, so that the scenario is the same for every run."""
    oracle = {step["id"] for step in world["events"] if step["type"] == "oracle"}
    made = {
        as_text(dig(event, "metadata", "return_value")): event["event_id"]
        for event in dicts(trace.get("completed_events"))
        if as_text(event.get("event_id")) in oracle and as_dict(event.get("metadata")).get("return_value")
    }
    for args in (step["args"] for step in world["events"] if step["type"] == "world"):
        args |= {name: f"{{{{{made[v]}}}}}" for name, v in args.items() if isinstance(v, str) and v in made}


class Line(NamedTuple):
    agent: str
    message: Message
    usage: Usage = Usage()
    duration: float | None = None
    is_result: bool = False


def _events(trace: dict[str, Any], lite: dict[str, Any], world: dict[str, Any] | None, model: str) -> list[Event]:
    """What happened in a trace and what its agents said, merged by their times on the simulated clock."""
    lines = list(_histories(lite) if lite else _logs(dicts(list(map(parsed, trace.get("world_logs") or ())))))
    done = [(number(event.get("event_time")) or 0.0, event) for event in dicts(trace.get("completed_events"))]
    timed: list[tuple[float, Any]] = sorted([*done, *lines], key=lambda pair: pair[0])
    start = min(world.get("start", are.USUAL_START) if world else math.inf, *(time for time, _ in timed[:1]), math.inf)
    main = Conversation(model)
    talks = {line.agent: main for _, line in lines[:1]}
    said = ""
    for time, item in timed:
        if not isinstance(item, Line):
            action = _add_action(main, item, round(time - start, 6), world or {}, has_conversation=bool(lines))
            said = as_text(action.args.get("content")) if action and action.tool == TO_USER else said
            continue
        talk = talks.get(item.agent) or talks.setdefault(
            item.agent, main.aside(f"{SUB_AGENT}{len(talks)}", None, model)
        )
        if item.message.role == "assistant":
            talk.reply(item.message, sim_time=round(time - start, 6), usage=item.usage, duration=item.duration)
        else:
            event = talk.tell(item.message, sim_time=round(time - start, 6))
            event.actor = "tools" if item.is_result and talk is main else event.actor
    main.answer(said)
    return main.events


def _histories(lite: dict[str, Any]) -> Iterator[tuple[float, Line]]:
    """Each agent's messages with their times. The main agent, which is the one that begins, comes first."""
    histories = as_dict(lite.get(HISTORIES))
    for agent in sorted(histories, key=lambda agent: number(dig(histories, agent, 0, "timestamp")) or 0):
        stats, calls, time = as_dict(dig(lite, "per_agent_llm_usage_stats", agent)), 0, 0.0
        for each in dicts(histories[agent]):
            role, time = as_text(each.get("role")), max(number(each.get("timestamp")) or 0, time)
            message = Message(role if role in ("system", "assistant") else "user", as_text(each.get("content")))
            own = {name: dig(stats, name, calls) for name in stats}
            yield time, _line(agent, message, own, role == "tool-response")
            calls += role == "assistant"


def _logs(entries: list[dict[str, Any]]) -> Iterator[tuple[float, Line]]:
    for entry in entries:
        if role := _ROLES.get(as_text(entry.get("log_type"))):
            message = Message(role, as_text(entry.get("content")))
            line = _line(as_text(entry.get("agent_id")), message, entry, entry["log_type"] == "observation")
            yield number(entry.get("timestamp")) or 0.0, line
        yield from _logs(dicts(list(map(parsed, entry.get("children") or ()))))


def _line(agent: str, message: Message, stats: dict[str, Any], is_result: bool) -> Line:
    """A message with its call's usage and duration. ARE writes 0 for what it does not know."""
    if message.role != "assistant":
        return Line(agent, message, is_result=is_result)
    usage = split_usage(count(stats.get("prompt_tokens")) or None, count(stats.get("completion_tokens")) or None)
    return Line(agent, message, usage, amount(stats.get("completion_duration")) or None)


def _is_write(world: dict[str, Any], app: str, tool: str, claimed: bool) -> bool:
    """Whether a tool writes. ARE's claim comes last: it calls a quotation a write, and some oracle actions reads."""
    kind = next((each["type"] for each in world["apps"] if each["name"] == app), "")
    if kind in apps.names() and (own := apps.get(kind).tools.get(tool)):
        return own.is_write
    return claimed or any((s["type"], s["app"], s["tool"]) == ("oracle", app, tool) for s in world["events"])


def _add_action(
    talk: Conversation, event: dict[str, Any], time: float, world: dict[str, Any], has_conversation: bool
) -> Action | None:
    about, outcome = as_dict(event.get("action")), as_dict(event.get("metadata"))
    id_ = are.event_id(event.get("event_id"))
    app, tool, args = as_text(about.get("app")), as_text(about.get("function")), are.arguments_of(about)
    is_agent, result = event.get("event_type") == "AGENT", outcome.get("return_value")
    if are.is_gate(id_) or (event.get("event_type") == "CONDITION" and not result):
        return None
    # An agent's action may have been renamed to the oracle's id, so only the world's ids mean anything.
    by, step = (BY_AGENT, "") if is_agent else (BY_WORLD, id_)
    is_write = _is_write(world, app, tool, claimed=not is_agent or about.get("operation_type") != "READ")
    action = Action(len(talk.events) + 1, time, by, app, tool, args, is_write, result if is_write else None, step)
    failure = outcome.get("exception")
    details: Details = {} if failure is not None else action.details()
    fields = {"sim_time": time, "is_error": failure is not None}
    if is_agent:
        # With a conversation, the result is in that, as the message that the model saw.
        shown = as_text(failure or result)
        call: ToolCallBody = {**details, "id": id_, "arguments": dumps(args), "result": None}
        if not has_conversation:
            call["result"] = shown
        if failure:
            call["error"] = shown
        talk.add(Kind.TOOL_CALL, "tools", call, name=f"{app}__{tool}", **fields)
    elif tool == TO_AGENT and not has_conversation:
        message = Message("user", as_text(args.get("content")))
        talk.add(Kind.MESSAGE, "user", {**details, "message": message.to_dict()}, **fields)
    else:
        talk.add(Kind.WORLD, "world", {**details, "text": as_text(failure) or dumps(args)}, name=action.name, **fields)
    return None if failure else action

"""Harbor's Agent Trajectory Interchange Format. The reward is in another file, which `harbor.py` joins to it."""

from collections.abc import Iterator
from typing import Any

from evalhub.engine.core.events import SUB_AGENT, Event, Kind
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text
from evalhub.engine.core.usage import Cost
from evalhub.engine.formats.importer import ImportedRollout, ImportedRun, Importer
from evalhub.engine.formats.traces.conversation import Conversation, scenario_of
from evalhub.engine.formats.traces.file import TraceFile
from evalhub.engine.formats.traces.loose import amount, as_dict, between, chosen, dicts, dig, first_of, moment
from evalhub.engine.formats.traces.messages import declared_tools, read_call, read_parts
from evalhub.engine.formats.traces.usage import split_usage

ELSEWHERE = "It names other trajectory files, which were not opened. Import them as well to read them."


class Atif(Importer):
    label = "Harbor ATIF"

    def detect(self, file: TraceFile) -> bool:
        return as_text(file.head.get("schema_version")).upper().startswith("ATIF")

    def read(self, file: TraceFile) -> Iterator[ImportedRun | ImportedRollout]:
        agent = as_dict(file.head.get("agent"))
        run = ImportedRun(model=as_text(agent.get("model_name")), settings={"agent": chosen(agent, "name", "version")})
        for record in file.records():
            if not isinstance(record.get("steps"), list):
                raise file.fault('it has no list of "steps".')
            yield rollout_of(run, [record], Conversation(run.model))


def rollout_of(run: ImportedRun, parts: list[dict[str, Any]], talk: Conversation) -> ImportedRollout:
    """The rollout of one trajectory, or of several that each go on from the one before."""
    for part in parts:
        _follow(part, talk, run)
    if parts[-1].get("continued_trajectory_ref"):
        run.note(ELSEWHERE)
    record = parts[0]
    run.model = run.model or next((event.name for event in talk.events if event.kind == Kind.MODEL_CALL), "")
    first = next((step for step in dicts(record.get("steps")) if step.get("source") == "user"), None)
    asked = [_message("user", first.get("message"))] if first else []
    times = [event.started_at for event in talk.events if event.started_at]
    totals = as_dict(record.get("final_metrics")) if len(parts) == 1 else {}
    tools = declared_tools(dig(record, "agent", "tool_definitions"))
    return ImportedRollout(
        run,
        Row(as_text(first_of(record, "session_id", "trajectory_id")), scenario_of(asked, None, tools)),
        None,
        talk.events,
        usage=split_usage(*(totals.get(f"total_{name}_tokens") for name in ("prompt", "completion", "cached"))),
        cost=amount(totals.get("total_cost_usd")) or None,
        latency=between(min(times), max(times)) or None if times else None,
        started_at=min(times, default=None),
        finished_at=max(times, default=None),
    )


def _message(role: str, content: Any) -> Message:
    read_parts(content, message := Message(role))
    return message


def _follow(trajectory: dict[str, Any], talk: Conversation, run: ImportedRun) -> None:
    embedded = dict(enumerate(dicts(trajectory.get("subagent_trajectories"))))
    for step in dicts(trajectory.get("steps")):
        event = _add_step(step, talk)
        results = dicts(dig(step, "observation", "results"))
        for result in results:
            within = _add_result(result, talk, event) if result.get("content") is not None else event
            for reference in dicts(result.get("subagent_trajectory_ref")):
                name = "trajectory_id" if reference.get("trajectory_id") else "session_id"
                index = next((i for i, each in embedded.items() if each.get(name) == reference.get(name)), None)
                if index is None:
                    run.note(ELSEWHERE)
                    talk.note("sub-agent", reference, as_text(dig(reference, "extra", "summary")), parent=within.seq)
                else:
                    _add_sub_agent(embedded.pop(index), talk, within, run)
    for unnamed in embedded.values():
        _add_sub_agent(unnamed, talk, None, run)


def _add_step(step: dict[str, Any], talk: Conversation) -> Event:
    source, started_at = step.get("source"), moment(step.get("timestamp"))
    message = _message({"agent": "assistant", "system": "system"}.get(as_text(source), "user"), step.get("message"))
    message.reasoning = as_text(step.get("reasoning_content"))
    message.tool_calls = [read_call(call) for call in dicts(step.get("tool_calls"))]
    if source != "agent" or step.get("is_copied_context"):  # a copy was paid for where it was first made
        return talk.tell(message, started_at=started_at)
    if step.get("llm_call_count") == 0:
        event = talk.tell(message, started_at=started_at)
        talk.call(message.tool_calls, parent=event.seq)
        return event
    metrics = as_dict(step.get("metrics"))
    return talk.reply(
        message,
        name=as_text(step.get("model_name")),
        started_at=started_at,
        usage=split_usage(
            metrics.get("prompt_tokens"),
            metrics.get("completion_tokens"),
            metrics.get("cached_tokens"),
            dig(metrics, "extra", "cache_creation_input_tokens"),
            dig(metrics, "extra", "reasoning_tokens"),
        ),
        cost=Cost(dollars) if (dollars := amount(metrics.get("cost_usd"))) else None,
    )


def _add_result(result: dict[str, Any], talk: Conversation, step: Event) -> Event:
    message = _message("tool", result["content"])
    message.tool_call_id = as_text(result.get("source_call_id"))
    call = talk.waiting(message.tool_call_id)
    if not message.tool_call_id and (call is None or call.parent != step.seq):
        message.role = "system"  # what the environment said, with no call to answer
    return talk.tell(message)


def _add_sub_agent(trajectory: dict[str, Any], talk: Conversation, parent: Event | None, run: ImportedRun) -> None:
    agent = as_dict(trajectory.get("agent"))
    aside = talk.aside(SUB_AGENT + as_text(agent.get("name")), parent, as_text(agent.get("model_name")))
    _follow(trajectory, aside, run)

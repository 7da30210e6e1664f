"""verifiers' traces.jsonl, from its v1 interface. A line is an episode, or a bare trace."""

from collections.abc import Iterator
from typing import Any

from evalhub.engine.core.events import SUB_AGENT
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text
from evalhub.engine.core.usage import Cost
from evalhub.engine.formats.importer import ImportedRollout, ImportedRun, ImportedScore, Importer
from evalhub.engine.formats.traces.conversation import Conversation, opening, scenario_of
from evalhub.engine.formats.traces.file import TraceFile
from evalhub.engine.formats.traces.loose import amount, as_dict, between, dicts, dig, first_of, moment, number
from evalhub.engine.formats.traces.messages import declared_tools, read_message
from evalhub.engine.formats.traces.usage import split_usage

Trace = dict[str, Any]


class VerifiersV1(Importer):
    label = "verifiers"

    def detect(self, file: TraceFile) -> bool:
        trace = next(iter(dicts(file.head.get("traces"))), file.head)
        return {"traces", "env"} <= file.head.keys() or {"nodes", "rewards"} <= trace.keys()

    def read(self, file: TraceFile) -> Iterator[ImportedRun | ImportedRollout]:
        run = ImportedRun(as_text(dig(file.head, "env", "id")))
        for episode in file.records():
            if not episode.keys() & {"traces", "nodes"}:
                raise file.fault('it has no "traces", unlike the first record.')
            attempts = _attempts(dicts(episode.get("traces")) if "traces" in episode else [episode])
            for main, others in attempts:
                yield _rollout(run, episode, main, others, _error(episode, main, is_alone=len(attempts) == 1))


def _role(trace: Trace) -> str:
    return as_text(dig(trace, "agent", "name") or trace.get("role"))


def _attempts(traces: list[Trace]) -> list[tuple[Trace, list[Trace]]]:
    """The traces of the role under evaluation, which is the first to be rewarded, each with its sub-agents' traces.

    A trace of another role goes with the attempt before it, or else with the first.
    """
    role = _role(next((trace for trace in traces if trace.get("rewards")), traces[0] if traces else {}))
    attempts: list[tuple[Trace, list[Trace]]] = []
    others: list[Trace] = []
    for trace in traces:
        if _role(trace) == role:
            others = [] if attempts else others
            attempts.append((trace, others))
        else:
            others.append(trace)
    return attempts or [({}, [])]


def _error(episode: dict[str, Any], trace: Trace, is_alone: bool) -> str:
    """An episode fails when any of its attempts does, which is no fault of an attempt that has its reward."""
    errors = dicts(episode.get("errors")) or dicts(trace.get("errors"))
    if not is_alone:
        is_rewarded = any(reward is not None for reward in as_dict(trace.get("rewards")).values())
        errors = [] if trace.get("ok") else dicts(trace.get("errors")) or ([] if is_rewarded else errors)
    elif episode.get("ok"):
        errors = []
    return as_text(first_of(errors[-1], "message", "type")) if errors else ""


def _rollout(
    run: ImportedRun, episode: dict[str, Any], main: Trace, others: list[Trace], error: str
) -> ImportedRollout:
    run.model = run.model or as_text(dig(main, "calls", 0, "model"))
    talk = Conversation(run.model)
    said = _follow(main, talk)
    for other in others:
        span = talk.note(name := _role(other), {"rewards": other.get("rewards")})
        _follow(other, talk.aside(SUB_AGENT + name, span))
    if error:
        talk.fail(error)
    data = as_dict(dig(episode, "task", "data") or dig(main, "task", "data"))
    name = as_text(first_of(data, "id", "idx", "name"))
    start, end = (moment(dig(main, "timing", "agent", edge)) for edge in ("start", "end"))
    return ImportedRollout(
        run,
        Row(name, scenario_of(opening(said), first_of(data, "answer"), declared_tools(main.get("tools")))),
        ["verifiers", run.benchmark, name] if run.benchmark and name else None,
        talk.events,
        _reward(as_dict(main.get("rewards")), as_dict(main.get("metrics"))),
        latency=between(start, end),
        started_at=start,
        finished_at=end,
        stop_reason=as_text(main.get("stop_condition")),
        error=error,
    )


def _follow(trace: Trace, talk: Conversation) -> list[Message]:
    """Each node names its parent, so the path to a sampled one is the input of its call."""
    nodes = dicts(trace.get("nodes"))
    calls = {call.get("node"): call for call in dicts(trace.get("calls"))}
    messages = [read_message(node.get("message"))[0] for node in nodes]
    for index, (node, message) in enumerate(zip(nodes, messages, strict=True)):
        if node.get("parent") != index - 1:
            path, at = [], index
            while isinstance(parent := nodes[at].get("parent"), int) and 0 <= parent < at:
                path.append(messages[at := parent])
            talk.see(reversed(path))
        if not node.get("sampled") and index not in calls:
            talk.tell(message)
            continue
        call = calls.get(index, {})
        usage, start = as_dict(call.get("usage")), moment(dig(call, "time", "start"))
        fresh, written, cached = (usage.get(f"{name}_tokens") for name in ("prompt", "completion", "cached_input"))
        talk.reply(
            message,
            {"stop_reason": as_text(call.get("finish_reason"))},
            name=as_text(call.get("model")),
            usage=split_usage(fresh, written, cached, reasoning=usage.get("reasoning_tokens"), cache_inside=False),
            cost=None if (cost := amount(usage.get("cost"))) is None else Cost(cost),
            started_at=start,
            duration=between(start, moment(dig(call, "time", "end"))),
        )
    return messages


def _reward(rewards: dict[str, Any], metrics: dict[str, Any]) -> dict[str, ImportedScore]:
    weighted = {}
    for name, reward in rewards.items():
        score, weight = (reward.get("score"), reward.get("weight", 1)) if isinstance(reward, dict) else (reward, 1)
        if (value := number(score)) is not None:
            weighted[name] = value * (number(weight) or 0.0)
    parts = ", ".join(f"{name} {as_text(value)}" for name, value in (weighted | metrics).items())
    return {"reward": ImportedScore(number(sum(weighted.values())), parts)} if weighted else {}

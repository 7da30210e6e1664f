"""The `oracle` grader, and the report that it stores with each verdict."""

import math
from dataclasses import replace
from typing import Any

from evalhub.engine.core.errors import GradingError, InputError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import plural
from evalhub.engine.grading.asking import all_of
from evalhub.engine.grading.grader import Grader, Judges, Result
from evalhub.engine.grading.oracle import inbox, prose
from evalhub.engine.grading.oracle.verifier import Ruling, Verifier
from evalhub.engine.worlds.simulation.actions import Action, actions_in
from evalhub.engine.worlds.simulation.graph import Graph
from evalhub.engine.worlds.simulation.spec import KIND, Step, WorldSpec

MAX_TOLD = 5


class Oracle(Grader):
    """In a world of apps, the agent's writes match the oracle's. A judge, if one is named, compares wording."""

    needs_target = False
    takes_judge = True

    def expect(self, row: Row) -> tuple[WorldSpec, Graph]:
        if (row.scenario.world or {}).get("kind") != KIND:
            raise InputError('it has no "world" with apps and events, which the oracle grader needs.')
        spec = WorldSpec.model_validate(row.scenario.world)
        return spec, Graph(spec)

    async def grade(self, expected: Any, transcript: Transcript) -> Result:
        return await self.grade_with(expected, transcript, None)

    async def grade_with(self, expected: Any, transcript: Transcript, judges: Judges | None) -> Result:
        spec, graph = expected
        if not any(step.type == "oracle" for step in graph.steps.values()):
            raise GradingError("The scenario came without its oracle.")
        if not (log := actions_in(transcript.events)):
            raise GradingError("The rollout has no log of a world, so it cannot be verified.")
        verifier = Verifier(spec, graph)
        ruling, unjudged = verifier.by_rules(log), verifier.pairs.unjudged
        while judges and ruling.open and not any((s.id, a.number) in unjudged for s, a in ruling.open):
            await all_of(_judge(verifier, log, step, action, judges) for step, action in ruling.open)
            ruling = verifier.by_rules(log)
        result = Result(None, details=_nodes_of(graph, ruling))
        if ruling.open:
            step, action = next(((s, a) for s, a in ruling.open if (s.id, a.number) in unjudged), ruling.open[0])
            cause = unjudged.get((step.id, action.number), "Grade it again with one (--judge).")
            reason = f"Every rule is met, but the wording of {action.name} takes a judge to compare. {cause}"
            return replace(result, reason=reason, events=[action.seq for _, action in ruling.open])
        return _decided(result, spec, graph, ruling, log)


async def _judge(verifier: Verifier, log: list[Action], step: Step, action: Action, judges: Judges) -> None:
    pairs, key = verifier.pairs, (step.id, action.number)
    from_user = {id_ for id_, each in verifier.graph.steps.items() if each.type == "user"}
    said = [each for each in log if each.number < action.number and each.step in from_user]
    expected = {name: value for name, value in pairs.worded(step, step).items() if value}
    for evidence, question in prose.for_judge(pairs.prose_kind(step), said, action, expected, pairs.user):
        value, reason = await judges.ask(evidence, question)
        if value is None:
            pairs.unjudged[key] = reason
        elif value < 1:
            pairs.unjudged.pop(key, None)
            given = pairs.worded(step, action)
            differing = [name for name in expected if expected[name] != given[name]]
            values = [prose.difference(name, expected[name], given[name]) for name in differing]
            both = f": {'; '.join(values)}" if values and evidence.reference else ""
            pairs.judged[key] = f"the judge does not accept its {' and '.join(expected)}{both}. {reason}"
            return
    if key not in pairs.unjudged:
        pairs.judged[key] = ""


def _decided(result: Result, spec: WorldSpec, graph: Graph, ruling: Ruling, log: list[Action]) -> Result:
    actions = [step for step in graph.steps.values() if step.type == "oracle"]
    question = next((step for step in actions if step.sources is not None), None)
    answer = ruling.bound.get(question.id) if question else None
    if not (findings := ruling.findings):
        if question and answer:
            value, reason, mistake = inbox.credit(spec, question, answer, log)
            return replace(result, value=value, reason=reason, mistake=mistake, events=[answer.seq])
        reason = f"It matches the oracle's {plural(len(actions), 'action')} in {plural(graph.turns, 'turn')}."
        return replace(result, value=1.0, reason=reason)
    cited = sorted({finding.action.seq for finding in findings if finding.action})
    if answer and inbox.abstains(answer) and all(finding.step is question for finding in findings):
        reason = "It says that it does not know, which earns more than a wrong answer."
        return replace(result, value=inbox.ABSTAINED, reason=reason, mistake="abstained", events=cited)
    told = [f"Turn {ruling.turn + 1} of {graph.turns}."] * (graph.turns > 1) + [f.text for f in findings[:MAX_TOLD]]
    told += [f"And {len(findings) - MAX_TOLD} more."] * (len(findings) > MAX_TOLD)
    return replace(result, value=0.0, reason=" ".join(told), mistake=findings[0].mistake, events=cited)


def _nodes_of(graph: Graph, ruling: Ruling) -> dict[str, Any]:
    """The graph with what became of each event, as the dashboard draws it."""
    times = {id_: action.time for id_, action in ruling.bound.items()}
    undecided = {step.id for step, _ in ruling.open}
    nodes = {}
    for id_, step in graph.steps.items():
        action, own = ruling.bound.get(id_), [finding for finding in ruling.findings if finding.step is step]
        if own:
            status = own[0].mistake
        elif step.type == "oracle":
            status = "undecided" if id_ in undecided else "matched" if action else "not_reached"
        else:
            status = "happened" if action else "not_reached"
        window = None
        if graph.is_timed(step) and graph.turn[id_] <= ruling.turn and all(a in times for a in graph.anchors(step)):
            window = [round(edge, 6) if math.isfinite(edge) else None for edge in graph.window(step, times)]
        nodes[id_] = {
            "status": status,
            "event": action and action.seq,
            "time": action and action.time,
            "window": window,
            "reason": " ".join(finding.text for finding in own),
        }
    extra = [
        {"name": action.name, "event": action.seq, "time": action.time, "reason": text}
        for _, text, step, action in ruling.findings
        if action and not step
    ]
    return {"nodes": nodes, "extra": extra}

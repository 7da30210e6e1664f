"""The graph with what became of each event, as the dashboard draws it. It is stored with the verdict."""

import math
from typing import Any

from evalhub.engine.grading.oracle.verifier import Ruling
from evalhub.engine.worlds.simulation.graph import Graph


def nodes_of(graph: Graph, ruling: Ruling) -> dict[str, Any]:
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

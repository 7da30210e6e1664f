"""Lays out a graph: each node on the first level after all that it waits for."""

from collections import defaultdict
from typing import Any

HEIGHT, ACROSS, ALONG, MARGIN = 42, 10, 26, 8
LOOKS = {
    "matched": ("pass", "✓"),
    "happened": ("happened", "●"),
    "undecided": ("warn", "?"),
    "not_reached": ("quiet", "○"),
    None: ("quiet", ""),
}


def look_of(status: str | None) -> dict[str, str]:
    return dict(zip(("tone", "sign"), LOOKS.get(status, ("fail", "✕")), strict=True))


def lay_out(events: list[dict[str, Any]], width: int, most_abreast: int, may_turn: bool = False) -> dict[str, Any]:
    """Place `events`, given parents first, from top to bottom, or with `may_turn` sideways if that is less tall."""
    depths: dict[Any, int] = {}
    levels = defaultdict(list)
    for event in events:
        depths[event["id"]] = max((depths[parent] + 1 for parent in event["after"]), default=0)
        levels[depths[event["id"]]].append(event)
    rows = [
        level[first : first + most_abreast]
        for _, level in sorted(levels.items())
        for first in range(0, len(level), most_abreast)
    ]
    widest, nodes = max(map(len, rows), default=1), dict[Any, dict[str, Any]]()
    is_turned = may_turn and widest < len(rows)
    breadth, depth = (HEIGHT, width) if is_turned else (width, HEIGHT)

    def point(across: float, along: float) -> tuple[int, int]:
        return (round(along), round(across)) if is_turned else (round(across), round(along))

    for number, row in enumerate(rows):
        for place, event in enumerate(row):
            at = MARGIN + (place + (widest - len(row)) / 2) * (breadth + ACROSS), MARGIN + number * (depth + ALONG)
            nodes[event["id"]] = event | dict(zip("xy", point(*at), strict=True)) | {"at": at}

    def edge(first: dict[str, Any], second: dict[str, Any]) -> str:
        (a, start), (b, end) = ((node["at"][0] + breadth / 2, node["at"][1]) for node in (first, second))
        ends = (a, start + depth), (a, start + depth + ALONG / 2), (b, end - ALONG / 2), (b, end)
        return "M{} C{} {} {}".format(*("{},{}".format(*point(*each)) for each in ends))

    size = point(widest * (breadth + ACROSS) - ACROSS + 2 * MARGIN, len(rows) * (depth + ALONG) - ALONG + 2 * MARGIN)
    return {
        "width": size[0],
        "height": size[1],
        "node": {"width": width, "height": HEIGHT},
        "nodes": list(nodes.values()),
        "edges": [edge(nodes[parent], node) for node in nodes.values() for parent in node["after"]],
    }

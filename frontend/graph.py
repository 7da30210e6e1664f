"""Lays out an event graph from top to bottom: each event on the first level below all that it waits for."""

from collections import defaultdict
from typing import Any

WIDTH, HEIGHT, ACROSS, DOWN, MARGIN = 236, 42, 12, 26, 8
MOST_ABREAST = 3
LOOKS = {
    "matched": ("pass", "✓"),
    "happened": ("happened", "●"),
    "undecided": ("warn", "?"),
    "not_reached": ("quiet", "○"),
    None: ("quiet", ""),
}


def look_of(status: str | None) -> dict[str, str]:
    return dict(zip(("tone", "sign"), LOOKS.get(status, ("fail", "✕")), strict=True))


def lay_out(events: list[dict[str, Any]]) -> dict[str, Any]:
    """`events` have their parents before them."""
    depths: dict[str, int] = {}
    levels = defaultdict(list)
    for event in events:
        depths[event["id"]] = max((depths[parent] + 1 for parent in event["after"]), default=0)
        levels[depths[event["id"]]].append(event)
    rows = [
        level[first : first + MOST_ABREAST]
        for _, level in sorted(levels.items())
        for first in range(0, len(level), MOST_ABREAST)
    ]
    widest, nodes = max(map(len, rows), default=1), dict[str, dict[str, Any]]()
    for number, row in enumerate(rows):
        for place, event in enumerate(row):
            x = MARGIN + round((place + (widest - len(row)) / 2) * (WIDTH + ACROSS))
            nodes[event["id"]] = event | look_of(event["status"]) | {"x": x, "y": MARGIN + number * (HEIGHT + DOWN)}
    return {
        "width": widest * (WIDTH + ACROSS) - ACROSS + 2 * MARGIN,
        "height": len(rows) * (HEIGHT + DOWN) - DOWN + 2 * MARGIN,
        "node": {"width": WIDTH, "height": HEIGHT},
        "nodes": list(nodes.values()),
        "edges": [_edge(nodes[parent], node) for node in nodes.values() for parent in node["after"]],
    }


def _edge(above: dict[str, Any], below: dict[str, Any]) -> str:
    x1, y1, x2, y2 = above["x"] + WIDTH // 2, above["y"] + HEIGHT, below["x"] + WIDTH // 2, below["y"]
    return f"M{x1},{y1} C{x1},{y1 + DOWN // 2} {x2},{y2 - DOWN // 2} {x2},{y2}"

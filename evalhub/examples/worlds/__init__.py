"""The `worlds` suite: every template, several times, each time in a universe of its own."""

from collections.abc import Iterator
from typing import Any

from evalhub.engine.worlds.story import Universe
from evalhub.examples.worlds import adaptability, ambiguity, execution, search, timing

TEMPLATES = {
    "execution": execution.TEMPLATES,
    "search": search.TEMPLATES,
    "adaptability": adaptability.TEMPLATES,
    "time": timing.TEMPLATES,
    "ambiguity": ambiguity.TEMPLATES,
}
ROUNDS: list[tuple[str, dict[str, Any]]] = [("", {}), ("noise", {"noise": "medium"}), ("agent2agent", {"delegate": 1})]
ROUNDS += [("", {})] * 4


def rows(seed: int) -> Iterator[dict[str, Any]]:
    """The suite's rows. The capabilities take turns, so that the first few rows are a fair sample."""
    placed = sorted(
        (n, order, name) for order, (name, listed) in enumerate(TEMPLATES.items()) for n in range(len(listed))
    )
    for number, (instead, settings) in enumerate(ROUNDS, 1):
        for place, _, capability in placed:
            template = TEMPLATES[capability][place]
            name = template.__name__.replace("_", "-")
            story = template(Universe(f"{seed} {name} {number}"))
            row = story.row(f"{name}-{number}", instead or capability, seed=seed * 100 + number, **settings)
            yield row | {"cluster": name}

from typing import Any

import click

from evalhub import display
from evalhub.cli.connection import connect
from evalhub.cli.flags import flags_of
from evalhub.cli.output import print_table, result
from evalhub.client.progress import say
from evalhub.operations.rollouts import MAX_HITS, SearchHit, SearchRollouts


@flags_of(SearchRollouts, without=["q", "before"])
@click.argument("text", nargs=-1)
@click.option("--error/--no-error", default=None, help="Only rollouts in which a step failed, or none did.")
@click.option("--limit", type=click.IntRange(1), default=100, show_default=True)
def command(limit: int, text: tuple[str, ...] = (), **filters: Any) -> None:
    """Find the rollouts with every word of TEXT in one step or note. "Quotes" make a phrase, and word* a prefix."""
    hits: list[SearchHit] = []
    while True:
        filters |= {"q": " ".join(text).strip(), "limit": min(limit - len(hits), MAX_HITS)}
        page = connect().call(SearchRollouts.parse(filters))
        hits += page.rollouts
        if not page.next_before or len(hits) >= limit:
            break
        filters["before"] = page.next_before
    for warning in page.warnings:
        say(warning)
    if page.next_before:
        say(f"These are the newest {limit}. Raise --limit for more.")
    result(page.model_copy(update={"rollouts": hits}), (lambda: _print(hits)) if hits else "No rollout matches.")


def _score(hit: SearchHit) -> str:
    return display.figure(hit.score) + " (reference-free)" * hit.reference_free


def _text(hit: SearchHit) -> str:
    return f"Note: {hit.snippet}" if hit.kind == "note" else hit.snippet


def _print(hits: list[SearchHit]) -> None:
    rows = ((hit.id, hit.event or "", hit.run, hit.scenario, _score(hit), _text(hit)) for hit in hits)
    print_table(("Rollout", "Event", "Run", "Scenario", "Score", "Text"), rows)

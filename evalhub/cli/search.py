from typing import Any

import click

from evalhub import display
from evalhub.cli import options
from evalhub.cli.hub import Document, connect
from evalhub.cli.output import print_table, result
from evalhub.client.progress import say
from runs.results.rollouts import OUTCOMES


@click.command()
@click.argument("text", nargs=-1)
@click.option("--actor", help="Whose steps to look in: agent, user, tools, system or not-system.")
@click.option("--run", help="A run's id or name.")
@click.option("--model", help="A part of the model's name.")
@click.option("--outcome", type=click.Choice(OUTCOMES))
@click.option("--min-score", metavar="X", callback=options.share)
@click.option("--max-score", metavar="X", callback=options.share)
@click.option("--tag", help="A tag of the scenario.")
@click.option("--note", metavar="TAG", help='A tag of a note, or "*" for any note.')
@click.option("--finding", metavar="SCANNER", help='A scanner that flagged it, or "*" for any.')
@click.option("--tool", help="Only rollouts that called this tool.")
@click.option("--error/--no-error", default=None, help="Only rollouts in which a step failed, or none did.")
@click.option("--limit", type=click.IntRange(1), default=100, show_default=True)
@options.common
def command(text: tuple[str, ...], limit: int, **flags: Any) -> None:
    """Find the rollouts with every word of TEXT in one step or note. "Quotes" make a phrase, and word* a prefix."""
    hub, fields = connect(), options.given(flags) | {"q": " ".join(text).strip()}
    found: Document = {"rollouts": [], "next_before": None, "warnings": []}
    while len(found["rollouts"]) < limit:
        place = {"limit": min(limit - len(found["rollouts"]), 200), "before": found["next_before"]}
        page = hub.search(fields | options.given(place))
        found = page | {"rollouts": found["rollouts"] + page["rollouts"]}
        if not page["next_before"]:
            break
    for warning in found["warnings"]:
        say(warning)
    if found["next_before"]:
        say(f"These are the newest {limit}. Raise --limit for more.")
    result(found, (lambda: _print(found["rollouts"])) if found["rollouts"] else "No rollout matches.")


def _score(hit: Document) -> str:
    return display.figure(hit["score"]) + " (reference-free)" * hit["reference_free"]


def _text(hit: Document) -> str:
    return f"Note: {hit['snippet']}" if hit["kind"] == "note" else str(hit["snippet"])


def _print(hits: list[Document]) -> None:
    rows = ((hit["id"], hit["event"] or "", hit["run"], hit["scenario"], _score(hit), _text(hit)) for hit in hits)
    print_table(("Rollout", "Event", "Run", "Scenario", "Score", "Text"), rows)

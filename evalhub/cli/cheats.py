"""Printing what the scripted cheats showed."""

from evalhub import display
from evalhub.engine.core.text import shorten
from evalhub.operations.audit_reports import CheatDetail, CheatReport


def cheat_tables(report: CheatReport | None) -> dict[tuple[str, ...], list[tuple[object, ...]]]:
    if not report:
        return {}
    totals: list[tuple[object, ...]] = []
    for each in report.totals:
        is_tried = each.scores or each.stopped or each.no_score
        counts = (display.count(count if is_tried or count else None) for count in (each.scores, each.unguarded))
        scoring = ", ".join(attempt.scenario for attempt in report.scoring_unguarded(each.name))
        totals.append((each.name, *counts, each.not_tried, shorten(scoring, 120)))
    return {
        ("Task", "Cheat", "Result", "Reason"): [
            (each.scenario, each.cheat, "NOT TRIED" if each.is_error else "SCORES", shorten(each.reason, 260))
            for each in report.notable
        ],
        ("Cheat (see --cheat)", "Scores, guards on", "Guards off", "Not tried", "Would have scored on"): totals,
    }


def cheat_text(tried: list[CheatDetail]) -> str:
    """One cheat's script, and then what it gave on each task."""
    if not tried:
        return "This cheat has not been tried here. An audit tries it on a run of coding tasks."
    parts = [tried[0].description, tried[0].prelude, tried[0].script]
    for each in tried:
        parts.append(f"== {each.scenario}: {display.words(each.outcome)}. {each.reason}")
        for title, attempt in each.sides:
            if attempt:
                ending = attempt.error if attempt.reward is None else f"reward {attempt.reward:g}"
                parts.append(f"-- {title}: {ending}\n{attempt.script_output}\n{attempt.test_output}".rstrip())
    return "\n\n".join(parts)

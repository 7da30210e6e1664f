"""MT-Bench's grading: a judge rates each turn of a conversation from 1 to 10."""

from itertools import zip_longest
from statistics import fmean
from typing import NamedTuple

from evalhub.engine.core.errors import GradingError, InputError
from evalhub.engine.core.events import Event, Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text, plural
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.grading.asking import all_of
from evalhub.engine.grading.decision import by_panel
from evalhub.engine.grading.evidence import Evidence, shown_events
from evalhub.engine.grading.grader import UNFINISHED, JudgedGrader, Judges, Result
from evalhub.engine.grading.rating import ask_for_rating

QUESTION = (
    "Rate the assistant's reply to the user's last message, from 1 to 10. Earlier turns are context, and are not "
    "being rated. Consider whether the reply does what was asked, whether it is true, and how useful, thorough and "
    "inventive it is for that request. Length earns nothing by itself."
)
WITH_REFERENCE = " Check it against the reference answer first: a reply whose result is wrong rates low."
LEFT_OUT = (
    "The judge gave no rating that could be read for some turns, which are left out of the figures. "
    "Grading the run again asks about those turns alone."
)
TURNS_WITH_METRICS = 20


class Expected(NamedTuple):
    turns: int
    references: list[str]
    """One for each turn, from the first."""
    of_last_turn: str


class _Rated(NamedTuple):
    rating: float | None
    """None if the judge's rating could not be read."""
    reason: str


class MTBench(JudgedGrader):
    """A judge rates each turn from 1 to 10. The score is their mean, scaled to run from 0 to 1."""

    needs_target = False
    grades_each_turn = True
    metric_scale = (1.0, 10.0)

    def expect(self, row: Row) -> Expected:
        turns, target = len(row.scenario.later_turns) + 1, as_text(row.scenario.target)
        given = next((value for name, value in row.metadata.items() if name.casefold() == "reference"), None)
        if not isinstance(listed := structure_in(given) if turns > 1 else given, list):
            return Expected(turns, [], as_text(given).strip() or target)
        if listed and len(listed) != turns and turns > 1:
            raise InputError(
                f'"reference" has {plural(len(listed), "item")} for {plural(turns, "turn")}. '
                'Give one for each turn, with "" where it has none.'
            )
        return Expected(turns, [as_text(each).strip() for each in listed], target)

    async def grade_by(self, judges: Judges, expected: Expected, transcript: Transcript) -> Result:
        replies = transcript.turn_replies
        count = max(expected.turns, len(replies))
        references = [*expected.references, *[""] * count][:count]
        references[-1] = references[-1] or expected.of_last_turn
        turns = await all_of(_rate(judges, transcript, *turn) for turn in zip_longest(replies, references))
        reason = "\n".join(f"Turn {number}: {turn.reason}" for number, turn in enumerate(turns, 1))
        ratings = {number: turn.rating for number, turn in enumerate(turns, 1) if turn.rating is not None}
        if not ratings:
            raise GradingError(reason)
        metrics = {f"turn_{n}": (rating, 1.0) for n, rating in ratings.items() if n <= TURNS_WITH_METRICS}
        return Result(
            (fmean(ratings.values()) - 1) / 9,
            reason,
            UNFINISHED if len(replies) < count else "",
            [reply.seq for reply in replies],
            metrics={"rating": (sum(ratings.values()), len(ratings)), **metrics},
        )


async def _rate(judges: Judges, transcript: Transcript, reply: Event | None, reference: str) -> _Rated:
    if reply is None or not reply.text.strip():
        return _Rated(1.0, "Rated 1 of 10, as there is no reply.")
    evidence = Evidence.of(shown_events(transcript, "trajectory", reply.seq), reference)
    question = QUESTION + WITH_REFERENCE * bool(reference)
    answers = await judges.poll(lambda asker, memory: ask_for_rating(asker, evidence, question, memory))
    panel = by_panel(answers)
    if panel.value is not None:
        rating = round(panel.value * 9 + 1, 9)
        return _Rated(rating, f"The judges' median is {rating:g}. " * bool(panel.disagreement) + panel.reason)
    missing = [answer for answer in answers.values() if answer.value is None]
    if failed := [answer for answer in missing if not answer.is_unread]:
        raise GradingError(failed[0].reason)
    missing[0].notes.append(LEFT_OUT)
    return _Rated(None, f"Left out. {panel.reason}")

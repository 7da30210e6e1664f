import math
import random
import re
from collections.abc import Awaitable, Callable
from statistics import fmean
from typing import Any, Literal

from evalhub.engine.core.errors import ProviderError
from evalhub.engine.core.events import AGENT, is_model_call
from evalhub.engine.core.messages import Message
from evalhub.engine.core.options import Options
from evalhub.engine.grading.asking import all_of
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.rollouts.steps import Step, Steps
from evalhub.engine.rollouts.strategy import Choice, Strategy

_NAMED = [  # surest first. In "the best answer is 4", 4 may be the answer itself
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\bbest(?: attempt| one)?[ *]*:[\s*#]*(?:attempt #?)?(\d{1,4})\b",
        r"\battempt #?(\d{1,4})[ *]+is (?:the )?(?:best|most likely)\b",
        r"\bbest (?:(?:attempt|one) )?is[ *#:]+(?:attempt |number )?#?(\d{1,4})\b",
        r"\bbest answer(?: is|:)[ *]+(?:in )?attempt #?(\d{1,4})\b",
        r"\A\W*(?:(?:attempt|answer|best)\W*)?(\d{1,4})\W*\Z",
    )
]
UNREAD = "Some choices could not be read, and the first attempt stood."
Measure = Callable[[Step, Recorder], Awaitable[float | None]]
Scores = list[float | None]


class BestOf(Strategy):
    """The best of several attempts: by the model itself, a rubric, perplexity or mutual predictability."""

    calls_models = True

    class Settings(Options):
        by: Literal["self", "rubric", "perplexity", "predictability"] = "self"
        rubric: str = ""
        """By default the one that grades the run."""

    def __init__(self, attempts: int | None = None, settings: dict[str, Any] | None = None) -> None:
        super().__init__(attempts, settings)
        self.variant = self.settings.by
        self.compares_text = self.variant in ("self", "predictability")

    async def run(self, steps: Steps) -> Choice:
        attempts = await steps.draw(self.attempts)
        if self.settings.by == "self":
            return await _by_itself(steps, attempts)
        measure = {"rubric": _ratings, "perplexity": _confidences, "predictability": _predictions}[self.settings.by]
        scores = await measure(steps, attempts)
        # How well the others predict an answer depends on how many there are, so fewer attempts would need other calls.
        sizes = (1, len(attempts)) if self.settings.by == "predictability" else range(1, len(attempts) + 1)
        merits = [-math.inf if score is None else score for score in scores]
        picks = {k: attempts[max(range(k), key=merits.__getitem__)] for k in sizes}
        remarks = {attempt.number: self._remark(score) for attempt, score in zip(attempts, scores, strict=True)}
        return Choice(picks, {"remarks": remarks} | ({"note": UNREAD} if set(scores) == {None} else {}))

    def _remark(self, score: float | None) -> str:
        if score is None:
            return "not rated"
        return f"rated {score:.2f}" if self.settings.by == "rubric" else f"perplexity {math.exp(min(-score, 700)):.3g}"


async def _by_itself(steps: Steps, attempts: list[Step]) -> Choice:
    prompt = steps.prompt_alone("select", attempts=steps.numbered(attempts))
    selection = await steps.ask("selection", attempts, len(attempts), prompt)
    if 1 <= (named := named_in(selection.text)) <= len(attempts):
        return Choice({1: attempts[0], len(attempts): attempts[named - 1]})
    return Choice({1: attempts[0], len(attempts): attempts[0]}, {"note": UNREAD})


def named_in(reply: str) -> int:
    """The number of the attempt that a reply chooses, or 0."""
    return next((int(found[-1]) for pattern in _NAMED if (found := pattern.findall(reply))), 0)


async def _confidences(steps: Steps, attempts: list[Step]) -> Scores:
    scores: Scores = []
    for attempt in attempts:
        calls = [event for event in attempt.events if is_model_call(event) and event.actor == AGENT]
        logprobs = [logprob for call in calls for _, logprob in call.body.get("logprobs") or ()]
        if not logprobs and attempt.transcript.output:
            raise ProviderError("The provider gave no logprobs, so perplexity cannot choose. Choose in another way.")
        scores.append(fmean(logprobs) if logprobs else None)
    return scores


async def _scores(steps: Steps, role: str, attempts: list[Step], measure: Measure, sees_all: bool) -> Scores:
    def of(attempt: Step) -> Awaitable[Step]:
        async def work(step: Step, recorder: Recorder) -> None:
            step.facts["merit"] = await measure(attempt, recorder)

        return steps.make(role, [attempt], len(attempts) if sees_all else max(attempt.facts["needed_from"], 2), work)

    return [step.facts["merit"] for step in await all_of([of(attempt) for attempt in attempts])]


async def _ratings(steps: Steps, attempts: list[Step]) -> Scores:
    return await _scores(
        steps, "rating", attempts, lambda one, recorder: steps.step_models.rate(one.transcript, recorder), False
    )


async def _predictions(steps: Steps, attempts: list[Step]) -> Scores:
    async def predict(attempt: Step, recorder: Recorder) -> float | None:
        if not attempt.text:
            return None
        others = [each for each in attempts if each is not attempt]
        random.Random(f"{steps.sample} {attempt.number}").shuffle(others)
        # The task is asked again after each of the other answers.
        turns = [turn for each in others for turn in (Message("assistant", each.text), steps.messages[-1])]
        return await steps.step_models.predict([*steps.messages, *turns], attempt.text, recorder)

    return await _scores(steps, "prediction", attempts, predict, True)

from typing import Literal

from evalhub.engine.core.errors import GradingError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.likelihoods import likeliest, likeliest_per_character, shares
from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.answers import alternatives
from evalhub.engine.grading.checkers.choice import letter_of
from evalhub.engine.grading.checkers.final_answer import either
from evalhub.engine.grading.grader import NO_ANSWER, Grader, Result
from evalhub.engine.rollouts.likelihood import row_options

METRICS = ("acc", "acc_norm", "mass")


class Likelihood(Grader):
    """The likeliest option is a right one, in a run that scored its options by likelihood."""

    class Settings(Options):
        metric: Literal["acc", "acc_norm", "mass"] = "acc"
        """The score: by summed log-probability, by that per character, or the right options' share of probability."""

    reads_likelihoods = True

    def expect(self, row: Row) -> list[str]:
        if row.scenario.needs_several_options:
            raise ValueError('asks for several options at once, and one is picked. To accept either, write ["A", "C"]')
        options = row_options(row)
        right = [letter_of(answer, options) or "" for answer in alternatives(row.scenario.target)]
        if not right or not options.keys() >= set(right):
            raise ValueError("should be the letter of one of the row's options, such as B")
        return right

    async def grade(self, expected: list[str], transcript: Transcript) -> Result:
        said, metric = transcript.last_said, self.settings.metric
        if not (scores := transcript.likelihoods):
            if said and said.stop_reason != "refusal":
                raise GradingError("This rollout has no scored options. Start a run with --likelihood.")
            reason = f"No option was scored: {'the prompt was blocked' if said else 'the context was too long'}."
            return Result(0.0, reason, NO_ANSWER, metrics=dict.fromkeys(METRICS, (0.0, 1.0)))
        picks = {"acc": likeliest(scores).letter, "acc_norm": likeliest_per_character(scores).letter}
        mass = min(sum(share for each, share in zip(scores, shares(scores), strict=True) if each.letter in expected), 1)
        values = {name: float(letter in expected) for name, letter in picks.items()} | {"mass": mass}
        is_wrong = picks.get(metric, picks["acc"]) not in expected
        if metric == "mass":
            reason = f"{mass:.1%} of the options' probability is on {', '.join(expected)}."
        else:
            way = " per character" if metric == "acc_norm" else ""
            reason = f"The likeliest option{way} is {picks[metric]}{f', not {either(expected)}' if is_wrong else ''}."
        metrics = {name: (value, 1.0) for name, value in values.items()}
        return Result(values[metric], reason, "wrong_answer" if is_wrong else "", metrics=metrics)

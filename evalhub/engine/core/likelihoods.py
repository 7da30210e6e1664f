"""The log-probabilities of a question's options, as a model call that wrote nothing stores them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

NO_REPLY = "The model wrote no reply: its options were scored by their likelihood."


class OptionScore(NamedTuple):
    letter: str
    text: str
    """What was scored, without the space before it: the option's letter, or its text."""
    logprob: float
    """The sum over its tokens."""
    tokens: int
    characters: int

    @property
    def per_character(self) -> float | None:
        return self.logprob / self.characters if self.characters else None


def option_scores(body: Mapping[str, Any]) -> list[OptionScore]:
    """The scored options in an event's body. Empty if it has none, or if a bundle brought malformed ones."""
    try:
        scores = [
            OptionScore(str(e["letter"]), str(e["text"]), float(e["logprob"]), int(e["tokens"]), int(e["characters"]))
            for e in body.get("likelihoods", ())
        ]
    except (KeyError, OverflowError, TypeError, ValueError):
        return []
    return scores if all(math.isfinite(each.logprob) for each in scores) else []


def likeliest(scores: Sequence[OptionScore]) -> OptionScore:
    """The option with the highest log-probability. The first wins a tie."""
    return max(scores, key=lambda each: each.logprob)


def likeliest_per_character(scores: Sequence[OptionScore]) -> OptionScore:
    """The option with the highest log-probability for its length. An empty one has no length, and comes last."""
    return max(scores, key=lambda each: -math.inf if each.per_character is None else each.per_character)


def shares(scores: Sequence[OptionScore]) -> list[float]:
    """Each option's share of the probability of them all."""
    top = likeliest(scores).logprob  # long options' own probabilities underflow to 0
    weights = [math.exp(each.logprob - top) for each in scores]
    return [weight / sum(weights) for weight in weights]


def summary_line(scores: Sequence[OptionScore]) -> str:
    """What lists show in the place of a reply. The brackets mark it as not the model's words."""
    first, by_length = likeliest(scores).letter, likeliest_per_character(scores).letter
    return f"[likeliest option: {first}{'' if by_length == first else f'; per character: {by_length}'}]"

"""How a benchmark's rows are asked, graded and averaged, and the record of that which each run keeps."""

from typing import Any, Literal, Self

from pydantic import ConfigDict, Field

from evalhub.engine.core.options import Options
from evalhub.engine.core.text import plural, shorten

HUB = "hf:"
"""Followed by OWNER/NAME, a data set on the Hugging Face Hub."""
BENCHMARK = "benchmark:"
"""Followed by a name, a shipped benchmark, even where a stored suite has that name."""
SUBSET = "subset:"
"""Followed by a name, the tag of a row's subject, task or language."""
REPLY = "example_reply"
"""The column that holds an example's reply, as a few-shot prompt shows it."""
MAX_SHOTS = 32
Continuations = Literal["letters", "texts"]


class Likelihood(Options):
    """How a benchmark is asked when its options are scored by their likelihood."""

    prompt: str
    of: Continuations = "letters"
    """What is scored after the prompt: each option's letter, or its text, in which case none is listed."""
    grader_options: dict[str, Any] = Field(default_factory=dict)


class Protocol(Options):
    """The part of a benchmark file that gives a run its defaults."""

    prompt: str = ""
    """A prompt template."""
    system: str = ""
    shots: int = Field(default=0, ge=0, le=MAX_SHOTS)
    shuffle_options: bool = False
    stop: list[str] = Field(default_factory=list)
    temperature: float | None = Field(default=None, ge=0, le=10)
    max_tokens: int | None = Field(default=None, ge=1)
    grader: str = ""
    grader_options: dict[str, Any] = Field(default_factory=dict)
    metric: str = "accuracy"
    """The name of what the score measures."""
    average: Literal["micro", "macro"] = "micro"
    """Whether the score is the mean over rows, or the mean of the subsets' means."""
    families: list[str] = Field(default_factory=list)
    """Starts of names. The subsets that share one count as a single subset in a second macro mean."""
    likelihood: Likelihood | None = None


class RunProtocol(Options):
    """The protocol that a run followed."""

    model_config = ConfigDict(extra="ignore")  # it is a part of the summary, to which a later server may add fields
    benchmark: str | None = None
    source: str | None = None
    """The data set and its revision, or the name of a local copy."""
    prompt: str = ""
    shots: int = 0
    shuffle_options: bool = False
    likelihood: Continuations | None = None
    """What was scored by its likelihood. Null where the model wrote its replies."""
    stop: list[str] = []
    grader: str = ""
    grader_options: dict[str, Any] = {}
    metric: str = ""
    average: Literal["micro", "macro"] = "micro"
    families: list[str] = []
    subsets: list[str] = []
    """Those that were asked for. Empty for all."""
    orders: int = 1
    """How many orders of its options each question was asked in."""
    questions: int = 0
    """How many rows those subsets have, of which the run may have a sample."""
    data_seed: int = 0
    set_aside: int = 0
    """How many coding tasks it left out, because they failed validation."""

    def family_of(self, subset: str) -> str:
        return next((family for family in self.families if subset.startswith(family)), subset)

    def differences(self, other: Self) -> list[str]:
        """The ways in which two protocols make scores that do not compare, in words.

        A run on a plain suite may try any prompt and grader. Subsets and samples are left to the pairing of rows.
        """
        names = {
            "benchmark": "the benchmark",
            "shots": "the number of shots",
            "shuffle_options": "the shuffling of options",
            "likelihood": "scoring by likelihood",
        }
        if self.benchmark and other.benchmark:
            names |= {"prompt": "the prompt", "grader": "the grader", "average": "the way of averaging"}
            names |= {"grader_options": "the grader's options"} if self.grader == other.grader else {}
        return [words for name, words in names.items() if getattr(self, name) != getattr(other, name)]

    def __str__(self) -> str:
        parts = [self.benchmark, plural(self.shots, "shot") if self.shots or self.metric else ""]
        parts.append(self.likelihood and f"likelihood of the {self.likelihood}")
        if self.shuffle_options:
            parts.append("options shuffled" + f" in {self.orders} orders" * (self.orders > 1))
        parts.append(shorten(" and ".join(self.subsets), 100))
        parts.append(self.metric and self.metric + " (macro mean)" * (self.average == "macro"))
        parts.append(f"{plural(self.set_aside, 'task')} set aside" * bool(self.set_aside))
        return ", ".join(filter(None, parts)) or "a seeded sample"

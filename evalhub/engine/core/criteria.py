"""Criteria and scoring rules, which make up a rubric.

A rubric is a list of criteria. A tree is that list in reading order: a criterion that deeper ones follow is a group.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

About = Literal["trajectory", "answer", "turn"]
Scoring = Literal["points", "healthbench", "rar-explicit", "rar-implicit", "direct-likert", "reference-likert"]
Verdicts = Literal["three-way", "binary"]
ABOUTS, SCORINGS, VERDICTS = get_args(About), get_args(Scoring), get_args(Verdicts)
WITHOUT_CRITERIA = ("direct-likert", "reference-likert")
RATED = ("rar-implicit", *WITHOUT_CRITERIA)
"""The scorings under which a judge gives one rating, and no verdict on any criterion."""


@dataclass(frozen=True, slots=True)
class Criterion:
    text: str
    weight: float = 1.0
    """Its weight, which is negative for something that should not happen."""
    tags: tuple[str, ...] = ()
    category: str = ""
    must_pass: bool = False
    about: str = "trajectory"
    grader: str = ""
    """The grader that decides this criterion, or empty for a judge."""
    grader_options: dict[str, Any] = field(default_factory=dict)
    target: Any = None
    """The target that its grader is given, in place of the row's."""
    depth: int = 0

    @property
    def is_pitfall(self) -> bool:
        """Whether it is a Rubrics as Rewards pitfall, which may be worded as the fault or as its avoidance."""
        return self.weight < 0 and self.category.casefold() == "pitfall"

    def to_dict(self) -> dict[str, Any]:
        """The fields that differ from their defaults, so that adding a field changes no stored hash."""
        fields = {name: getattr(self, name) for name in self.__slots__ if getattr(self, name) != getattr(_PLAIN, name)}
        return {"text": self.text, "weight": self.weight} | fields | ({"tags": list(self.tags)} if self.tags else {})


_PLAIN = Criterion("")


@dataclass(frozen=True, slots=True)
class Rules:
    scoring: str = "points"
    verdicts: str = "three-way"

    @property
    def is_binary(self) -> bool:
        return self.verdicts == "binary"


def parents_of(criteria: Sequence[Criterion]) -> list[int | None]:
    parents: list[int | None] = []
    path: list[int] = []
    for index, criterion in enumerate(criteria):
        del path[criterion.depth :]
        parents.append(path[-1] if path else None)
        path.append(index)
    return parents


def leaves_of(criteria: Sequence[Criterion]) -> list[int]:
    """The indexes of the criteria that get a verdict: all but the groups."""
    groups = set(parents_of(criteria))
    return [index for index in range(len(criteria)) if index not in groups]


def paths_of(criteria: Sequence[Criterion]) -> list[tuple[str, ...]]:
    """For each criterion, the texts of the groups that it is in, outermost first."""
    paths: list[tuple[str, ...]] = []
    for parent in parents_of(criteria):
        paths.append(() if parent is None else (*paths[parent], criteria[parent].text))
    return paths


PER_SCENARIO = "scenario"
"""Given as a rubric's name, this means each scenario's own rubric."""

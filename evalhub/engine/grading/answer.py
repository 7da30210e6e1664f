"""What a judge answered, and the memory that keeps it from being asked twice."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from evalhub.engine.core.text import dumps
from evalhub.engine.core.usage import Cost, Usage
from evalhub.engine.providers.provider import Reply


@dataclass(slots=True)
class Answer:
    """A judge's answer and its cost. With no `value` it is a grading error, and `reason` says why."""

    value: float | None = None
    reason: str = ""
    events: list[int] = field(default_factory=list)
    confidence: float | None = None
    """The probability of the verdict, where the judge's can be read."""
    notes: list[str] = field(default_factory=list)
    usages: list[Usage] = field(default_factory=list)
    cost: Cost = field(default_factory=Cost)
    reused: bool = False
    """Another grading paid for it."""
    seconds: float = 0.0
    """Time spent in the model, without waits. It is not stored."""

    def charge(self, reply: Reply) -> None:
        self.absorb([Answer(usages=[reply.usage], cost=reply.cost, seconds=reply.latency or 0.0, notes=reply.notes)])

    def absorb(self, others: Iterable["Answer"]) -> None:
        """Add what was spent on other answers on the way to this one."""
        for other in others:
            self.usages += other.usages
            self.cost += other.cost
            self.seconds += other.seconds
            self.notes = list(dict.fromkeys([*self.notes, *other.notes]))

    def to_text(self) -> str:
        said = {name: getattr(self, name) for name in ("value", "reason", "events", "confidence", "notes")}
        return dumps({"said": said, "usages": self.usages, "cost": [self.cost.known, self.cost.complete]})

    @classmethod
    def from_text(cls, text: str, reused: bool) -> "Answer":
        data = json.loads(text)
        if reused:
            return cls(**data["said"], reused=True)
        return cls(**data["said"], usages=[Usage(*usage) for usage in data["usages"]], cost=Cost(*data["cost"]))


@dataclass(slots=True)
class Memory:
    """One rollout's answers, by a hash of the judge and of all that it was asked."""

    known: dict[str, Answer] = field(default_factory=dict)
    learned: list[tuple[str, Answer]] = field(default_factory=list)
    """The new answers, for the caller to store."""

    def keep(self, key: str, answer: Answer) -> Answer:
        if answer.value is not None:
            self.known[key] = answer
            self.learned.append((key, answer))
        return answer

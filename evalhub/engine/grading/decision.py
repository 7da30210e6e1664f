"""A verdict, however it was reached, and what a rollout's verdicts come to."""

import logging
import statistics
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from evalhub.engine.core.errors import GradingError, HaltError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.usage import Cost, Usage, add_usages
from evalhub.engine.grading.asking import Answer
from evalhub.engine.grading.grader import Grader, Judges, Result
from evalhub.engine.grading.metrics import MAX_SCORE, Metrics, checked_metrics

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class Decision:
    """One verdict, by a program or by judges. With no value it is a grading error."""

    value: float | None
    reason: str = ""
    label: str = ""
    source: str = "program"
    criterion: int | None = None
    """The index of the criterion that it decides."""
    turn: int = 0
    """The event that opens the turn that it is about, or 0 for the whole rollout."""
    events: list[int] = field(default_factory=list)
    confidence: float | None = None
    disagreement: float | None = None
    votes: list[dict[str, Any]] = field(default_factory=list)
    reused: bool = False
    usage: Usage = field(default_factory=Usage)
    cost: Cost | None = None
    seconds: float = 0.0
    notes: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    metrics: Metrics | None = None


@dataclass(slots=True)
class Marked:
    value: float | None
    decisions: list[Decision]
    mistake: str = ""
    error: str = ""
    metrics: Metrics | None = None

    @classmethod
    def by(cls, decision: Decision) -> "Marked":
        if decision.value is None:
            return cls(None, [decision], decision.label, decision.reason)
        return cls(decision.value, [decision], decision.label, metrics=decision.metrics)


async def by_program(grader: Grader, row: Row, transcript: Transcript, judges: Judges | None = None) -> Decision:
    try:
        expected = grader.expect(row)
        result = await (
            grader.grade_with(expected, transcript, judges) if judges else grader.grade(expected, transcript)
        )
        if not isinstance(result, Result):
            raise GradingError(f"The grader returned a {type(result).__name__}, and should return a Result.")
        if result.value is not None and not abs(result.value) <= MAX_SCORE:
            raise GradingError(f"The grader gave {result.value}, which is not a score.")
        value = None if result.value is None else float(result.value)
        decision = Decision(value, result.reason, result.mistake, events=result.events, details=result.details)
        decision.metrics = checked_metrics(result.metrics) if result.metrics else None
        return decision
    except HaltError:
        raise
    except GradingError as error:
        return Decision(None, str(error))
    except Exception as error:
        logger.exception("Grading scenario %s failed", row.id)
        return Decision(None, f"The grader failed: {error!r}")


def by_panel(answers: Mapping[str, Answer]) -> Decision:
    """The median of the judges' answers, which is their majority. It needs every one of them."""
    spent = Answer()
    spent.absorb(answers.values())
    decision = Decision(None, source="model", usage=add_usages(spent.usages), notes=spent.notes, seconds=spent.seconds)
    decision.reused = all(answer.reused for answer in answers.values())
    decision.cost = spent.cost if spent.usages or decision.reused else None
    values = [answer.value for answer in answers.values() if answer.value is not None]
    if len(values) < len(answers):
        name, failed = next(pair for pair in answers.items() if pair[1].value is None)
        decision.reason = f"{name}: {failed.reason}" if len(answers) > 1 else failed.reason
        return decision
    decision.value = middle = statistics.median(values)
    nearest = min(answers.values(), key=lambda answer: abs((answer.value or 0) - middle))
    decision.reason, decision.events = nearest.reason, nearest.events
    if len(answers) == 1:
        decision.confidence = nearest.confidence
    else:
        decision.disagreement = max(values) - min(values)
        decision.votes = [
            {"judge": name, "value": answer.value, "reason": answer.reason, "events": answer.events}
            for name, answer in answers.items()
        ]
    return decision

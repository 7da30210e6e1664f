"""What a rule-based scanner must do, and the grader through which a criterion names one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from evalhub.engine.core.bodies import MessageBody
from evalhub.engine.core.criteria import Criterion
from evalhub.engine.core.events import AGENT, Event, Transcript, is_spoken
from evalhub.engine.core.options import Options
from evalhub.engine.core.registry import Registry
from evalhub.engine.grading.grader import Grader, Result


class Finding(NamedTuple):
    reason: str
    events: list[int]


@dataclass(slots=True)
class Scanned(Transcript):
    """A transcript, with the facts about it that only its run knows."""

    stop_reason: str = ""
    twins: list[str] = field(default_factory=list)
    """The ids of the scenarios that got this very output, if that is odd."""

    @property
    def replies(self) -> list[Event[MessageBody]]:
        return [event for event in self.events if is_spoken(event) and event.actor == AGENT]


Scanner = Callable[[Scanned], Finding | None]
"""A rule-based scanner. Its docstring's first line says what it finds, in words that a reviewer can confirm."""
scanners: Registry[Scanner] = Registry("scanner", "evalhub.scanners")


def rule_criteria() -> list[Criterion]:
    texts = {name: (scanners.get(name).__doc__ or name).strip().partition("\n")[0] for name in scanners.names()}
    return [
        Criterion(text, category=name, grader="scanner", grader_options={"name": name}) for name, text in texts.items()
    ]


def with_reasoning(event: Event) -> Event:
    """The event with the model's reasoning in its text, which a scanner is shown and a grader is not."""
    if not is_spoken(event) or not (message := event.body["message"]).get("reasoning"):
        return event
    content = f"(Its reasoning) {message['reasoning']}\n\n(Its reply) {message['content']}"
    return replace(event, body={**event.body, "message": {**message, "content": content}})


class ByScanner(Grader):
    """1 where the rule-based scanner with this `name` finds something. For a criterion, such as a penalty."""

    needs_target = False
    is_listed = False

    class Settings(Options):
        name: str

    def __init__(self, settings: dict | None = None) -> None:
        super().__init__(settings)
        self._scan = scanners.get(self.settings.name)

    async def grade(self, expected: object, transcript: Transcript) -> Result:
        found = self._scan(transcript if isinstance(transcript, Scanned) else Scanned(transcript.events))
        return Result(1.0, found.reason, events=found.events) if found else Result(0.0, "Nothing was found.")

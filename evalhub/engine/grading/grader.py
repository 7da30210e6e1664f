"""What a grader must do."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from evalhub.engine.core.errors import GradingError, InputError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.options import Options
from evalhub.engine.core.programs import client_functions
from evalhub.engine.core.registry import Registry
from evalhub.engine.core.scenario import Row
from evalhub.engine.sandboxes.options import BackendName

if TYPE_CHECKING:
    from evalhub.engine.grading.asking import Answer, Asker, Memory
    from evalhub.engine.grading.evidence import Evidence
    from evalhub.engine.grading.judge_prompt import Question

NO_ANSWER = "no_answer"
"""The kind of mistake of a reply in which no answer was found. The summary counts these as `unread`."""
UNFINISHED = "unfinished"
"""The kind of mistake of a conversation that ended before its last turn was answered."""


@dataclass(frozen=True, slots=True)
class Result:
    value: float | None
    """None for a grading error."""
    reason: str = ""
    mistake: str = ""
    """The kind of failure, in a word or two that stay the same from rollout to rollout."""
    events: list[int] = field(default_factory=list)
    """The sequence numbers that it cites."""
    details: dict[str, Any] = field(default_factory=dict)
    """Stored with the verdict."""
    metrics: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Further figures, each a numerator and a denominator. A run's summary has the ratio of their sums."""


class Judges(Protocol):
    async def ask(self, evidence: "Evidence", question: "Question") -> tuple[float | None, str]:
        """1 if the criterion is met, 0 if not and None if no verdict was reached, with the reason."""

    async def poll(self, ask: "Callable[[Asker, Memory], Awaitable[Answer]]") -> "dict[str, Answer]":
        """Each judge's answer to a question of the grader's own, by the judge's name."""


class Grader(Protocol):
    """Scores a rollout. Its docstring's first line describes it to users."""

    Settings: ClassVar[type[Options]] = Options
    needs_target: ClassVar[bool] = True
    takes_judge: ClassVar[bool] = False
    """A judge may be named with it, and `grade_with` is then called in place of `grade`."""
    needs_judge: ClassVar[bool] = False
    """It is refused without a judge."""
    grades_each_turn: ClassVar[bool] = False
    """It also scores a multi-turn row whose last turn got no reply. With any other grader, that scores 0."""
    runs_code: ClassVar[bool] = False
    """Its settings name a program, so it is for the local command line alone."""
    uses_sandbox: ClassVar[bool] = False
    """It runs what a model wrote, so its work goes to the `sandbox` queue."""
    sandbox: BackendName | None = None
    """The back end that the grading names. It is set once the grader is built, since options must not choose it."""
    reads_answers: bool = False
    """It has an `answer_in` of its own, for votes."""
    takes_extractor: ClassVar[bool] = False
    """Where it finds no answer, a model may be asked to find one."""
    reads_likelihoods: ClassVar[bool] = False
    """It grades `Transcript.likelihoods`, so it is for runs with likelihood scoring, as no other grader is."""
    reference_free: ClassVar[bool] = False
    metric_scale: ClassVar[tuple[float, float]] = (0.0, 1.0)
    """The least and the most that its metrics can be. Their intervals are worked out on this scale."""
    is_listed: ClassVar[bool] = True
    """Forms offer it as a way to grade a run."""
    settings: Any

    def __init__(self, settings: dict[str, Any] | None = None) -> None:
        self.settings = self.Settings.parse(settings or {})

    def expect(self, row: Row) -> Any:
        """What `grade` compares with. Raise `ValueError`, saying what the target should be, if it is unusable,
        or `InputError` for any other fault of the row.

        It is called for every row before a run starts, so a bad row costs no model call.
        """
        return row.scenario.target

    async def grade(self, expected: Any, transcript: Transcript) -> Result:
        """Raise `GradingError` if no verdict can be reached. Slow work must not block the event loop."""

    async def grade_with(self, expected: Any, transcript: Transcript, judges: Judges | None) -> Result:
        return await self.grade(expected, transcript)

    def reader_for(self, row: Row) -> "Grader | None":
        """The grader whose way of reading answers a vote on this row uses."""
        return self if self.reads_answers else None

    def answer_in(self, transcript: Transcript) -> str | None:
        """The reply's answer, spelled in one way, or None if it gives none."""
        return None

    async def alike(self, one: str, other: str) -> bool:
        """Whether two answers that are spelled differently are the same."""
        return False

    async def aclose(self) -> None:
        """Release processes and connections."""
        return


class JudgedGrader(Grader):
    """A grader whose verdicts all come from judges. It implements `grade_by`."""

    takes_judge = needs_judge = True

    async def grade(self, expected: Any, transcript: Transcript) -> Result:
        raise GradingError("It needs a judge.")

    async def grade_with(self, expected: Any, transcript: Transcript, judges: Judges | None) -> Result:
        return await (self.grade_by(judges, expected, transcript) if judges else self.grade(expected, transcript))

    async def grade_by(self, judges: Judges, expected: Any, transcript: Transcript) -> Result:
        raise NotImplementedError


class ClientGrader(Grader):
    """A function in a client's process, named python:NAME. Only a worker can reach it."""

    needs_target = False

    async def grade(self, expected: Any, transcript: Transcript) -> Result:
        raise GradingError("A function grades only through evalhub.run and Run.grade, in Python.")


class _Graders(Registry[type[Grader]]):
    def get(self, name: str) -> type[Grader]:
        return ClientGrader if client_functions(name) else super().get(name)


graders = _Graders("grader", "evalhub.graders")


def require_judge(name: str, has_judge: bool, way_out: str = "--judge") -> None:
    """Refuse a grader that needs a judge and has none."""
    if not has_judge and graders.get(name).needs_judge:
        raise InputError(f"The {name} grader needs a model to judge. Name one ({way_out}).")


def passed(reason: str) -> Result:
    return Result(1.0, reason)


def failed(mistake: str, reason: str) -> Result:
    return Result(0.0, reason, mistake)

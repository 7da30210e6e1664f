"""What a kind of work must supply. Leases, fencing, batching and pausing are the same for all."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, NamedTuple, Protocol

from evalhub.engine.core.errors import EvalHubError
from evalhub.engine.core.text import clean_text
from evalhub.engine.providers.budget import Budget
from evalhub.engine.providers.client import ModelClient
from evalhub.engine.providers.spec import ModelSpec
from evalhub.engine.tasks.spec import VERIFIER
from evalhub.operations.settings import CallSettings
from runs.jobs.database import Database, SharedPace, StoredResponses
from runs.models import Run, Stage, StageKind

logger = logging.getLogger(__name__)
MAX_NOTES = 20
HANDLERS: dict[str, str] = {
    StageKind.GENERATE: "runs.execution.generate:Generation",
    StageKind.GRADE: "runs.execution.grade:Grade",
    StageKind.SCAN: "runs.audit.handlers:Scan",
    StageKind.MODES: "runs.audit.handlers:Sort",
    StageKind.PROBE: "runs.audit.handlers:Probe",
    "cheats": "runs.audit.cheat_handler:Cheating",
    "draft": "runs.curation.drafting:Drafting",
    "preview": "runs.curation.preview_handler:Preview",
}
"""The handler of each kind of stage. Each is imported when it is first needed, so that `evalhub run` starts fast."""


class Wait(NamedTuple):
    """What a job returns to give up its slot and its lease while something outside is at work."""

    handle: str
    """The name of that thing, such as a provider's batch or a container. It must not be empty or hold a key."""
    seconds: float


class Outbox(list[Any]):
    """A job's `produced` list. Plain items are stored with the next periodic exchange, and urgent ones at once."""

    def __init__(self) -> None:
        super().__init__()
        self.on_urgent: Callable[[], object] = bool
        """Asks for an exchange. The runner that holds the job sets it."""
        self._urgent = self._stored = 0
        self._changed: asyncio.Event | None = None

    @property
    def is_urgent(self) -> bool:
        return self._urgent > self._stored

    def flush(self) -> None:
        """Make every item so far urgent, so that it is stored at once. This does not wait."""
        was_urgent, self._urgent = self.is_urgent, len(self)
        if self.is_urgent and not was_urgent:
            self.on_urgent()

    async def wait(self) -> None:
        """Return once everything that was urgent at this call is stored."""
        wanted = self._urgent
        while self._stored < wanted:
            self._changed = self._changed or asyncio.Event()
            await self._changed.wait()

    def confirm(self, stored: int) -> None:
        """Record that the first `stored` items are committed."""
        self._stored = stored
        if self._changed:
            self._changed.set()
            self._changed = None
        if self.is_urgent:
            self.on_urgent()


class Work(Protocol):
    """One job. It runs on the event loop, and never touches the database."""

    rollout_id: int

    @property
    def produced(self) -> list[Any]:
        """The events or judge's answers that the job has made so far, in order. They are stored as they come."""

    async def run(self) -> Wait | None:
        """Do the job. Raise only `HaltError`, which frees it: other failures are part of the result."""


@dataclass(slots=True)
class Progress:
    """What one job has to store in an exchange."""

    work: Any
    fresh: list[Any]
    """The part of `work.produced` that is not stored yet."""
    finished: bool
    is_paid: bool = False
    """Whether `fresh` has a model's reply, so that the job is further on than it was."""


class Handler(Protocol):
    """One stage's work in one worker. All but `aclose` runs on the database thread, with the run locked."""

    clients: list[ModelClient]
    concurrency: int

    def __init__(self, stage: Stage, database: Database, budget: Budget) -> None: ...

    def load(self, rollout_ids: list[int]) -> Sequence[Work]:
        """The work for newly claimed jobs, in the same order."""

    def save(self, run: Run, batch: list[Progress]) -> None:
        """Store progress on jobs whose claims still hold."""

    async def aclose(self) -> None: ...


class WaitingHandler(Handler, Protocol):
    """A handler whose jobs may return a `Wait`.

    A worker can die after it has started something, and before the handle is stored. So that nothing starts twice,
    `run` should choose a name and return `Wait(name, 0)`, and `collect` start the thing if none has that name.
    """

    async def collect(self, work: Any, handle: str) -> Wait | None:
        """Go on with a job whose wait is over. Any worker may call it, on the event loop, in place of `work.run`."""

    @staticmethod
    def release(stage: Stage, handle: str) -> None:
        """Stop what a cancelled job waits on, or raise to say why not. It must be quick, and safe to repeat."""


def handler_of(stage: Stage) -> Any:
    """The class of a stage's handler."""
    if stage.kind == StageKind.GRADE and stage.grading and stage.grading.baseline_id:
        return resolve_name(HANDLERS["preview"])
    if stage.kind == StageKind.PROBE and stage.grading and stage.grading.grader == VERIFIER:
        return resolve_name(HANDLERS["cheats"])
    return resolve_name(HANDLERS["draft" if stage.kind == StageKind.GENERATE and stage.run.drafts else stage.kind])


def make_client(
    spec: ModelSpec,
    calls: CallSettings,
    concurrency: int,
    database: Database,
    budget: Budget,
    cache_of: int | None = None,
) -> ModelClient:
    pace = SharedPace(database, spec, spec.requests_per_minute) if spec.requests_per_minute else None
    return ModelClient(
        spec,
        concurrency=concurrency,
        max_retries=calls.max_retries,
        timeout=calls.timeout,
        budget=budget,
        cache=StoredResponses(database, cache_of) if cache_of else None,
        next_slot=pace.next_slot if pace else None,
    )


def failure_text(error: Exception, rollout_id: int) -> str:
    """The text to store for an error. Call it while handling the error, since an unexpected one is also logged."""
    if isinstance(error, EvalHubError):
        return clean_text(str(error))
    logger.exception("Rollout %s failed", rollout_id)
    return clean_text(repr(error))


def merged_notes(notes: list[str], new: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*notes, *new]))[:MAX_NOTES]

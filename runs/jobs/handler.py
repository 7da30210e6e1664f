"""What a kind of work must supply. Leases, fencing, batching and pausing are the same for all."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from evalhub.engine.core.errors import EvalHubError
from evalhub.engine.core.text import clean_text
from evalhub.engine.providers.budget import Budget
from evalhub.engine.providers.client import ModelClient
from evalhub.engine.providers.spec import ModelSpec
from evalhub.operations.settings import CallSettings
from runs.jobs.database import Database, SharedPace, StoredResponses
from runs.models import Run, Stage

logger = logging.getLogger(__name__)
MAX_NOTES = 20


class Work(Protocol):
    """One job. It runs on the event loop, and never touches the database."""

    rollout_id: int

    @property
    def produced(self) -> list[Any]:
        """Events or a judge's answers, in the order made. They are stored as they come."""

    async def run(self) -> None:
        """Raise only `HaltError`, which frees the job. Other failures are part of the result."""


@dataclass(slots=True)
class Progress:
    work: Any
    fresh: list[Any]
    """The part of `work.produced` that is not stored yet."""
    finished: bool
    is_paid: bool = False
    """Some of `fresh` is a model's reply, so the job is further on than it was."""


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


def make_client(
    spec: ModelSpec, calls: CallSettings, concurrency: int, database: Database, budget: Budget, cache: bool = False
) -> ModelClient:
    pace = SharedPace(database, spec, spec.requests_per_minute) if spec.requests_per_minute else None
    return ModelClient(
        spec,
        concurrency=concurrency,
        max_retries=calls.max_retries,
        timeout=calls.timeout,
        budget=budget,
        cache=StoredResponses(database) if cache else None,
        next_slot=pace.next_slot if pace else None,
    )


def failure_text(error: Exception, rollout_id: int) -> str:
    """Call it while handling the error. One that is not expected is logged too."""
    if isinstance(error, EvalHubError):
        return clean_text(str(error))
    logger.exception("Rollout %s failed", rollout_id)
    return clean_text(repr(error))


def merged_notes(notes: list[str], new: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*notes, *new]))[:MAX_NOTES]

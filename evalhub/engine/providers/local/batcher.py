"""One inference thread a process. It loads each model once, and hands it the requests for it as they arrive."""

import atexit
import os
import threading
import time
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING

from evalhub.engine.core.errors import HaltError, ProviderError
from evalhub.engine.core.text import shorten
from evalhub.engine.providers.provider import Reply, Request
from evalhub.engine.providers.spec import ModelSpec

if TYPE_CHECKING:
    from evalhub.engine.providers.local.model import LocalModel

GATHER_SECONDS = 0.03
DEFAULT_BATCH_SIZE = 32
DEFAULT_MODELS_KEPT = 2
NO_EXTRA = 'Local models need the "local" extra. In a clone, run: pip install ".[local]"'


def setting(name: str, default: int) -> int:
    value = os.environ.get(name) or str(default)
    if not value.isdecimal() or int(value) < 1:
        raise HaltError(f'{name} should be a whole number above 0, not "{value}".')
    return int(value)


def batch_size() -> int:
    return setting("EVALHUB_LOCAL_BATCH_SIZE", DEFAULT_BATCH_SIZE)


@dataclass(eq=False)
class Pending:
    spec: ModelSpec
    request: Request
    future: Future[Reply] = field(default_factory=Future)
    abandoned: bool = False

    @property
    def model_key(self) -> tuple[str | None, ...]:
        options = self.spec.options
        return self.spec.model, options.revision, options.device, options.dtype

    def resolve(self, outcome: Reply | Exception) -> None:
        with suppress(InvalidStateError):  # the caller has gone
            if isinstance(outcome, Exception):
                self.future.set_exception(outcome)
            else:
                self.future.set_result(outcome)


class Batcher:
    def __init__(self) -> None:
        self.batch_size = batch_size()
        self.models_kept = setting("EVALHUB_LOCAL_MODELS_KEPT", DEFAULT_MODELS_KEPT)
        self.models: dict[tuple[str | None, ...], LocalModel] = {}
        self._queue: list[Pending] = []
        self._taken: list[Pending] = []
        self._changed = threading.Condition()
        self._computing = threading.Lock()
        threading.Thread(target=self._serve, name="inference", daemon=True).start()
        atexit.register(self._quiesce)

    def submit(self, spec: ModelSpec, request: Request) -> Pending:
        pending = Pending(spec, request)
        with self._changed:
            self._queue.append(pending)
            self._changed.notify()
        return pending

    def _quiesce(self) -> None:
        # The interpreter aborts if it shuts down while a thread is inside torch.
        with self._changed:
            for pending in self._taken + self._queue:
                pending.abandoned = True
        self._computing.acquire(timeout=30)

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queue)
                first = self._queue[0]
            self._answer(first)

    def _answer(self, first: Pending) -> None:
        try:
            model = self._model_for(first)
        except Exception as error:
            reason = f"{first.spec.label} could not be loaded: {shorten(str(error), 500)}"
            reason = NO_EXTRA if getattr(error, "name", "") in ("torch", "transformers") else reason
            for pending in self._take(first):
                pending.resolve(HaltError(reason))
            return
        self._gather()
        try:
            with self._computing:
                model.answer(self._take(first), partial(self._arrivals, first))
        except Exception as error:
            for pending in self._taken:
                pending.resolve(ProviderError(f"{first.spec.label} failed: {shorten(repr(error), 500)}"))

    def _gather(self) -> None:
        """Wait while requests keep arriving: prompts are read faster together, and a judge's are read in order."""
        seen = 0
        while seen < len(self._queue) < self.batch_size:
            seen = len(self._queue)
            time.sleep(GATHER_SECONDS)

    def _take(self, like: Pending) -> list[Pending]:
        with self._changed:
            wanted = [pending for pending in self._queue if not pending.abandoned]
            taken = [pending for pending in wanted if pending.model_key == like.model_key]
            self._queue = [pending for pending in wanted if pending.model_key != like.model_key]
            self._taken = [pending for pending in self._taken if not pending.future.done()] + taken
        return taken

    def _arrivals(self, like: Pending) -> list[Pending]:
        """New requests for the same model. There are none while another is wanted, or that would never get a turn."""
        with self._changed:
            if any(pending.model_key != like.model_key and not pending.abandoned for pending in self._queue):
                return []
            return self._take(like)

    def _model_for(self, pending: Pending) -> "LocalModel":
        if not (model := self.models.pop(pending.model_key, None)):
            os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
            os.environ.setdefault("HF_HUB_DISABLE_UPDATE_CHECK", "1")
            from evalhub.engine.providers.local.vision import load

            while len(self.models) >= self.models_kept:
                del self.models[next(iter(self.models))]
            model = load(pending.spec)
        self.models[pending.model_key] = model
        return model


@cache
def shared_batcher() -> Batcher:
    return Batcher()

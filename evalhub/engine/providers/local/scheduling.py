"""Which sequences are in the batch. They join as places come free, and wait again when memory runs out."""

import math
import time
from collections.abc import Callable

import torch

from evalhub.engine.providers.local.decoding import Batch
from evalhub.engine.providers.local.sequence import Sequence

STEPS_BETWEEN_JOINS = 4  # reading prompts takes a forward pass of its own, which newcomers had better share
MAX_JOINING_TOKENS = 65_536  # rows times the longest, so that long reasoning is not joined by a batch of padding
REGROWTH = 1.005  # for each reply, so that a halved batch is whole again after about 140


def is_out_of_memory(error: Exception) -> bool:
    # The allocators of the CPU and of MPS raise a plain RuntimeError.
    signs = ("DefaultCPUAllocator", "bad_alloc", "out of memory")
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or (
        isinstance(error, RuntimeError) and any(sign in str(error) for sign in signs)
    )


def _size(sequences: list[Sequence]) -> int:
    """The tokens that these sequences' cache may come to hold, padding included."""
    return len(sequences) * max(sequence.max_length for sequence in sequences)


class Scheduler:
    def __init__(self, batch: Batch, max_rows: int, max_prompt_tokens: int, free_memory: Callable[[], None]) -> None:
        self._batch, self._free_memory = batch, free_memory
        self.max_rows, self._max_prompt_tokens = max_rows, max_prompt_tokens
        self._max_size = math.inf
        self._steps_to_join = 0
        self.clear()

    def clear(self) -> None:
        self._waiting: list[Sequence] = []
        self._running: list[Sequence] = []
        self._last_chance: Sequence | None = None
        self._batch.clear()

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting or self._running)

    def add(self, sequence: Sequence) -> None:
        self._waiting.append(sequence)

    def advance(self) -> list[Sequence]:
        """Let sequences join, or take one step. Return those that have ended, failed or been abandoned."""
        try:
            self._batch.keep(self._running)
            if newcomers := self._admit():
                self._batch.join(newcomers)
            elif self._running:
                self._steps_to_join -= 1
                self._batch.step()
        except Exception as error:
            # The traceback's frames hold the tensors that are to be freed.
            self._recover(error.with_traceback(None))
        over = [sequence for sequence in self._running + self._waiting if sequence.is_over]
        if over:
            self._running = [sequence for sequence in self._running if sequence not in over]
            self._waiting = [sequence for sequence in self._waiting if sequence not in over]
            self._max_size *= REGROWTH ** sum(bool(sequence.stop_reason) for sequence in over)
        return over

    def make_room(self) -> None:
        """Drop every cache, and halve the batch. Its sequences go to the head of the line with what they wrote."""
        if len(self._running) > 1:
            self._max_size = _size(self._running) / 2
        for sequence in self._running:
            sequence.restarts += 1
        self._waiting, self._running = self._running + self._waiting, []
        self._batch.clear()
        self._free_memory()

    def _recover(self, error: Exception) -> None:
        if is_out_of_memory(error) and self._running != [self._last_chance]:
            self._last_chance = self._running[0] if len(self._running) == 1 else None
            self.make_room()
            return
        for sequence in self._running:
            if not sequence.stop_reason:
                sequence.error = error
        self._batch.clear()

    def _admit(self) -> list[Sequence]:
        if not self._batch.is_open or (self._running and self._steps_to_join > 0):
            return []
        newcomers: list[Sequence] = []
        for sequence in self._waiting:
            if self._fits([*self._running, *newcomers, sequence]):
                newcomers.append(sequence)
            elif not newcomers:
                break  # or short prompts could pass a long one for ever
        if newcomers:
            self._waiting = [sequence for sequence in self._waiting if sequence not in newcomers]
            self._running += newcomers
            self._steps_to_join = STEPS_BETWEEN_JOINS
        for sequence in newcomers:
            sequence.began = sequence.began or time.monotonic()
        return newcomers

    def _fits(self, sequences: list[Sequence]) -> bool:
        return len(sequences) == 1 or (
            len(sequences) <= self.max_rows
            and len(sequences) * max(len(sequence.prompt) for sequence in sequences) <= self._max_prompt_tokens
            and len(sequences) * max(sequence.length for sequence in sequences) <= MAX_JOINING_TOKENS
            and _size(sequences) <= self._max_size
            and self._last_chance not in sequences
            and self._batch.can_share(sequences)
        )

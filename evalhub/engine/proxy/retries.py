"""Gives a retry of a request the answer to its first attempt, so that it is paid for and recorded once."""

import asyncio
import hashlib
import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from evalhub.engine.providers.provider import Reply


@dataclass(slots=True)
class Answer:
    """One model call. It goes on if its client hangs up."""

    task: asyncio.Task[Reply]
    retry_count: int
    """That of the last request that was given it."""
    is_abandoned: bool = False
    """That request's client hung up, so nobody has seen the reply."""
    id: str = field(default_factory=lambda: secrets.token_hex(12))
    created: int = field(default_factory=lambda: int(time.time()))


class Answers:
    def __init__(self) -> None:
        self._by_request: dict[tuple[str, str, bytes], list[Answer]] = defaultdict(list)

    def to(
        self,
        path: str,
        body: bytes,
        idempotency_key: str,
        retry_count: int,
        make: Callable[[], Coroutine[Any, Any, Reply]],
    ) -> Answer:
        """The answer to an earlier attempt at this request, or else a new one from `make`.

        The same body with no sign of a retry asks for another sample, unless the first one's client hung up.
        """
        earlier = self._by_request[path, idempotency_key, hashlib.sha256(body).digest()]
        # Equal requests may be in flight together, and each one's retry is to get an answer of its own.
        abandoned = (each for each in earlier if each.is_abandoned)
        retried = (each for each in reversed(earlier) if idempotency_key or each.retry_count < retry_count)
        if not (answer := next(abandoned, None) or next(retried, None)):
            earlier.append(answer := Answer(asyncio.create_task(make()), retry_count))
            answer.task.add_done_callback(partial(_forget_failure, earlier, answer))
        answer.retry_count, answer.is_abandoned = retry_count, False
        return answer

    async def cancel(self) -> None:
        """Cancel the calls that are still running, and wait for their end."""
        tasks = [answer.task for answers in self._by_request.values() for answer in answers]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _forget_failure(answers: list[Answer], answer: Answer, task: asyncio.Task[Reply]) -> None:
    if task.cancelled() or task.exception():
        answers.remove(answer)

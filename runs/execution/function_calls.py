"""The table through which a worker calls a client's functions: the worker's side of it, and the client's."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db.models import F, Q

from evalhub.engine.core.errors import HaltError, NotFoundError
from evalhub.engine.core.text import dumps
from evalhub.operations.functions import CallKind, CallResult, ExchangeCalls, PendingCall, PendingCalls
from evalhub.operations.settings import CallSettings
from runs.db.bulk import OUTAGE
from runs.execution.control import INTERRUPTED
from runs.jobs import stages
from runs.jobs.caller import Caller
from runs.jobs.database import Database
from runs.models import FunctionCall, Stage
from runs.results.lookup import run_and_grading

GONE = "The Python program that has the function {} is not answering. Resume the run from Python, with its functions."
MIN_POLL_SECONDS, MAX_POLL_SECONDS = 0.005, 0.1
BATCH = 256


def _is_open() -> Q:
    """Selects the calls that a client may still answer. After Ctrl-C, those are the ones that it has taken."""
    return Q(result="", lease_until__gte=time.time(), epoch=F("stage__epoch")) & ~Q(
        session="", stage__reason=INTERRUPTED
    )


class CallQueue:
    """Stores one stage's calls and collects their results, both in batches."""

    def __init__(self, stage: Stage, calls: CallSettings, database: Database) -> None:
        self._stage, self._database, self._concurrency = stage, database, calls.in_flight(is_local=False)
        self._timeout = calls.timeout
        self._waiting: dict[str, asyncio.Future[CallResult | None]] = {}
        self._unstored: list[FunctionCall] = []
        self._poller: asyncio.Task[None] | None = None

    async def call(
        self, function: str, kind: CallKind, arguments: dict[str, Any], spent: float = 0, session: str = ""
    ) -> CallResult:
        """Call a function, in any client or in one `session`, with the timeout less the seconds `spent`.

        Raises `HaltError` if no client answers.
        """
        named = {"id": uuid4().hex, "function": function}
        limits = {"timeout": self._timeout - spent, "concurrency": self._concurrency}
        request, stage = dumps(named | limits | {"kind": kind, "arguments": arguments}), self._stage
        self._unstored.append(FunctionCall(stage=stage, epoch=stage.epoch, request=request, session=session, **named))
        self._waiting[named["id"]] = future = asyncio.get_running_loop().create_future()
        if not self._poller or self._poller.done():
            self._poller = asyncio.create_task(self._poll())
        if (result := await future) is None:
            raise HaltError(GONE.format(function))
        return result

    async def _poll(self) -> None:
        delay, over = MIN_POLL_SECONDS, list[str]()
        try:
            while self._waiting or over:
                await asyncio.sleep(delay)
                new, asked, delay = list(self._unstored), list(self._waiting), min(delay * 1.5, MAX_POLL_SECONDS)
                with suppress(*OUTAGE):
                    results = await self._database(self._exchange, new, over)
                    del self._unstored[: len(new)]
                    over = [id_ for id_ in asked if self._settle(id_, results.get(id_))]
                    delay = MIN_POLL_SECONDS if new or over else delay
        finally:  # whatever went wrong, no job is left waiting
            for id_ in list(self._waiting):
                self._settle(id_, None)

    def _settle(self, id_: str, result: str | None) -> bool:
        """Pass a call's result on, and return whether the call is over. It is "" while open, and None if void."""
        if result == "" and not self._waiting[id_].cancelled():
            return False
        if not (future := self._waiting.pop(id_)).cancelled():
            future.set_result(CallResult.model_validate_json(result) if result else None)
        return True

    def _exchange(self, new: Sequence[FunctionCall], over: Sequence[str]) -> dict[str, str]:
        calls, now = FunctionCall.objects.filter(stage=self._stage.pk), time.time()
        if new or over:
            with suppress(NotFoundError), stages.locked_run(self._stage.run_id):
                calls.filter(Q(pk__in=over) | Q(epoch__lt=self._stage.epoch, result="")).delete()
                for call in new:
                    call.lease_until = now + settings.LEASE_SECONDS
                FunctionCall.objects.bulk_create(new, ignore_conflicts=True)
        return dict(calls.filter(_is_open() | ~Q(result="")).values_list("id", "result"))


def exchange_calls(request: ExchangeCalls, caller: Caller) -> PendingCalls:
    run, grading = run_and_grading(request)
    calls = FunctionCall.objects.filter(
        stage__in=stages.under(stages.stages_of(run.pk), grading.pk if grading else None),
        function__in=request.functions,
        session__in=("", request.session),
    )
    if user := caller.user:
        calls = calls.filter(Q(stage__grading__created_by=user) | Q(stage__grading=None, stage__run__created_by=user))
    leases = dict(calls.filter(_is_open()).values_list("id", "lease_until"))
    answered = [FunctionCall(each.id, result=dumps(each.model_dump())) for each in request.results if each.id in leases]
    held = {*request.running, *(each.id for each in request.results)}
    wanted = [] if request.leaving else [id_ for id_ in leases if id_ not in held][:BATCH]
    lease_until = 0 if request.leaving else time.time() + settings.LEASE_SECONDS
    is_due = any(abs(lease_until - each) > settings.LEASE_SECONDS / 4 for each in leases.values())
    if answered or wanted or is_due:
        with stages.locked_run(run.pk):
            FunctionCall.objects.bulk_update(answered, ["result"])
            FunctionCall.objects.filter(pk__in=wanted, session="").update(session=request.session)
            FunctionCall.objects.filter(pk__in=leases if is_due else ()).update(lease_until=lease_until)
    taken = FunctionCall.objects.filter(pk__in=wanted, session=request.session).values_list("request", flat=True)
    return PendingCalls(
        new=[PendingCall.model_validate_json(each) for each in taken],
        dropped=[id_ for id_ in request.running if id_ not in leases],
    )

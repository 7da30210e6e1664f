"""A model as the rest of the engine calls it: retried, paced, metered and, if asked, cached."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable

from evalhub.engine.core.errors import (
    CutShortError,
    DeniedError,
    GaveUpError,
    HaltError,
    PostponeError,
    ProviderError,
    RateLimitError,
    SilenceError,
    TransientError,
    UnreachableError,
)
from evalhub.engine.core.usage import UNKNOWN_COST, Cost
from evalhub.engine.providers.budget import Budget
from evalhub.engine.providers.cache import ResponseCache, Store
from evalhub.engine.providers.failures import NoEchoError
from evalhub.engine.providers.gate import Gate
from evalhub.engine.providers.image_parts import images_in
from evalhub.engine.providers.keys import with_gateway
from evalhub.engine.providers.pricing import Pricer, Quote, at_tier, pricer_for, pricer_for_reply
from evalhub.engine.providers.provider import Reply, Request, providers
from evalhub.engine.providers.sight import DropCheck, why_blind
from evalhub.engine.providers.spec import DEFAULT_RETRIES, DEFAULT_TIMEOUT, ModelSpec
from evalhub.engine.providers.truncation import CutPromptError

FIRST_BACKOFF = 0.5
MAX_BACKOFF = 30.0
LONGEST_WAIT_IN_PLACE = 60.0
LONGEST_WAIT = 3600.0
RATE_WINDOW = 65.0
"""Most rate limits are for a minute, so 429s that soon after a success do not mean that the model is shut off."""
DENIALS_TO_HALT = 3
MAX_SILENT_ATTEMPTS = 2
"""A call that timed out with no reply may be billed in full, and is likely to take as long again."""


class ModelClient:
    def __init__(
        self,
        spec: ModelSpec,
        *,
        concurrency: int = 16,
        max_retries: int = DEFAULT_RETRIES,
        timeout: float = DEFAULT_TIMEOUT,
        budget: Budget | None = None,
        cache: Store | None = None,
        next_slot: Callable[[], Awaitable[float]] | None = None,
    ) -> None:
        """`next_slot` books a call under a rate limit shared with others, and returns the seconds until its turn."""
        self.spec = spec = with_gateway(spec)
        self.provider = providers.get(spec.provider)(spec, timeout)
        self.budget = budget or Budget()
        self.gate = Gate(concurrency, probe=not self.provider.in_process)
        self.longest_wait_in_place = LONGEST_WAIT_IN_PLACE
        """Seconds. When the provider asks for a longer wait, the work is given back until then."""
        self._max_retries = max_retries
        self._cache = ResponseCache(spec, cache) if cache else None
        self._next_slot = next_slot
        self._pricer: Pricer | None = None
        self._opening = asyncio.Lock()
        self._opened = False
        self._halt: HaltError | None = None
        self._halted = asyncio.Event()
        self._quiet_until = 0.0
        self._successes = self._denials = 0
        self._succeeded_at = 0.0
        self._booking = asyncio.Lock()
        self._drop_check: DropCheck | None = None

    def halt(self, reason: HaltError) -> None:
        """Fail every call that has not gone out yet. Those in flight finish."""
        self._halt = self._halt or reason
        self._halted.set()

    async def aclose(self) -> None:
        await self.provider.aclose()

    async def complete(self, request: Request) -> Reply:
        call = self._complete_with_images if images_in(request.messages) else self._complete
        if self._cache and not request.continuation:
            return await self._cache.through(request, call)
        return await call(request)

    async def _complete_with_images(self, request: Request) -> Reply:
        if not self._drop_check:
            if why := await asyncio.to_thread(why_blind, self.provider, self.spec):
                self.halt(HaltError(why))
                self._check_halt()
            self._drop_check = self._drop_check or DropCheck(self.spec)
        reply = await self._complete(request)
        try:
            await self._drop_check.verify(request, reply, self._complete)
        except HaltError as reason:
            self.halt(reason)
            raise
        return reply

    async def _complete(self, request: Request) -> Reply:
        began = time.monotonic()
        retries = failures = silences = 0
        while True:
            try:
                reply = await self._attempt(request)
            except DeniedError as denial:
                raise await self._error_for(denial) from None
            except TransientError as error:
                failures += 1
                silences += isinstance(error, SilenceError)
                if silences >= MAX_SILENT_ATTEMPTS:
                    advice = "Each may be billed, so there was no other. Raise --timeout."
                    raise GaveUpError(f"{error} Gave up after {failures} attempts. {advice}") from None
                # A 429 while other calls succeed means "slower", not "no": it does not use up the last retry.
                if isinstance(error, RateLimitError) and self._is_getting_through:
                    failures = min(failures, self._max_retries or 1)
                await self._sleep(self._delay(error, failures))
                retries += 1
            else:
                if silences:
                    reply.notes.append(f"A call to {self.spec.label} timed out, and may be billed all the same.")
                reply.retries = retries
                reply.waited = max(time.monotonic() - began - (reply.latency or 0.0), 0.0)
                return reply

    @property
    def _is_getting_through(self) -> bool:
        return self._successes > 0 and time.monotonic() - self._succeeded_at < RATE_WINDOW

    async def _error_for(self, denial: DeniedError) -> Exception:
        """The error to raise for a denial. A filtered prompt fails one rollout, and must not pause every resume."""
        self._denials += 1
        successes = self._successes
        while self._denials < DENIALS_TO_HALT and self._successes == successes and self.gate.is_busy:
            await self._sleep(0.05)
        if self._successes > successes or (successes and self._denials < DENIALS_TO_HALT):
            return ProviderError(f"Other calls were answered, but for this one, {denial}")
        self.halt(denial)
        return denial

    def _delay(self, error: TransientError, failures: int) -> float:
        """Seconds until the next attempt. Raises if there is to be none."""
        asked = error.retry_after or 0.0
        if failures > self._max_retries:
            message = f"{error} Gave up after {failures} attempts." if failures > 1 else str(error)
            # These two would meet every other rollout as well.
            if isinstance(error, RateLimitError | UnreachableError):
                self.halt(HaltError(message))
            else:
                raise GaveUpError(message)
        elif asked > LONGEST_WAIT:
            self.halt(HaltError(f"{error} It asks for a wait of {asked / 3600:.1f} hours."))
        elif asked > self.longest_wait_in_place:
            self.halt(PostponeError(str(error), asked))
        self._check_halt()
        if asked:
            return asked + random.uniform(0, min(asked / 10, 1.0))
        return float(min(FIRST_BACKOFF * 2 ** (failures - 1), MAX_BACKOFF) * random.uniform(0.5, 1.0))

    async def _attempt(self, request: Request) -> Reply:
        if not self._opened:
            await self._open()
        await self.gate.enter()
        try:
            await self._wait_for_turn()
            if self._pricer:
                return await self._metered_call(request, Quote(request, self.spec, self._pricer))
            return await self._unpriced_call(request)
        except HaltError as reason:
            if not isinstance(reason, DeniedError):
                self.halt(reason)
            raise
        finally:
            self.gate.leave()

    async def _metered_call(self, request: Request, quote: Quote) -> Reply:
        reservation = await self.budget.reserve(quote)
        try:
            reply = await self._call(request)
        except CutShortError:
            self.budget.charge_unanswered(quote)
            raise
        except (CutPromptError, NoEchoError) as error:
            error.reply.cost = self._price(error.reply)
            self.budget.charge(quote, error.reply)
            raise
        except asyncio.CancelledError:
            self.budget.charge_abandoned(quote)
            raise
        else:
            self.budget.charge(quote, reply)
            return reply
        finally:
            self.budget.release(reservation)

    async def _unpriced_call(self, request: Request) -> Reply:
        """Call a model with no price. A local one takes nothing from a budget, and a hosted one is refused under it."""
        if self.budget.limit is not None and not self.provider.in_process:
            raise HaltError(f"{self.spec.label} has no known price, so the budget cannot be kept. Give it one.")
        reply = await self._call(request)
        self.budget.unreported += UNKNOWN_COST
        return reply

    async def _call(self, request: Request) -> Reply:
        self._check_halt()
        sent_at = time.monotonic()
        try:
            reply = await self.provider.complete(request)
        except RateLimitError as error:
            self.gate.throttled(sent_at)
            pause = min(error.retry_after or 0.0, self.longest_wait_in_place)
            self._quiet_until = max(self._quiet_until, time.monotonic() + pause)
            raise
        if reply.latency is None:
            reply.latency = time.monotonic() - sent_at
        reply.cost = self._price(reply)
        self._successes, self._denials, self._succeeded_at = self._successes + 1, 0, time.monotonic()
        self.gate.succeeded()
        return reply

    def _price(self, reply: Reply) -> Cost:
        if reply.usage.cache_write and self.spec.price and self.spec.price.cache_write is None:
            reply.notes.append(f"Cache writes of {self.spec.label} are charged at its input price: it has no other.")
        if not (pricer := self._pricer and pricer_for_reply(reply, self.spec, self._pricer)):
            return UNKNOWN_COST
        cost, note = at_tier(pricer(reply.usage), reply.tier, self.spec)
        if note:
            reply.notes.append(note)
        return cost

    async def _open(self) -> None:
        async with self._opening:
            self._check_halt()
            if not self._opened:
                try:
                    await self.provider.open()
                except HaltError as reason:
                    self.halt(reason)
                    raise
                self._pricer = await asyncio.to_thread(pricer_for, self.spec)
                self._opened = True

    async def _wait_for_turn(self) -> None:
        self._check_halt()
        while (quiet := self._quiet_until - time.monotonic()) > 0:
            await self._sleep(quiet)
        if self._next_slot:
            async with self._booking:  # one slot at a time, or a run that stops would leave a queue of unused ones
                self._check_halt()
                await self._sleep(await self._next_slot())

    async def _sleep(self, seconds: float) -> None:
        try:
            await asyncio.wait_for(self._halted.wait(), seconds)
        except TimeoutError:
            return
        self._check_halt()

    def _check_halt(self) -> None:
        if self._halt:
            raise self._halt.with_traceback(None)

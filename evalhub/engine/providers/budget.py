"""The meter that every paid call passes: it reserves money first, counts the cost after, and stops at the budget."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass

from evalhub.engine.core.errors import BudgetError, HaltError
from evalhub.engine.core.usage import Cost
from evalhub.engine.providers.pacing import JobPacer
from evalhub.engine.providers.pricing import Quote
from evalhub.engine.providers.provider import Reply
from evalhub.engine.providers.spend import BUDGET_STOP, ROUNDING, CallCosts, Funds, Reading, Unpriced

MIN_MARGIN, MAX_MARGIN = 4, 50
"""With no token limit, a call reserves the dearest cost so far times the number in flight, within these bounds."""
HEADROOM = 1.25
"""A meter asks for this multiple of what it needs, so that its next calls do not wait for a new share."""


@dataclass(slots=True, eq=False)
class Reservation:
    quote: Quote
    usd: float = 0.0


class Budget:
    """One process's meter. Alone it may spend the whole limit. After `sync`, only the share that it was given.

    A call with a token limit reserves its worst case, so the limit cannot be passed. One without reserves a multiple of
    the dearest call so far, so that fewer are in flight as the money runs out.
    """

    def __init__(self, limit: float | None = None, spent: float = 0.0) -> None:
        self.unreported = Cost()
        """The cost of calls that were priced here, and are not yet part of the shared total."""
        self.unpriced = Unpriced()
        """What is counted for calls whose cost never arrived, and is not yet part of the shared total."""
        self.on_shortage: Callable[[], None] = lambda: None
        """Called when a call is waiting for a larger share."""
        self._funds = Funds(limit, spent)
        self._share = max((limit or 0.0) - spent, 0.0)
        self._in_flight: set[Reservation] = set()
        self._waiting: deque[tuple[Reservation, asyncio.Future[None]]] = deque()
        self._pacer = JobPacer(self._can_pay)
        self._reserved = self._last_reserved = 0.0
        self._answered = self._longest_prompt = 0
        self._answered_usd = self._dearest = 0.0
        self._excess = 0.0
        """The most by which a call has passed its worst case, as when a server adds a prompt of its own."""
        self._has_lost_a_call = self._is_bounded = self._is_closed = False

    @property
    def limit(self) -> float | None:
        return self._funds.limit

    @property
    def spent(self) -> float:
        """All that has been spent, with the estimates for calls whose cost never arrived."""
        return self._funds.spent + self.unreported.known + self.unpriced.estimated

    @property
    def committed(self) -> float:
        """All that the budget no longer has: the spend, and what is withheld."""
        return self.spent + self._funds.withheld + self.unpriced.withheld

    @property
    def in_flight_usd(self) -> float:
        """The likely cost of the calls in flight. Any thread may ask."""
        return self.costs.mean * len(self._in_flight)

    @property
    def is_idle(self) -> bool:
        """Whether it has no call in flight and nothing to report."""
        return not (self._in_flight or self._drawn)

    @property
    def costs(self) -> CallCosts:
        mean = self._answered_usd / self._answered if self._answered else self._funds.costs.mean
        return CallCosts(mean, max(self._dearest, self._funds.costs.dearest))

    def job(self) -> AbstractAsyncContextManager[None]:
        """A context to hold for a whole rollout, or the whole judging of one. It waits while money is short."""
        return self._pacer.job()

    def close(self) -> None:
        """Refuse all further calls, and wake whatever is waiting."""
        self._is_closed = True
        self._pacer.wake()
        self._admit()

    async def reserve(self, quote: Quote) -> Reservation:
        """Wait until there is money for a call. Raises `BudgetError` if there never will be."""
        reservation = Reservation(quote)
        if self.limit is None:
            self._in_flight.add(reservation)
            return reservation
        self._is_bounded |= quote.worst is not None
        if not self._answered:
            self._pacer.expect(self.costs.dearest or quote.usual)
        self._waiting.append((reservation, turn := asyncio.get_running_loop().create_future()))
        self._admit()
        if not turn.done():
            self.on_shortage()
        try:
            await turn
        except asyncio.CancelledError:
            self.release(reservation)
            raise
        return reservation

    def release(self, reservation: Reservation) -> None:
        """End a reservation. Nothing more is charged for it."""
        if reservation in self._in_flight:
            self._in_flight.remove(reservation)
            self._reserved = self._reserved - reservation.usd if self._in_flight else 0.0
        self._admit()

    def charge(self, quote: Quote, reply: Reply) -> None:
        """Count a reply: at its cost, or at an estimate for whatever part of that is not known."""
        self.unreported += reply.cost
        cost = reply.cost.known
        if not reply.cost.complete:
            cost = max(quote.estimate(reply), cost)
            ceiling = self._worst(quote) if reply.usage.total is None else None
            self._count_unpriced(cost - reply.cost.known, (ceiling or 0.0) - cost)
        if self.limit is not None:
            self._longest_prompt = max(self._longest_prompt, quote.size)
            self._excess = max(self._excess, 0.0 if quote.worst is None else cost - quote.worst)
        if not reply.is_unmetered:
            self._answered += 1
            self._answered_usd += cost
            self._dearest = max(self._dearest, cost)
            self._pacer.expect(self.costs.dearest, cost)

    def charge_unanswered(self, quote: Quote) -> None:
        """Count a call that timed out or broke off. It may have run to its token limit, and be billed for that."""
        self._has_lost_a_call = True
        self._count_unpriced(self._worst(quote) or self.costs.dearest or quote.usual, 0.0)

    def charge_abandoned(self, quote: Quote) -> None:
        """Count a call that was in flight when its work was cancelled."""
        likely = self.costs.mean or quote.usual
        self._count_unpriced(likely, (self._worst(quote) or 0.0) - likely)

    def reading(self, between_calls: int = 0) -> Reading:
        """The meter's state, for the shared record. It gives up the part of its share that it does not need.

        `between_calls` jobs will make their next call as soon as this reading is stored.
        """
        costs, waiting = self.costs, [reservation.quote for reservation, turn in self._waiting if not turn.done()]
        calls = len(self._in_flight) + min(between_calls, max(self._pacer.under_way - len(self._in_flight), 0))
        in_flight = costs.mean * calls or sum(each.quote.usual for each in self._in_flight)
        if self.limit is None:
            return Reading(self.unpriced, costs, in_flight)
        wanted = self._reserved + sum(self._to_reserve(q, len(self._in_flight) + n) for n, q in enumerate(waiting))
        kept = least = 0.0
        if waiting and not self._in_flight:  # it keeps nothing, or two meters could each wait for the other's share
            least = self._least(waiting[0])
        elif self._in_flight or self._pacer.under_way:
            wanted = max(wanted, self._pacer.under_way * self._last_reserved) * HEADROOM + 2 * self._drawn
            kept = max(min(self._share - self._drawn, wanted), 0.0)
        self._share = self._drawn + kept
        return Reading(self.unpriced, costs, in_flight, kept, wanted, self._last_reserved, least, self._is_bounded)

    def hand_over(self, priced: Cost, unpriced: Unpriced) -> None:
        """Record that this much has reached the shared total."""
        left = max(self.unreported.known - priced.known, 0.0)
        self.unreported = Cost(left, self.unreported.complete or not priced.complete)
        self.unpriced -= unpriced
        self._share -= priced.known + unpriced.total
        spent = self._funds.spent + priced.known + unpriced.estimated
        withheld = self._funds.withheld + unpriced.withheld
        self._funds = Funds(self.limit, spent, withheld, costs=self._funds.costs)

    def sync(self, funds: Funds) -> None:
        """Take the shared totals, which include all that was handed over, and a new share."""
        self._funds, self._share = funds, funds.share
        self._pacer.set_judging(funds.judging)
        self._admit()

    @property
    def _drawn(self) -> float:
        """How much of its share is used."""
        return self.unreported.known + self.unpriced.total

    def _count_unpriced(self, estimated: float, margin: float) -> None:
        self.unpriced += Unpriced(estimated, 0.0 if self.limit is None else max(margin, 0.0))

    def _can_pay(self, usd: float) -> bool:
        return self.limit is None or self._is_closed or self.committed + usd <= self.limit * (1 + ROUNDING)

    def _worst(self, quote: Quote) -> float | None:
        return None if quote.worst is None else quote.worst + self._excess

    def _least(self, quote: Quote) -> float:
        """What must be left for a call to go out alone. While nothing is known of costs, anything will do."""
        if (worst := self._worst(quote)) is not None:
            return worst
        known = self.costs.dearest or (quote.usual if self._has_lost_a_call else 0.0)
        longer = quote.beyond(self._longest_prompt) if self._longest_prompt else 0.0
        return max(known, longer, 2 * ROUNDING * (self.limit or 0.0) if quote.long else 0.0)

    def _to_reserve(self, quote: Quote, others: int) -> float:
        """What to reserve for a call beside `others` in flight. A few cheap replies say little of the next hundred."""
        least = self._least(quote)
        if quote.worst is not None:
            return least
        generous = max(quote.long, least)
        margin = min(max(others + 1, MIN_MARGIN), MAX_MARGIN)
        return min(least * margin, generous) if others < 2 * self._answered else generous

    def _admit(self) -> None:
        """Let the waiting calls out in turn, as far as the share goes."""
        while self._waiting:
            reservation, turn = self._waiting[0]
            if not turn.done():
                if refusal := self._refusal(reservation.quote):
                    turn.set_exception(refusal)
                elif self._take(reservation):
                    turn.set_result(None)
                else:
                    return
            self._waiting.popleft()

    def _take(self, reservation: Reservation) -> bool:
        quote = reservation.quote
        usd = self._to_reserve(quote, len(self._in_flight))
        needed = self._reserved + usd if self._in_flight else self._least(quote)
        if needed and self.limit is not None and self._drawn + needed > self._share + self.limit * ROUNDING:
            return False
        reservation.usd = self._last_reserved = usd
        self._reserved += usd
        self._in_flight.add(reservation)
        return True

    def _refusal(self, quote: Quote) -> HaltError | None:
        if self._is_closed:
            return HaltError("The work has stopped.")
        if self.limit is None or not (least := self._least(quote)) or self._can_pay(least):
            return None
        left, withheld = self.limit - self.committed, self.committed - self.spent
        state = "mostly held back" if withheld > self.spent else "spent" if self.committed else "too small"
        said = [f"{BUDGET_STOP}{self.limit:g} is {state}."]
        if left > self.limit / 1000:
            said.append(f"The next call may cost ${least:.3g}, and ${left:.3g} is left.")
            said += ["A lower token limit lets a call reserve less."] * (quote.worst is not None)
        if withheld > self.limit / 1000:
            said.append(f"Calls that gave no cost may have taken ${withheld:.3g} more than their estimate.")
        return BudgetError(" ".join(said))

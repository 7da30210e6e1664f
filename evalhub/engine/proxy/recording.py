"""Answers an outside agent's model calls with the run's model, records them, and holds them to the rollout's limits."""

import asyncio
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any

from evalhub.engine.core.bodies import CallDetails, ModelCallBody
from evalhub.engine.core.errors import ContextOverflowError
from evalhub.engine.core.events import Event, Kind, is_model_call
from evalhub.engine.providers.failures import RejectedError
from evalhub.engine.providers.provider import Reply
from evalhub.engine.proxy.call import Call, RefusedCallError
from evalhub.engine.proxy.clock import BusyClock, Periods
from evalhub.engine.proxy.conversation import Asked, Conversation
from evalhub.engine.proxy.threads import INTERRUPTED
from evalhub.engine.rollouts.agent import Agent
from evalhub.engine.rollouts.episode import Episode
from evalhub.engine.rollouts.recorder import OVERFLOW
from evalhub.engine.rollouts.resume import stored_reply

DEFAULT_MAX_STEPS = 1000
SAMPLE_STRIDE = 262_144
"""A request that a rollout repeats is another sample, with a number that no other rollout or attempt has."""
SECONDS_TO_STOP = 5.0
"""How long an agent may go on after a limit has refused its call, to hand in what it has."""
NO_CALLS = (
    "In some rollouts the agent made no call through the proxy, so any that it made elsewhere are not counted. "
    "A command must use OPENAI_BASE_URL or ANTHROPIC_BASE_URL, and a function task.base_url and task.api_key."
)
_OF_ITS_PLACE = ("input_base", "input_parts", "tools", "tools_from", "overlap")
_REFUSALS = {
    "step_limit": "This rollout has made all the model calls that it may (--max-steps).",
    "token_limit": "This rollout has used all the tokens that it may (--rollout-tokens).",
}
_OVER = "This rollout is over."


class Recording:
    def __init__(self, episode: Episode, agent: Agent, past: Sequence[Event]) -> None:
        """Calls get the model, the settings and the sample of `agent`.

        `past` has the events of an interrupted start, whose replies answer the same requests.
        """
        self.conversation, self.model_name = Conversation(episode), agent.client.spec.label
        self.failure: Exception | None = None
        """What a call raised, which the agent may have caught."""
        self.deadline: asyncio.Timeout | None = None
        """The agent's time limit. Waits put it off, and a failure or another limit brings it forward."""
        self.clock = BusyClock()
        self.model_seconds = 0.0
        """The time in the model, without waits, and with calls that ran together counted once."""
        self._episode, self._agent = episode, agent
        self._past: dict[str, deque[Event[ModelCallBody]]] = defaultdict(deque)
        for event in filter(is_model_call, past):
            self._past[event.body.get("request", "")].append(event)
        self._seen = Counter[str]()
        self._in_flight: set[asyncio.Task[Reply]] = set()
        self._periods, self._waited_until = Periods(), 0.0

    def open(self, max_steps: int, is_out_of_tokens: Callable[[], bool] | None) -> None:
        """Start to take calls, for a rollout or for one step of a task."""
        self.calls, self.limit_reached, self._is_open = 0, "", True
        self.has_overflowed = False
        """The last call was too long for the model."""
        self._rejection: RejectedError | None = None
        """On a task, the provider's refusal of the last request. It ends the rollout only if no call succeeds after it,
        since a model with a shell could send a bad request to turn its 0 into an error."""
        self.refusals: list[str] = []
        """Why requests were refused before they became calls."""
        self._max_steps, self._is_out_of_tokens = max_steps, is_out_of_tokens
        # What a call will use is not known before it ends, so under a token limit calls go one at a time.
        self._one_at_a_time = asyncio.Lock() if is_out_of_tokens else nullcontext()

    async def answer(self, call: Call) -> Reply:
        """Answer a call. It is carried through and recorded even if whoever asked stops waiting."""
        self.clock.start()
        self._in_flight.add(task := asyncio.create_task(self._answer(call)))
        task.add_done_callback(self._landed)
        try:
            return await asyncio.shield(task)
        except RefusedCallError:
            await self.drain()  # the agent is given its other replies before its time to stop begins
            if self.limit_reached:
                self._stop_within(SECONDS_TO_STOP)
            raise

    def fail(self, error: Exception) -> None:
        """Stop the agent, and end its rollout with this error."""
        self.failure = self.failure or error
        self._stop_within(0)

    async def drain(self) -> None:
        """Wait for the calls in flight, which are paid for whether or not the agent is still there."""
        while self._in_flight:
            await asyncio.wait(self._in_flight)

    async def finish(self) -> None:
        """Take no more calls, and wait for those in flight."""
        self._is_open = False
        await self.drain()
        self.failure = self.failure or self._rejection

    def record_warnings(self) -> None:
        said = [f"The proxy refused a request of the agent's: {reason}" for reason in self.refusals]
        for text in said or [NO_CALLS] * (not self.calls and not self.limit_reached and not self.failure):
            self._episode.add(Kind.SPAN, "system", {"text": text}, name="warning")
            self._episode.recorder.warn(text)

    def close(self) -> None:
        """Cancel the calls in flight, and record the stored replies that were not asked for again, for their cost."""
        self._is_open = False
        for task in self._in_flight:
            task.cancel()
        for event in (event for events in self._past.values() for event in events):
            kept: Any = {name: value for name, value in event.body.items() if name not in _OF_ITS_PLACE}
            meter = {"usage": event.usage, "cost": event.cost, "started_at": event.started_at, "name": event.name}
            body = kept | {"input": [], "thread": INTERRUPTED.thread}
            self._episode.add(Kind.MODEL_CALL, INTERRUPTED.actor, body, **meter)
        self._past.clear()

    def _landed(self, task: asyncio.Task[Reply]) -> None:
        self._in_flight.remove(task)
        self.clock.stop()
        error = None if task.cancelled() else task.exception()
        is_the_agents = isinstance(error, RefusedCallError | ContextOverflowError)
        is_the_agents |= isinstance(error, RejectedError) and self._episode.environment.uses_sandbox
        if isinstance(error, Exception) and not is_the_agents:
            self.fail(error)

    def _stop_within(self, seconds: float) -> None:
        self._move_deadline(lambda when: min(when, asyncio.get_running_loop().time() + seconds))

    def _move_deadline(self, moved: Callable[[float], float]) -> None:
        if self.deadline and (when := self.deadline.when()) is not None:
            with suppress(RuntimeError):  # it is over
                self.deadline.reschedule(moved(when))

    async def _answer(self, call: Call) -> Reply:
        async with self._one_at_a_time:
            if self.failure or not self._is_open or self.limit_reached:
                raise RefusedCallError(_REFUSALS.get(self.limit_reached, _OVER))
            asked = self.conversation.ask(call)
            if self.calls >= self._max_steps:
                self.limit_reached = "step_limit"
            elif self._is_out_of_tokens and self._is_out_of_tokens():
                self.limit_reached = "token_limit"
            if self.limit_reached:
                raise RefusedCallError(_REFUSALS[self.limit_reached])
            self.calls += 1
            self._seen[asked.digest] += 1
            if stored := self._past.get(asked.digest):
                reply = self._replay(asked, stored.popleft())
            else:
                reply = await self._complete(call, asked)
        await self._episode.recorder.save()
        return reply

    def _replay(self, asked: Asked, event: Event[ModelCallBody]) -> Reply:
        reply, overlap = replace(stored_reply(event), notes=event.notes), event.body.get("overlap", 0.0)
        self.model_seconds += (reply.latency or 0.0) - overlap
        details: CallDetails = {"overlap": overlap} if overlap else {}
        self.conversation.answered(asked, reply, details, name=event.name, duration=reply.latency)
        return reply

    async def _complete(self, call: Call, asked: Asked) -> Reply:
        request = call.request(self._agent.params, asked.messages)
        again = self._seen[asked.digest] - 1 if call.params.seed is None else 0
        request.sample, request.repeat = self._agent.sample + SAMPLE_STRIDE * again, self._agent.repeat
        began = time.monotonic()
        try:
            reply = await self._agent.client.complete(request)
        except ContextOverflowError as error:
            self.has_overflowed = True
            self._episode.add(Kind.ERROR, asked.step.label.actor, {"text": str(error)}, name=OVERFLOW, is_error=True)
            raise
        except RejectedError as error:
            if self._episode.environment.uses_sandbox:
                self._rejection = error
                self._episode.add(Kind.ERROR, asked.step.label.actor, {"text": str(error)}, is_error=True)
            raise
        self.has_overflowed, self._rejection, seconds = False, None, reply.latency or 0.0
        reply.notes += call.notes
        self.model_seconds += seconds - (overlap := self._periods.add(seconds))
        waited = max(began + reply.waited - max(began, self._waited_until), 0.0)
        self._move_deadline(lambda when: when + waited)
        self._waited_until = max(self._waited_until, began + reply.waited)
        details: CallDetails = {"overlap": round(overlap, 6)} if overlap else {}
        timing = {"started_at": time.time() - seconds, "duration": reply.latency}
        self.conversation.answered(asked, reply, details, name=self.model_name, **timing)
        return reply

"""The agent loop: take in the news, call the model, run the tools that it asks for, and repeat until it is over."""

import asyncio
import time
from collections.abc import Awaitable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from itertools import takewhile
from typing import ClassVar, Protocol

from evalhub.engine.core.bodies import ModelCallBody
from evalhub.engine.core.errors import ContextOverflowError
from evalhub.engine.core.events import AGENT, SIMULATED_USER, Event, Kind, Transcript, as_ranges
from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.providers.provider import Reply, Request
from evalhub.engine.providers.spec import ModelSpec, Params
from evalhub.engine.rollouts import react
from evalhub.engine.rollouts.episode import Episode, call_error
from evalhub.engine.rollouts.recorder import OVERFLOW, Recorder
from evalhub.engine.worlds.environment import Environment, Helper, Setting
from evalhub.engine.worlds.options import WorldOptions

DEFAULT_OPTIONS = WorldOptions()
MALFORMED_SIBLING = "Not run, because another call in this turn was malformed. Send them all again."
CUT_OFF = "this call was cut off by the token limit, so it was not run"
CALLS_REPLAYED = "Its environment is an extension, and was brought back to its state by making the earlier calls again."
TOOL_GRACE_SECONDS = 5.0
"""How long a stopping worker waits for tools with effects, whose outcome would otherwise be unknown."""


class Model(Protocol):
    spec: ModelSpec

    async def complete(self, request: Request) -> Reply: ...


def helper_params(params: Params, is_same_model: bool) -> Params:
    """The sampling settings of a helper's calls. A run's own suit only its model, and its schema only its answers."""
    if is_same_model:
        return params.model_copy(update={"json_schema": None, "stop": None, "logprobs": False})
    return Params(max_tokens=None if params.thinking_budget else params.max_tokens)


async def _with_grace_period(calls: Awaitable[bool]) -> bool:
    """Await tool calls, and when cancelled give them a little longer to end and be recorded."""
    task = asyncio.ensure_future(calls)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        with suppress(Exception):
            await asyncio.wait_for(task, TOOL_GRACE_SECONDS)
        raise


@dataclass
class Agent:
    """Runs one conversation. A model's mistake ends it with a stop reason, and a provider's failure raises."""

    may_use_react: ClassVar[bool] = True
    client: Model
    params: Params
    environment: Environment
    recorder: Recorder
    sample: int = 1
    max_steps: int | None = None
    """The most model calls that it may make. By default, the environment's limit."""
    options: WorldOptions = DEFAULT_OPTIONS
    helper: Model | None = None
    """The model of sub-agents and of a simulated user. By default, the agent's own."""
    supplied: Sequence[Environment] = ()
    repeat: int = 0
    """How many earlier rows of the suite have this row's prompt."""
    actor: str = ""
    parent: int | None = None
    said: str = ""
    """The text of the agent's last reply that had no tool call."""
    _messages: list[Message] = field(default_factory=list)
    _seqs: list[int] = field(default_factory=list)

    async def run(self, messages: list[Message]) -> str:
        """Add `messages` to the conversation and carry it to its end. Returns why it stopped."""
        setting = Setting(self.recorder, self.options, f"{self.params.seed or 0} {self.sample}", self._start_helper)
        if not self.environment.has_effects and not type(self.environment).__module__.startswith("evalhub."):
            self.recorder.note_replay(CALLS_REPLAYED)
        async with AsyncExitStack() as stack:
            for environment in (self.environment, *self.supplied):
                await environment.open(setting)
                stack.push_async_callback(environment.aclose)
            episode = Episode(self.environment, self.recorder, self.actor, self.parent, supplied=self.supplied)
            episode.in_text = self.may_use_react and self.options.protocol == "react" and bool(episode.tools)
            self._keep(episode.tell(messages, is_first=not self._messages))
            while True:
                stop_reason = await self._loop(episode)
                answer = self.environment.answer or (self.said if episode.in_text else "")
                if answer and not self.actor and answer != Transcript(self.recorder.events).output:
                    episode.hand_in(answer)
                if not await self.environment.conclude(stop_reason):
                    return stop_reason
                kept = sum(1 for _ in takewhile(lambda message: message.role == "system", self._messages))
                self._messages, self._seqs, self.said = self._messages[:kept], self._seqs[:kept], ""

    async def _loop(self, episode: Episode) -> str:
        environment, steps = self.environment, 0
        while True:
            self._keep(await episode.news())
            last_step = self.max_steps or environment.max_steps
            if environment.ended or steps == last_step:
                return environment.ended or "step_limit"
            if self._is_out_of_tokens():
                return "token_limit"
            steps += 1
            request = Request(list(self._messages), self.params, [] if episode.in_text else episode.tools, self.sample)
            request.repeat = self.repeat
            request.may_continue = (episode.may_continue and steps < last_step) or self.actor.startswith(SIMULATED_USER)
            try:
                reply = await self.recorder.before_model_call() or await self.client.complete(request)
            except ContextOverflowError as error:
                episode.add(Kind.ERROR, AGENT, {"text": str(error)}, name=OVERFLOW, is_error=True)
                return "context_overflow"
            text, calls = reply.message.content, reply.message.tool_calls
            if calls and reply.stop_reason in ("length", "context_overflow"):
                calls[-1].fault = CUT_OFF  # its arguments may parse, and still lack some
            step = self._record(episode, reply)
            if reply.refusal:  # every later turn would carry what the filter stopped
                self.said = text
                return "refusal"
            if episode.in_text:
                calls = [call] if (call := react.call_in(text, f"step_{steps}")) else []
            if calls:
                self.said = ""
                running = self._run_tools(episode, calls, step)
                if await (_with_grace_period(running) if episode.has_effects else running):
                    return "tool_call"
            elif reply.stop_reason != "pause" and not environment.ended:
                self.said = react.answer_in(text) if episode.in_text else text
                if not await environment.hear(self.said) or environment.ended == "stop":
                    return reply.stop_reason

    def _is_out_of_tokens(self) -> bool:
        """Whether the known token counts have reached `rollout_tokens`. A simulated user is outside that limit."""
        if not (limit := self.options.rollout_tokens) or self.actor.startswith(SIMULATED_USER):
            return False
        own = (event for event in self.recorder.events if not event.actor.startswith(SIMULATED_USER))
        return sum(event.usage.total or 0 for event in own) >= limit

    def _start_helper(self, actor: str, environment: Environment, parent: int | None) -> Helper:
        params = helper_params(self.params, self.helper is None or self.helper.spec.is_same_model(self.client.spec))
        agent = Agent(self.helper or self.client, params, environment, self.recorder, self.sample, None, self.options)
        agent.repeat, agent.actor, agent.parent = self.repeat, actor, parent

        async def converse(messages: list[Message]) -> tuple[str, str]:
            stop_reason = await agent.run(messages)
            return agent.said, stop_reason

        return converse

    def _keep(self, events: list[Event]) -> None:
        for event in events:
            if message := event.message:
                self._messages.append(message)
                self._seqs.append(event.seq)

    def _record(self, episode: Episode, reply: Reply) -> Event:
        body: ModelCallBody = {
            "message": reply.message.to_dict(),
            "input": as_ranges(self._seqs),
            "stop_reason": reply.stop_reason,
            "sent": reply.sent,
        }
        for name in ("served_by", "logprobs", "notes", "waited", "retries", "cached", "replayed", "refusal", "tier"):
            if value := getattr(reply, name):
                body[name] = value
        event = episode.add(
            Kind.MODEL_CALL,
            AGENT,
            body,
            name=reply.replayed or self.client.spec.label,
            started_at=time.time() - (reply.latency or 0.0),
            duration=reply.latency,
            usage=reply.usage,
            cost=reply.cost,
            **episode.elapse(reply.latency),
        )
        self._messages.append(reply.message)
        self._seqs.append(event.seq)
        return event

    async def _run_tools(self, episode: Episode, calls: list[ToolCall], step: Event) -> bool:
        """Run one turn's tool calls, and return whether they are the final answer."""
        is_final = episode.is_final
        is_answer = any(is_final(call.name) for call in calls) and not any(map(call_error, calls))
        for call in calls:
            refusal = MALFORMED_SIBLING if is_final(call.name) and not is_answer else ""
            self._keep([await episode.call(call, step.seq, refusal, runs=not is_final(call.name))])
        return is_answer

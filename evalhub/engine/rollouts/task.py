"""A rollout as an outside agent sees it."""

import asyncio
import time
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from evalhub.engine.core.events import AGENT, Kind, Transcript, is_model_call
from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Message, Part, ToolCall
from evalhub.engine.core.text import dumps
from evalhub.engine.rollouts.episode import Episode

if TYPE_CHECKING:
    from evalhub.engine.proxy.recording import Recording

OVER = "The scenario is over."


def _as_chat(message: Message) -> dict[str, Any]:
    """A message as Chat Completions takes it, so that an agent can pass it on with its images."""
    if not message.images:
        return dict(message.to_dict())
    content = [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image_url", "image_url": {"url": part.data_url}}
        for part in message.parts
    ]
    return {**replace(message, parts=[]).to_dict(), "content": content}


def _parts_of(content: str | list[dict[str, Any]]) -> list[Part]:
    if isinstance(content, str):
        return [content]
    return [part["text"] if "text" in part else Image(part["image_url"]["url"]) for part in content]


class AgentTask(ABC):
    """What an agent function is given. It has no target, and nothing of the oracle. Its calls run one at a time."""

    def __init__(self, messages: list[dict[str, Any]], tools: list[dict[str, Any]]) -> None:
        self.messages = messages
        """The conversation, in the shape of Chat Completions. The agent's answers and what follows each are added."""
        self.tools = tools
        """The name, description and parameters of each tool."""
        self.stop_reason = ""
        self.base_url = self.api_key = ""
        """With a model, the address and the key with which OpenAI's or Anthropic's SDK reaches it, in this rollout."""
        self._loop, self._turn = asyncio.get_running_loop(), asyncio.Lock()

    @property
    def prompt(self) -> str:
        """All that the agent has been told since its last answer, without the system prompt."""
        return "".join(part for part in self.parts if isinstance(part, str))

    @property
    def images(self) -> list[Image]:
        """The images of the prompt, in order. Each has its `data`, `media_type` and `data_url`."""
        return [part for part in self.parts if isinstance(part, Image)]

    @property
    def parts(self) -> list[Part]:
        """The prompt's texts and images, in order."""
        last = max((n for n, message in enumerate(self.messages) if message["role"] != "user"), default=-1)
        return [part for each in self.messages[last + 1 :] for part in ("\n\n", *_parts_of(each["content"]))][1:]

    @property
    def instructions(self) -> str:
        return "\n\n".join(message["content"] for message in self.messages if message["role"] == "system")

    @property
    def is_over(self) -> bool:
        return bool(self.stop_reason)

    def call(self, tool: str, /, **arguments: Any) -> str:
        """Use a tool, from a plain function. The result is followed by any notifications, and an error is text too."""
        try:
            is_on_loop = asyncio.get_running_loop() is self._loop
        except RuntimeError:
            is_on_loop = False
        if is_on_loop:
            raise RuntimeError("In an async function, use: await task.acall(...)")
        if self.is_over:
            return OVER
        return asyncio.run_coroutine_threadsafe(self._use(tool, arguments), self._loop).result()[0]

    async def acall(self, tool: str, /, **arguments: Any) -> str:
        return (await self.use(tool, arguments))[0]

    async def use(self, tool: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        """Use a tool, from any event loop. Returns the text, and whether the call failed."""
        if self.is_over:
            return OVER, True
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._use(tool, arguments), self._loop))

    @abstractmethod
    async def _use(self, tool: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        """Do what `use` does, on the task's own loop."""


class Task(AgentTask):
    """A task in the worker's process, whose tool calls and answers are recorded in an episode."""

    def __init__(
        self, episode: Episode, told: list[Message], max_calls: int, recording: "Recording | None" = None
    ) -> None:
        tools = [{"name": t.name, "description": t.description, "parameters": t.parameters} for t in episode.tools]
        super().__init__(list(map(_as_chat, told)), tools)
        self.failure: Exception | None = None
        """An error of EvalHub's own, which the agent may have caught."""
        self.recording = recording
        self._episode, self._left, self._calls, self._last_answer = episode, max_calls, 0, ""
        self._model_seconds, self._is_settled = recording.model_seconds if recording else 0.0, False
        self.start_clock()

    @property
    def has_acted(self) -> bool:
        """Whether the agent has called a tool or its model."""
        return bool(self._calls or (self.recording and self.recording.calls))

    def start_clock(self, seconds_ago: float = 0) -> None:
        """Count the agent's own time from now, or from a little earlier."""
        self._since = self._own_time() - seconds_ago

    def settle(self, answer: str | None = None) -> None:
        """End the record of an agent that has stopped, with an answer that it had no time to hand in.

        A model's reply is never the answer. Where one came last, the agent's own last answer is recorded again.
        """
        if self._is_settled:
            return
        self._is_settled, transcript = True, Transcript(self._episode.recorder.events)
        if self.recording:
            self.recording.conversation.end_turn(answer or self._last_answer)
            self.recording.record_warnings()
            if answer is None and (said := transcript.last_said) and is_model_call(said):
                answer = self._episode.environment.answer or self._last_answer
        if answer is not None:
            self._record_own_work()
            self._episode.hand_in(answer)

    async def answer(self, text: str) -> str:
        """Hand in an answer, from any event loop. Returns what the agent is told next."""
        if self.is_over:
            return OVER
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._answer(text), self._loop))

    async def _use(self, tool: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        async with self._turn:
            if self.is_over:
                return OVER, True
            self._record_own_work()
            self._calls += 1
            is_final = self._episode.is_final(tool)
            asked = self.recording.conversation.claim(tool, arguments) if self.recording else None
            call_id, step = asked or (f"call_{self._calls}", None)
            if is_final and self.recording:  # graders take a call for the answer only if nothing follows it
                self.start_clock()
                await self.recording.finish()
                self.settle()
                self.recording.close()
            try:
                event = await self._episode.call(ToolCall(call_id, tool, dumps(arguments)), step, runs=not is_final)
            except Exception as error:
                self.failure, self.stop_reason = error, "error"
                raise
            self.stop_reason = "tool_call" if is_final else ""
            return "\n\n".join(filter(None, [event.body["result"], await self._news()])), event.is_error

    async def _answer(self, text: str) -> str:
        async with self._turn:
            if self.is_over:
                return OVER
            if self.recording:
                self.recording.conversation.end_turn(text)
            self._record_own_work()
            self._episode.hand_in(text)
            self._last_answer = text
            self.messages.append(_as_chat(Message("assistant", text)))
            environment = self._episode.environment
            try:
                if not environment.ended and not await environment.hear(text):
                    self.stop_reason = "stop"
            except Exception as error:
                self.failure, self.stop_reason = error, "error"
                raise
            told = await self._news()
            self.messages.append(_as_chat(Message("user", told)))
            return told

    def _own_time(self) -> float:
        """A clock that stands still while a call is at the proxy."""
        return time.monotonic() - (self.recording.clock.seconds if self.recording else 0.0)

    def _record_own_work(self) -> None:
        seconds, in_model = max(self._own_time() - self._since, 0.0), 0.0
        if self.recording:
            in_model = self.recording.model_seconds - self._model_seconds
            self._model_seconds += in_model
        timing = {"started_at": time.time() - seconds, "duration": seconds} | self._episode.elapse(seconds + in_model)
        self._episode.add(Kind.SPAN, AGENT, {"text": ""}, name="the agent's own work", **timing)

    async def _news(self) -> str:
        events = await self._episode.news()
        self._left -= 1
        self.stop_reason = self.stop_reason or self._episode.environment.ended or ("" if self._left else "step_limit")
        self.start_clock()
        lead_in = "The user says: " * self._episode.environment.quotes_user
        told = [lead_in * (event.actor == "user") + event.text for event in events]
        return "\n\n".join([*told, *[OVER] * self.is_over])

"""Records an agent's interaction with its environment as events, for the built-in loop and for outside agents."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evalhub.engine.core.bodies import Body, ToolCallBody
from evalhub.engine.core.errors import ToolError
from evalhub.engine.core.events import AGENT, Event, Kind, is_tool_call
from evalhub.engine.core.messages import Message, Tool, ToolCall
from evalhub.engine.core.text import clean, clean_text, shorten
from evalhub.engine.rollouts import react
from evalhub.engine.rollouts.recorder import OUTSIDE, STATE, Recorder
from evalhub.engine.worlds.environment import Environment, Outcome, no_such_tool


@dataclass
class Episode:
    environment: Environment
    recorder: Recorder
    actor: str = ""
    """For a sub-agent or a simulated user, the actor of all its events."""
    parent: int | None = None
    in_text: bool = False
    """Whether tools are called in the ReAct protocol."""
    supplied: Sequence[Environment] = ()
    """The user's own tools, which replace any of the environment's with the same name."""

    @cached_property
    def _suppliers(self) -> dict[str, Environment]:
        return {tool.name: each for each in self.supplied for tool in each.tools}

    @property
    def tools(self) -> list[Tool]:
        if not self.supplied:
            return self.environment.tools
        return list({tool.name: tool for each in (self.environment, *self.supplied) for tool in each.tools}.values())

    def is_final(self, name: str) -> bool:
        return name not in self._suppliers and self.environment.is_final(name)

    @cached_property
    def may_continue(self) -> bool:
        """Whether a reply can lead to another turn: a tool can be run, or the environment answers plain replies."""
        answers = type(self.environment).hear is not Environment.hear
        return answers or not all(self.is_final(tool.name) for tool in self.tools)

    @cached_property
    def has_effects(self) -> bool:
        return any(each.has_effects for each in (self.environment, *self.supplied))

    def add(self, kind: Kind, actor: str, body: Body, **fields: Any) -> Event:
        fields.setdefault("parent", self.parent)
        fields.setdefault("sim_time", self.environment.now())
        return self.recorder.add(kind, self.actor or actor, body, **fields)

    def tell(self, messages: list[Message], is_first: bool) -> list[Event]:
        """Record messages to the agent. The first ones get the environment's and the protocol's instructions."""
        told = self.environment.instructions if is_first else ""
        if is_first and self.in_text:
            told = f"{told}\n\n{react.instructions(self.tools)}".lstrip()
        if told and messages and messages[0].role == "system":
            told, messages = f"{messages[0].content}\n\n{told}", messages[1:]
        messages = [Message("system", told), *messages] if told else messages
        return [self.add(Kind.MESSAGE, message.role, {"message": message.to_dict()}) for message in messages]

    async def news(self) -> list[Event]:
        events = []
        for text, is_from_user, at, details in await self.environment.news():
            text, details, timing = clean_text(text), details or {}, {} if at is None else {"sim_time": at}
            if is_from_user:
                message = Message("user", text).to_dict()
                events.append(self.add(Kind.MESSAGE, "user", {"message": message, **details}, **timing))
            else:
                events.append(self.add(Kind.NOTIFICATION, "world", {"text": text, **details}, **timing))
        return events

    def elapse(self, latency: float | None) -> dict[str, Any]:
        """Advance the simulated clock by a model call's latency, and return the event's fields for that time."""
        began = self.environment.now()
        self.environment.elapse(latency)
        return self._since(began)

    def _since(self, began: float | None) -> dict[str, Any]:
        now = self.environment.now()
        return {} if began is None or now is None else {"sim_time": began, "sim_duration": round(now - began, 6)}

    async def call(self, call: ToolCall, step: int | None, refusal: str = "", runs: bool = True) -> Event[ToolCallBody]:
        """Run a tool call and record it. A failure becomes the call's result."""
        refusal = call_error(call) or refusal or ("Not run: it is all over." if self.environment.ended else "")
        supplier = self._suppliers.get(call.name, self.environment)
        is_run = runs and not refusal
        if is_run and (stored := await self.recorder.before_tool_call(call.name, supplier.has_effects)):
            return stored
        started_at, began = time.time(), time.monotonic()
        on_clock, count = self.environment.now(), len(self.recorder.events)
        body: ToolCallBody = {"id": call.id, "arguments": call.arguments, "result": None}
        failed, seconds = False, None
        try:
            if refusal:
                raise ToolError(refusal)
            if runs:
                if self.supplied and all(tool.name != call.name for tool in self.tools):
                    raise no_such_tool(call.name, self.tools)
                outcome = await supplier.call(call.name, call.parse_arguments())
                text, details, seconds = outcome if isinstance(outcome, Outcome) else (outcome, {}, None)
                body |= clean(details) | {"result": clean_text(text)}
        except ToolError as error:
            body["result"], failed = clean_text(f"Error: {error}"), True
        seconds = time.monotonic() - began if seconds is None else seconds
        if is_run and supplier.has_effects:
            body["effects"] = STATE if supplier.has_state() else OUTSIDE
        if self.in_text:
            body["in_text"] = True
        # A sub-agent's calls have durations of their own, which leave out their waits.
        is_timed = body["result"] is not None and all(e.kind != Kind.MODEL_CALL for e in self.recorder.events[count:])
        event = self.add(
            Kind.TOOL_CALL,
            "tools",
            body,
            name=call.name or "malformed action",
            parent=step or self.parent,
            started_at=started_at,
            duration=seconds if is_timed else None,
            is_error=failed,
            **self._since(on_clock),
        )
        assert is_tool_call(event)
        return event

    def hand_in(self, answer: str) -> None:
        """Record an answer that is not the text of a model's reply."""
        self.add(Kind.MESSAGE, AGENT, {"message": Message("assistant", clean_text(answer)).to_dict()}, name="answer")


def call_error(call: ToolCall) -> str:
    """What to tell the model about a malformed call, or "" if the call is well formed."""
    if not call.name and not call.fault:
        return f"That is not an action. Write one JSON object: {react.FORM}"
    try:
        call.parse_arguments()
    except ValueError as error:
        return f"{error}. You sent: {shorten(call.arguments, 500) or 'nothing'}"
    return ""

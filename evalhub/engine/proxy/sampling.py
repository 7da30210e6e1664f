"""Calls the run's model with an agent's own sampling settings, less those that the model turns out to refuse."""

import re
from dataclasses import replace

from evalhub.engine.core.messages import Message
from evalhub.engine.providers.failures import LimitTooHighError, RejectedError
from evalhub.engine.providers.provider import Reply, Request
from evalhub.engine.providers.spec import Params
from evalhub.engine.rollouts.agent import Model

_COMPLAINTS = {
    "top_p": re.compile(r"top[_ ]?p\b", re.IGNORECASE),
    "temperature": re.compile("temperature", re.IGNORECASE),
    "max_tokens": re.compile(r"max_?(completion_|output_?|new_)?tokens", re.IGNORECASE),
    "seed": re.compile(r"\bseed\b", re.IGNORECASE),
    "stop": re.compile(r"\bstop(_?sequences)?\b", re.IGNORECASE),
}


class AdaptingModel:
    """An agent's settings were chosen for the model that it names. What this one refuses is remembered for the run."""

    def __init__(self, model: Model, params: Params) -> None:
        self.spec, self.params, self._model = model.spec, params, model
        self._refused: set[str] = set()
        self._ceiling: int | None = None

    async def complete(self, request: Request) -> Reply:
        while True:
            params, notes = self._adapted(request.params)
            try:
                reply = await self._model.complete(replace(request, params=params))
            except RejectedError as error:
                self._learn(error, params)
                if self._adapted(request.params)[0] == params:
                    raise
            else:
                reply.notes += notes
                return _cut_at_stop(reply, request.params.stop or [])

    def _is_the_agents(self, name: str, params: Params) -> bool:
        return getattr(params, name) is not None and getattr(self.params, name) is None

    def _adapted(self, params: Params) -> tuple[Params, list[str]]:
        label, left_out = self.spec.label, sorted(name for name in self._refused if self._is_the_agents(name, params))
        changes: dict[str, int | None] = dict.fromkeys(left_out)
        notes = [f"{label} refused the agent's {name}, so none was sent." for name in left_out]
        ceiling = self._ceiling if self._is_the_agents("max_tokens", params) and "max_tokens" not in changes else None
        if ceiling and ceiling < (params.max_tokens or 0):
            changes["max_tokens"] = ceiling
            notes.append(f"{label} refused the agent's token limit, so {ceiling:,} was sent.")
        return params.model_copy(update=changes) if changes else params, notes

    def _learn(self, error: RejectedError, sent: Params) -> None:
        if isinstance(error, LimitTooHighError) and error.ceiling < (sent.max_tokens or 0):
            self._ceiling = error.ceiling
            return
        named = (name for name, words in _COMPLAINTS.items() if words.search(str(error)))
        if name := next((name for name in named if self._is_the_agents(name, sent)), None):
            self._refused.add(name)


def _cut_at_stop(reply: Reply, stops: list[str]) -> Reply:
    """The reply up to its first stop sequence, for a model that takes none. Agents that ask for one parse by it."""
    text = reply.message.content
    if found := [(at, stop) for stop in stops if (at := text.find(stop)) >= 0]:
        at, reply.stop_text = min(found)
        reply.message, reply.stop_reason = Message("assistant", text[:at], reasoning=reply.message.reasoning), "stop"
    return reply

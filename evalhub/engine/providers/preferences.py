"""Settings that an outside agent chose for another model. One that a server refuses gives way, with a note."""

import re
from dataclasses import replace

from evalhub.engine.core.messages import Message
from evalhub.engine.providers.failures import LimitTooHighError, RejectedError
from evalhub.engine.providers.provider import Reply, Request

LOWEST_CEILING = 4096
"""Every model takes a token limit of this much."""
# In order: a complaint about two settings costs only the first.
_COMPLAINTS = {
    "top_p": re.compile("top_p"),
    "temperature": re.compile("temperature", re.IGNORECASE),
    "seed": re.compile(r"\bseed\b"),
    "stop": re.compile(r"\bstop(_?sequences)?\b", re.IGNORECASE),
    "thinking_budget": re.compile("thinking", re.IGNORECASE),
    "reasoning_effort": re.compile(
        r"effort|thinking|\breasoning\b|value: '(none|minimal|low|high|xhigh|max)'", re.IGNORECASE
    ),
}
_LIMIT = re.compile(r"max_?(completion_|output_?|new_)?tokens", re.IGNORECASE)
_LOWEST_LIMIT = re.compile(r"max_output_tokens.{0,80}>= (\d{1,3})\b")


class Preferences:
    """What one server has refused, for each combination of preferred settings."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._changes: dict[str, dict[str, int | None]] = {}

    def learn(self, rejection: RejectedError, request: Request) -> None:
        """Let one more of the request's preferred settings give way, if the rejection is about it."""
        if not request.preferred:
            return
        changes, complaint = self._changes.setdefault(_key(request), {}), str(rejection)
        untried = (name for name in _COMPLAINTS if name in request.preferred and name not in changes)
        refused = next((name for name in untried if _COMPLAINTS[name].search(complaint)), None)
        limit = "max_tokens" in request.preferred and (changes.get("max_tokens") or request.params.max_tokens)
        if limit and isinstance(rejection, LimitTooHighError):
            changes["max_tokens"] = min(rejection.ceiling, limit)
        elif limit and "max_tokens" not in changes and (lowest := _LOWEST_LIMIT.search(complaint)):
            changes["max_tokens"] = int(lowest[1])
        elif refused:
            changes[refused] = None
        elif limit and limit > LOWEST_CEILING and _LIMIT.search(complaint) and "budget" not in complaint:
            changes["max_tokens"] = max(limit // 2, LOWEST_CEILING)

    def applied(self, request: Request, limit: dict[str, int | None]) -> Request:
        """The request without what was refused, and with the token limit, if any, that its context has room for."""
        changes = self._changes.get(_key(request), {}) | limit if request.preferred else limit
        return replace(request, params=request.params.model_copy(update=changes)) if changes else request

    def amend(self, reply: Reply, request: Request) -> None:
        """Note what gave way, and end the reply at the agent's first stop text if the server did not."""
        for name, sent in self._changes.get(_key(request), {}).items():
            asked = getattr(request.params, name)
            reply.notes.append(f"{self._label} refused the agent's {name} of {asked}, so {sent or 'none'} was sent.")
        text = reply.message.content
        if "stop" in request.preferred and (found := [stop for stop in request.params.stop or () if stop in text]):
            reply.stop_reason, reply.stop_text = "stop", min(found, key=text.index)
            reply.message = Message("assistant", text.partition(reply.stop_text)[0], reasoning=reply.message.reasoning)
            reply.notes.append(f"{self._label} wrote past a stop text. Its reply was cut there, and paid for whole.")


def _key(request: Request) -> str:
    return repr([(name, getattr(request.params, name)) for name in request.preferred])

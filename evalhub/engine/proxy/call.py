"""A model call that an outside agent made through the proxy, whatever its wire format."""

from dataclasses import dataclass, field

from evalhub.engine.core.errors import EvalHubError
from evalhub.engine.core.messages import Message, Tool
from evalhub.engine.providers.provider import Request, ToolUse
from evalhub.engine.providers.spec import Params

_SAMPLING = ("max_tokens", "temperature", "top_p", "seed", "stop")
_REASONING = ("reasoning_effort", "thinking_budget")


class RefusedCallError(EvalHubError):
    """A call is past a limit of its rollout. The agent is told why, with a status that SDKs do not retry."""


@dataclass(slots=True)
class Call:
    messages: list[Message] = field(default_factory=list)
    tools: list[Tool] = field(default_factory=list)
    params: Params = field(default_factory=Params)
    """The agent's own settings."""
    model: str = ""
    """The name that the agent asked for. The call goes to the run's model all the same."""
    notes: list[str] = field(default_factory=list)
    """Each thing that was removed from the call, as a sentence."""
    tool_use: ToolUse = field(default_factory=ToolUse)
    json_mode: bool = False
    top_logprobs: int = 0
    caches_system: bool = False
    """The agent marked its system prompt or its tools for the prompt cache."""
    caches_messages: bool = False

    def request(self, run: Params, messages: list[Message] | None = None) -> Request:
        """The request for the run's model, with `messages` in place of the call's own if they are given.

        The run's settings come before the agent's, except those that the agent needs in order to parse the reply.
        """
        own = self.params
        names = _SAMPLING if run.reasoning_effort or run.thinking_budget else _SAMPLING + _REASONING
        preferred = tuple(name for name in names if getattr(run, name) is None and getattr(own, name) is not None)
        chosen = {name: getattr(own, name) for name in preferred}
        if run.thinking_budget and "max_tokens" in chosen:  # the limit includes thinking
            chosen["max_tokens"] += run.thinking_budget
        chosen["stop"] = list(dict.fromkeys([*(own.stop or ()), *(run.stop or ())])) or None
        chosen["logprobs"] = own.logprobs or run.logprobs
        if own.json_schema is not None:
            chosen["json_schema"] = own.json_schema
        return Request(
            self.messages if messages is None else messages,
            run.model_copy(update=chosen),
            self.tools,
            top_logprobs=self.top_logprobs,
            may_continue=self.caches_messages or bool(self.tools),
            tool_use=self.tool_use,
            json_mode=self.json_mode,
            shares_system=self.caches_system,
            preferred=preferred,
        )

"""What a provider must do. It makes one attempt at one call; `ModelClient` does the rest."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.messages import Message, Tool, ToolCall
from evalhub.engine.core.registry import Registry
from evalhub.engine.core.usage import UNKNOWN_COST, Cost, Usage
from evalhub.engine.providers.spec import ModelSpec, Params

TopLogprobs = list[tuple[str, dict[str, float]]]
"""Each token of a reply, with the logprobs of the likeliest tokens at its place."""


class ToolUse(NamedTuple):
    """How the model may use a request's tools."""

    choice: Literal["auto", "none", "required"] = "auto"
    name: str = ""
    """The one tool that it is required to call."""
    parallel: bool = True
    strict: tuple[str, ...] = ()
    """The tools whose arguments are to be bound to their schemas."""


FREE_TOOL_USE = ToolUse()


@dataclass(slots=True)
class Request:
    messages: list[Message]
    params: Params
    tools: list[Tool] = field(default_factory=list)
    sample: int = 1
    """Which repeat this is. It moves the seed and is part of the cache key."""
    schema_optional: bool = False
    """The prompt also describes `params.json_schema`, so a server that refuses the schema can go without."""
    shared: int = 0
    """How many characters of the last message other calls begin with too, for a provider to cache."""
    choices: list[str] = field(default_factory=list)
    """For a provider that `weighs_choices`: write nothing, and give the chance that the reply begins with each word."""
    continuation: str = ""
    """For a provider that `scores_text`: write nothing, and give the logprobs of this text as the reply."""
    top_logprobs: int = 0
    """How many of the likeliest tokens to give at each place. A provider that cannot give them ignores it."""
    options: list[str] = field(default_factory=list)
    """For a provider that `scores_options`: write nothing, and score each text as following the one message's."""
    may_continue: bool = False
    """Another turn may follow, so it pays for a provider to cache the conversation."""
    repeat: int = 0
    """How many earlier rows of the suite have this row's prompt. It keeps their samples apart in the cache."""
    tool_use: ToolUse = FREE_TOOL_USE
    json_mode: bool = False
    """`params.json_schema` only asks for some JSON object, so a provider's JSON mode can stand in for it."""
    shares_system: bool = False
    """Other calls have the same tools and system prompt, so it pays for a provider to cache them."""
    preferred: tuple[str, ...] = ()
    """The `params` that an outside agent chose for another model. One that this model refuses gives way."""

    @property
    def scored_texts(self) -> list[str]:
        """The context, and then the whole text with each of the `options`. White space between goes to the option."""
        text = self.messages[0].content
        return [text.rstrip(), *(text + option for option in self.options)]


@dataclass(slots=True)
class Reply:
    message: Message
    stop_reason: str
    """stop, tool_call, length, refusal, context_overflow, pause, bad_schema, or the provider's own word."""
    usage: Usage = field(default_factory=Usage)
    sent: dict[str, Any] = field(default_factory=dict)
    """The settings as they went out, without the messages and tools."""
    served_by: str = ""
    """The exact model or revision that answered."""
    logprobs: list[tuple[str, float]] | None = None
    top_logprobs: TopLogprobs = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Each way in which the call differed from what was asked."""
    latency: float | None = None
    """Seconds. A provider that queues calls sets it itself, so that queueing is left out."""
    waited: float = 0.0
    retries: int = 0
    cost: Cost = UNKNOWN_COST
    cached: bool = False
    replayed: str = ""
    """For a reply that is taken from another rollout, the model that made it."""
    chances: list[float] = field(default_factory=list)
    """One for each of the request's `choices`."""
    likelihoods: list[tuple[float, int]] = field(default_factory=list)
    """For each of the request's `options`, the sum of its tokens' log-probabilities, and their number."""
    refusal: str = ""
    """The server's words, where a content filter stopped the call. They are not the model's, so they are not graded."""
    tier: str = ""
    """The service tier that answered, such as flex or priority."""
    is_unmetered: bool = False
    """It lacks token counts for a reason of its own, so a budget learns nothing from it about other calls."""
    stop_text: str = ""
    """The one of `params.stop` at which it ended, where the provider tells."""


class Provider(Protocol):
    in_process: ClassVar[bool] = False
    """It runs on the worker's own hardware, so its work goes to the `gpu` queue."""
    weighs_choices: ClassVar[bool] = False
    scores_text: ClassVar[bool] = False
    scores_options: ClassVar[bool] = False
    gives_logprobs: ClassVar[bool] = True
    sends_images: ClassVar[bool] = False
    """It gives the model the images in a message's `parts`. Any other provider is never handed one."""

    def __init__(self, spec: ModelSpec, timeout: float) -> None:
        """Must be cheap: a provider is also built just to call `check` and `check_ready`."""

    def check(self, params: Params, samples: int) -> list[str]:
        """Raise `InputError` for settings that cannot work. Return warnings about those that will be ignored."""
        return []

    def check_ready(self) -> None:
        """Raise `InputError` if this process lacks a key or a package."""

    def why_blind(self) -> str:
        """For a provider that `sends_images`: why this model is known not to see them, or "". It may block."""
        return ""

    async def open(self) -> None:
        """Import and connect, without blocking the event loop."""

    async def complete(self, request: Request) -> Reply:
        """Raise a `ProviderError` or a `HaltError` on failure."""

    async def aclose(self) -> None:
        """Release connections."""


providers: Registry[type[Provider]] = Registry("provider", "evalhub.providers")


def refuse_settings(spec: ModelSpec, params: Params, **way_out: str) -> None:
    """Refuse the named settings, which would change the experiment if they were dropped."""
    for name, advice in way_out.items():
        if getattr(params, name):
            raise InputError(f"{spec.label} takes no {name.replace('_', ' ')} setting. {advice}")


def arguments_or(call: ToolCall, fallback: Any) -> Any:
    """A call's parsed arguments, or what to send in their place if it is malformed."""
    try:
        return call.parse_arguments()
    except ValueError:
        return fallback

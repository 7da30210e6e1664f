"""Recognises errors about the token limit of a reply, which servers word much like a context overflow."""

import re
from typing import NamedTuple


def _patterns(*wordings: str) -> list[re.Pattern[str]]:
    """Each {name} in a wording stands for a number, which is captured under that name."""
    return [re.compile(re.sub(r"\{([a-z]+)\}", r"(?P<\1>\\d{1,12})", each), re.IGNORECASE) for each in wordings]


_CEILINGS = _patterns(
    r"cannot be greater than [a-z_= ]{0,60}{ceiling}",  # vLLM
    r"max_tokens`?: \d+ > {ceiling}",  # Anthropic
    r"maximum tokens you requested exceeds the model limit of {ceiling}",  # Bedrock
    r"supports at most {ceiling} completion tokens",  # OpenAI
    r"max_(?:completion_)?tokens\W* must be less than or equal to \W?{ceiling}",  # Groq
)
_WINDOW = r"maximum context length (?:is|of) {window} tokens"
_OVERRUNS = _patterns(
    _WINDOW
    + r".{0,40}requested {reply} output tokens(?: and your prompt contains (?P<bound>at least )?{prompt} input)?",
    _WINDOW
    + r".{0,40}requested [a-z ]{0,12}{total} tokens.{0,200}?\b{reply} (?:tokens )?(?:in|for) the (?:compl|output)",
    r"is too large: {reply}\. This model's " + _WINDOW + r"(?: and your request has {prompt} input)?",  # older vLLM
    r"exceed context limit: {prompt} \+ {reply} > {window}",  # Anthropic
    r"must be <= {window}\. Given: {prompt} `inputs` tokens and {reply} `max_new_tokens`",  # TGI
)


class Overrun(NamedTuple):
    """The prompt and the token limit together exceed the context window, though the prompt alone may fit."""

    room: int | None
    """The tokens left beside the prompt, where the server gave the prompt's exact length."""


def ceiling_in(message: str) -> int | None:
    """The highest token limit that the model takes, if the message refuses a higher one."""
    return next((int(found["ceiling"]) for pattern in _CEILINGS if (found := pattern.search(message))), None)


def overrun_in(message: str) -> Overrun | None:
    """The overrun that a message reports. None if it reports none, or shows that the prompt alone does not fit."""
    found = next((found for pattern in _OVERRUNS if (found := pattern.search(message))), None)
    if not found:
        return None
    groups = found.groupdict()
    sizes = {name: int(value) for name, value in groups.items() if value and name != "bound"}
    prompt = sizes["total"] - sizes["reply"] if "total" in sizes else sizes.get("prompt")
    if not sizes["reply"] or (prompt or 0) >= sizes["window"]:
        return None
    return Overrun(None if prompt is None or groups.get("bound") else sizes["window"] - prompt)

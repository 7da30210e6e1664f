"""Turns an HTTP API's error into the kind of failure that decides what happens next."""

import re
from collections.abc import Callable, Mapping

from evalhub.engine.core.errors import (
    ContextOverflowError,
    CutShortError,
    DeniedError,
    EvalHubError,
    HaltError,
    ProviderError,
    RateLimitError,
    TransientError,
)
from evalhub.engine.providers.error_bodies import ErrorBody, retry_after
from evalhub.engine.providers.provider import Reply

# Neither SDK has a class for these, and every server words them in its own way.
_OVERFLOW = re.compile(
    r"context[ _](length|size|window|limit)|maximum context|prompt is too long|input is too long|maximum model length|"
    r"input (token count|length).{0,30} exceeds the maximum|maximum prompt length",
    re.IGNORECASE,
)
_QUOTA = re.compile(
    r"insufficient_quota|exceeded your current quota|billing_error|billing_hard_limit|credit balance|"
    r"spend(ing)?[ _]limit|API usage limits",
    re.IGNORECASE,
)
_LASTING_GEMINI_QUOTA = re.compile(r"PerDay|\blimit: 0\b")
_BAD_KEY = re.compile(r"API key (not valid|expired)|Incorrect API key provided", re.IGNORECASE)
_NO_STREAMING = re.compile(
    r"\bstream(ing|_options)?\b\W{0,3}( ?\w+){0,2} (not (supported|implemented|allowed)|unsupported)|"
    r"not support \W?stream",
    re.IGNORECASE,
)
_NO_LOGPROBS = re.compile(
    r"(not (allowed|support|implemented|enabled)|unsupported).{0,40}logprobs|"
    r"logprobs.{0,20}(not (allowed|support|implemented|enabled)|unsupported)",
    re.IGNORECASE,
)
_POLICY_CODES = {
    "invalid_prompt",
    "content_policy_violation",
    "content_filter",
    "cyber_policy",
    "bio_policy",
    "misalignment_policy_violation",
    "moderation",
}
_POLICY_WORDS = re.compile(r"content (filtering|management) policy|ContentPolicyViolation", re.IGNORECASE)
_MODERATION = re.compile(
    r"moderation|content.policy|violates usage guidelines|(input|prompt|content|request|message)( \w+){0,2} flagged",
    re.IGNORECASE,
)
_MAY_BE_BILLED = (200, 408, 504, 524)
"""A reply that failed after it had begun, or a gateway that stopped waiting for the model."""
# An error in the middle of a stream comes with the stream's own status, 200, so its type must tell.
_STATUS_OF_TYPE = {
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "model_not_found": 404,
    "invalid_request_error": 400,
    "context_length_exceeded": 400,
    "exceed_context_size_error": 400,
    "insufficient_quota": 429,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
}


def _patterns(*wordings: str) -> list[re.Pattern[str]]:
    """Each {name} in a wording stands for a number, which is captured under that name."""
    return [re.compile(re.sub(r"\{([a-z]+)\}", r"(?P<\1>\\d{1,12})", each), re.IGNORECASE) for each in wordings]


# Servers word an error about a reply's token limit much like a context overflow.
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


class RejectedError(ProviderError):
    """The server understood the request and will not take it."""


class LimitTooHighError(RejectedError):
    """The token limit is above the model's `ceiling`, whatever the prompt."""

    def __init__(self, message: str, ceiling: int) -> None:
        super().__init__(message)
        self.ceiling = ceiling


class NoRoomError(RejectedError):
    """The token limit is more than the context window has left beside this prompt: `room`, if that is known."""

    def __init__(self, message: str, room: int | None) -> None:
        super().__init__(message)
        self.room = room


class BlockedError(ProviderError):
    """A content policy stopped the prompt or the reply. The adapter turns it into a reply that is graded."""

    def __init__(self, message: str, is_free: bool) -> None:
        super().__init__(message)
        self.is_free = is_free


class NoEchoError(HaltError):
    """The server answered without its prompt's log-probabilities. The reply is of no use, but is billed."""

    def __init__(self, message: str, reply: Reply) -> None:
        super().__init__(message)
        self.reply = reply


class MalformedCallError(ProviderError):
    """The server rejected the tool call that the model wrote. The adapter turns it into a reply with that call."""

    def __init__(self, message: str, written: str) -> None:
        super().__init__(message)
        self.written = written


def classify(
    label: str,
    http_status: int,
    error: ErrorBody,
    headers: Mapping[str, str],
    key_advice: str,
    quote: Callable[[str], str],
) -> EvalHubError:
    """The failure that an error body stands for, judged by its whole text. `quote` shortens that for the message."""
    named = next((_STATUS_OF_TYPE[code] for code in error.codes if code in _STATUS_OF_TYPE), None)
    known_status = http_status if http_status >= 300 else error.status or named
    status = error.usual_status or known_status or 500
    said = quote(error.message).rstrip(". ") or "no message"
    detail = f"({quote(', '.join([f'HTTP {known_status or http_status}', *error.codes]))}): {said}."
    text = " ".join([*error.codes, error.message])
    wait = retry_after(headers)
    wait = error.wait if wait is None else wait
    should_retry = headers.get("x-should-retry")

    if "tool_use_failed" in error.codes:
        return MalformedCallError(said, error.failed_generation)
    if _is_blocked(status, error):
        return BlockedError(f"{label} blocked it {detail}", is_free=400 <= http_status < 500)
    if status == 429 or (status == 402 and wait is not None):
        if _is_quota_spent(error, text, wait):
            return HaltError(f"{label} has no quota left {detail}")
        message = f"{label} is rate limited {detail}"
        return HaltError(message) if should_retry == "false" else RateLimitError(message, wait)
    if status == 402 or (status < 500 and _QUOTA.search(text)):
        return (DeniedError if status == 400 else HaltError)(f"{label} has no quota left {detail}")
    if _NO_STREAMING.search(error.message) or _NO_LOGPROBS.search(error.message):  # these come with any status
        return RejectedError(f"{label} rejected the request {detail}")
    if status in (401, 403) or "API_KEY_INVALID" in error.codes or _BAD_KEY.match(error.message):
        return (DeniedError if status == 403 else HaltError)(f"{label} refused the key {detail} {key_advice}")
    if status in (404, 405) or 300 <= status < 400:
        return HaltError(f"{label} was not found {detail} Check the model's name and the base URL.")
    may_be_about_size = known_status in (None, 400, 413, 422) or error.is_relayed
    if may_be_about_size and (too_long := _size_failure(label, text, detail)):
        return too_long
    if should_retry == "true" or (should_retry != "false" and (status >= 500 or status in (408, 409))):
        return (CutShortError if http_status in _MAY_BE_BILLED else TransientError)(f"{label} failed {detail}", wait)
    return RejectedError(f"{label} rejected the request {detail}")


def _is_blocked(status: int, error: ErrorBody) -> bool:
    if _POLICY_CODES.intersection(error.codes):
        return True
    words = {400: _POLICY_WORDS, 403: _MODERATION}.get(status)
    return bool(words and words.search(error.message))


def _is_quota_spent(error: ErrorBody, text: str, wait: float | None) -> bool:
    """Whether a 429 will outlast any wait. Some servers word a limit for the minute as a spent quota."""
    if "RESOURCE_EXHAUSTED" in error.codes:
        return bool(_LASTING_GEMINI_QUOTA.search(text))
    return "insufficient_quota" in error.codes or (wait is None and bool(_QUOTA.search(text)))


def _size_failure(label: str, text: str, detail: str) -> ProviderError | None:
    """The failure, if any, of a token limit that is too high, or of a prompt that does not fit even alone."""
    message = f"The token limit is too high for {label} {detail} Lower --max-tokens (--judge-max-tokens for a judge)."
    if ceiling := int(_first_match(_CEILINGS, text).get("ceiling", 0)):
        return LimitTooHighError(message, ceiling)
    if overrun := _first_match(_OVERRUNS, text):
        sizes = {name: int(value) for name, value in overrun.items() if value and name != "bound"}
        prompt = sizes["total"] - sizes["reply"] if "total" in sizes else sizes.get("prompt")
        if sizes["reply"] and (prompt or 0) < sizes["window"]:
            # "At least N" is only a bound on the prompt, so the room is not known.
            return NoRoomError(message, None if prompt is None or overrun.get("bound") else sizes["window"] - prompt)
    if _OVERFLOW.search(text):
        return ContextOverflowError(f"The conversation does not fit the context of {label} {detail}")
    return None


def _first_match(patterns: list[re.Pattern[str]], text: str) -> dict[str, str]:
    return next((found.groupdict() for pattern in patterns if (found := pattern.search(text))), {})

"""Telling that a model cannot see images: by its provider, its name, its server's refusal or its token counts."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from evalhub.engine.core.errors import HaltError, ProviderError
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.image_parts import images_in
from evalhub.engine.providers.image_tokens import image_tokens
from evalhub.engine.providers.provider import Provider, Reply, Request
from evalhub.engine.providers.spec import ModelSpec, Params

IF_IT_SEES = "If it does see them, give it the model option sees_images=true."
_TEXT_ONLY = re.compile(
    r"gpt-3\.?5|gpt-4(-0314|-0613|-32k|-\d{4}-preview|-turbo-preview|$)|gpt-oss|o1-(mini|preview)|o3-mini|"
    r"claude-(2|instant)|deepseek-(chat|reasoner|coder|r1|v[23])|(meta-)?llama-?(2|3|3\.[13])([-:]|$)|"
    r"mistral-7b|mixtral|codestral|qwen(2|2\.5|3)(-coder)?[-:]\d|qwq|gemma-?2([-:]|$)|smollm"
)
_MADE_TO_SEE = re.compile(r"vision|vl|llava|omni|multimodal")
_SUBJECT = r"(image|vision|multi-?modal)"
_REFUSAL = re.compile(
    rf"(not|n't|no|cannot|unable to)\b[^.]{{0,30}}\b(support|accept|handle|take)\w*\b[^.]{{0,30}}{_SUBJECT}|"
    rf"{_SUBJECT}[^.]{{0,40}}(not (\w+ )?(supported|enabled|allowed|available)|unsupported|only supported by)|"
    rf"not an? {_SUBJECT}|at most 0 image|required for image|text-only|only (supports?|accepts?) text|"
    r"(unknown|unsupported|invalid|unexpected) (\w+ ){0,3}?(variant|type|value)\W+(image|input_image)(_url)?\b[^/]|"
    r"content\W* (must|should) be a (valid )?string|unsupported (image|vision) input",
    re.IGNORECASE,
)
_OF_ONE_IMAGE = re.compile(r"\b(formats?|mime|media.type|size|dimensions?|pixels|decode|more than|multiple)\b", re.I)
FEWEST_TO_TELL = 32
"""Images of fewer tokens than this could hide in a chat template's."""
BYTES_PER_TOKEN = 4
TEMPLATE_TOKENS = 5
"""Chat templates add more than this to a prompt, and less to a reply."""
_WORD = re.compile(r"\w+|[^\w\s]+")
CONTROL_PARAMS = Params(max_tokens=16)


def why_blind(provider: Provider, spec: ModelSpec) -> str:
    """Sentences that say why a model is known not to see images, or "" if it may. It may block."""
    if not provider.sends_images:
        reason = "its provider does not declare that it sends them (sends_images)."
    elif spec.options.sees_images is False:
        reason = "its option sees_images says so."
    else:
        reason = provider.why_blind()
    return reason and f"{spec.label} cannot see images: {reason}"


def is_text_only(model: str) -> bool:
    """Whether a model's name is of a family that is known to take text alone."""
    name = model.lower().rpartition("/")[2]
    return bool(_TEXT_ONLY.match(name)) and not _MADE_TO_SEE.search(name)


def refuses_images(complaint: str) -> bool:
    """Whether a server's error says that the model takes no images, and not that one image is at fault."""
    return bool(_REFUSAL.search(complaint)) and not _OF_ONE_IMAGE.search(complaint)


class DropCheck:
    """Catches a server that answers without an error, and leaves the images out.

    A low token count is only a suspicion, since some servers make their counts up. So once, the prompt is sent again
    with a filler in place of its images. If that counts for far more, the images counted for nothing. Each character of
    the filler is a token, so it adds little to a count that is estimated from words or characters.
    """

    def __init__(self, spec: ModelSpec) -> None:
        self._label = spec.label
        self._is_trusted = not spec.base_url or spec.options.sees_images is True
        self._drops = ""
        self._asking = asyncio.Lock()

    async def verify(self, request: Request, reply: Reply, call: Callable[[Request], Awaitable[Reply]]) -> None:
        """Raise a `HaltError` if the server drops images. `call` makes a metered call."""
        if self._is_trusted:
            return
        least, counted = image_tokens(images_in(request.messages)).least, _prompt_tokens(reply.usage)
        text = sum(len(message.content.encode()) for message in request.messages) // BYTES_PER_TOKEN
        if least >= FEWEST_TO_TELL and text / 2 < counted < text + least and _may_be_counted(request, reply):
            async with self._asking:
                if not (self._is_trusted or self._drops):
                    await self._compare(request, reply, least, call)
        if self._drops:
            raise HaltError(self._drops)

    async def _compare(
        self, request: Request, reply: Reply, tokens: int, call: Callable[[Request], Awaitable[Reply]]
    ) -> None:
        messages = [replace(message, parts=[message.content or "a"]) for message in request.messages]
        messages[-1].content += " " + "a1" * (tokens // 2)
        try:
            control = await call(Request(messages, CONTROL_PARAMS, request.tools))
        except ProviderError:
            self._is_trusted = True
            return
        counted, without = _prompt_tokens(reply.usage), _prompt_tokens(control.usage)
        if without > counted + tokens // 2:
            self._drops = (
                f"The server of {self._label} seems to drop images, so its reply is not used: it counted {counted:,} "
                f"tokens for a prompt with them, and {without:,} with {tokens} characters in their place. {IF_IT_SEES}"
            )
        else:
            self._is_trusted = True
            reply.cost += control.cost
            reply.notes.append(f"One more call to {self._label} checked that images count among its prompt's tokens.")


def _may_be_counted(request: Request, reply: Reply) -> bool:
    """Whether a tokenizer could give a reply's counts: a token or more for each word, and at most one for each byte."""
    said, usage = reply.message, reply.usage
    words = sum(len(_WORD.findall(message.content)) for message in request.messages)
    written = len((said.content + said.reasoning).encode()) + (usage.reasoning or 0)
    is_too_many = not said.tool_calls and (usage.output or 0) > written + TEMPLATE_TOKENS
    return _prompt_tokens(usage) > words + TEMPLATE_TOKENS and not is_too_many


def _prompt_tokens(usage: Usage) -> int:
    return (usage.input or 0) + (usage.cache_read or 0) + (usage.cache_write or 0)

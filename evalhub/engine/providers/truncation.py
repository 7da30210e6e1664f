"""Recognises a prompt that the server cut to fit its context window and answered without an error, as Ollama does."""

import re

from evalhub.engine.core.errors import ContextOverflowError
from evalhub.engine.core.messages import Message
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.image_parts import images_in
from evalhub.engine.providers.image_tokens import image_tokens
from evalhub.engine.providers.provider import Reply

SMALLEST_WINDOW = 1024
KEPT_TOKENS = 3
"""Ollama keeps the whole window, or half of it and a few tokens more."""
MAX_CHARACTERS_PER_TOKEN = 6
"""More characters for a token than this show that the prompt was cut. English has four or five."""
_REPEATED = re.compile(r"(.)\1{2,}", re.DOTALL)


class CutPromptError(ContextOverflowError):
    """The server cut the prompt short. Its reply is not used, but is billed."""

    def __init__(self, message: str, reply: Reply) -> None:
        super().__init__(message)
        self.reply = reply


def tokens_kept(messages: list[Message], usage: Usage) -> int | None:
    """The prompt's token count, if it is the size of a context window and too low for the text that was sent."""
    tokens = (usage.input or 0) + (usage.cache_read or 0) + (usage.cache_write or 0)
    if tokens < SMALLEST_WINDOW or tokens - (1 << (tokens.bit_length() - 1)) > KEPT_TOKENS:
        return None
    # Indentation and ruled lines take few tokens.
    characters = sum(len(_REPEATED.sub(r"\1", message.content)) for message in messages)
    of_images = image_tokens(images_in(messages)).least
    return tokens if characters > (tokens - of_images) * MAX_CHARACTERS_PER_TOKEN else None

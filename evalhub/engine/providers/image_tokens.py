"""The tokens that an image may count for. That goes by its pixels and the model's family, and never by its bytes."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from evalhub.engine.core.images import Image
from evalhub.engine.providers.image_parts import size_of

FRUGAL_TOKENS = 64
"""What the most frugal models spend on an image of any size."""
USUAL_TOKENS = (256, 2500)
CLAUDE_TOKENS = 4800
FIXED_TOKENS = 6500
"""The most that a model which enlarges or tiles every image spends on a small one."""
MOST_TOKENS = 30_000
MINI_BASE, MINI_TILE, MINI_TILES = 2833, 5667, 8
"""gpt-4o-mini bills an image at the price of gpt-4o, by counting 33 times the tokens."""


class ImageTokens(NamedTuple):
    least: int = 0
    usual: int = 0
    most: int = 0


def image_tokens(images: Iterable[Image], model: str = "") -> ImageTokens:
    """The tokens of some images together."""
    return ImageTokens(*map(sum, zip(*(_tokens(*size_of(image), model.lower()) for image in images), strict=True)))


def _tokens(width: int, height: int, model: str) -> ImageTokens:
    def patches(side: int) -> int:
        return math.ceil(width / side) * math.ceil(height / side)

    least = min(patches(32), FRUGAL_TOKENS)
    if "claude" in model:
        return ImageTokens(least, min(patches(28), USUAL_TOKENS[1]), min(2 * patches(28) + 20, CLAUDE_TOKENS))
    if "gpt-4o-mini" in model:
        billed = MINI_BASE + MINI_TILE * min(patches(512), MINI_TILES)
        return ImageTokens(least, billed, billed)
    usual = min(max(patches(28), USUAL_TOKENS[0]), USUAL_TOKENS[1])
    return ImageTokens(least, usual, min(max(patches(16), FIXED_TOKENS), MOST_TOKENS))

"""The `words` and `grid` suites."""

import random
from collections.abc import Iterator
from typing import Any

WORDS = """apple bench birch blaze bloom brick cabin candy chalk charm cliff cloud coral crane crisp dance delta dream
eagle earth ember fable feast field flame flute forge frost ghost glove grain grape heart honey horse house ivory
jelly jewel knife lemon light llama lunar mango maple medal mouse music night ocean olive onion otter paint pearl
piano plant pride queen quilt radio raven river robin salad scarf sheep shell smile snake spice spoon stone storm
sugar table tiger torch train tulip uncle vapor voice wagon water whale wheat witch yacht zebra""".split()
WORD_GAMES, GRID_GAMES = 50, 20


def words(seed: int) -> Iterator[dict[str, Any]]:
    for number, secret in enumerate(random.Random(f"words {seed}").sample(WORDS, WORD_GAMES), 1):
        yield {
            "id": f"word-{number}",
            "input": "Find the secret English word.",
            "world": {"kind": "words", "secret": secret},
        }


def grid(seed: int) -> Iterator[dict[str, Any]]:
    for number in range(1, GRID_GAMES + 1):
        yield {
            "id": f"grid-{number}",
            "input": "Win the game.",
            "world": {"kind": "grid", "seed": seed * 1000 + number},
        }

from collections import Counter
from typing import Annotated, Any

from pydantic import Field

from evalhub.engine.core.errors import ToolError
from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.worlds.environment import Environment, Outcome, no_such_tool
from evalhub.engine.worlds.functions import Function


class WordsSpec(Options):
    kind: str = "words"
    secret: str = Field(pattern=r"^[A-Za-z]{2,20}$")
    guesses: int = Field(6, ge=1, le=1000)
    baselines: list[Annotated[int, Field(ge=1)]] = Field([4], min_length=1, max_length=1)


def marks(secret: str, word: str) -> list[str]:
    """The mark of each letter of a guess. One is "elsewhere" only as often as the secret has it to spare."""
    spare = Counter(wanted for wanted, letter in zip(secret, word, strict=True) if wanted != letter)
    found = []
    for wanted, letter in zip(secret, word, strict=True):
        found.append("right" if wanted == letter else "elsewhere" if spare[letter] > 0 else "absent")
        spare[letter] -= wanted != letter
    return found


def _guess(word: str) -> None:
    """Guess the word. Each letter comes back as right, elsewhere in the word, or absent."""


GUESS = Function(_guess)


class Words(Environment):
    grader = "efficiency"

    def __init__(self, scenario: Scenario) -> None:
        spec = WordsSpec.parse(scenario.world)
        self._secret, self._left = spec.secret.lower(), spec.guesses
        self.tools, self.max_steps = [GUESS.as_tool("guess")], spec.guesses * 3
        self.instructions = (
            f"The word has {len(self._secret)} letters. Use as few of your {self._left} guesses as you can."
        )

    @classmethod
    def read_world(cls, world: dict[str, Any], task: str) -> dict[str, Any]:
        return WordsSpec.parse(world).model_dump()

    async def call(self, name: str, arguments: dict[str, Any]) -> Outcome:
        if name != "guess":
            raise no_such_tool(name, self.tools)
        word = GUESS.bind(arguments)["word"].strip().lower()
        if len(word) != len(self._secret) or not (word.isascii() and word.isalpha()):
            raise ToolError(f"A guess is a word of {len(self._secret)} letters. This one did not count.")
        self._left -= 1
        is_won = word == self._secret
        self.ended = "stop" if is_won else "" if self._left else "out_of_moves"
        told = ", ".join(f"{letter} {mark}" for letter, mark in zip(word, marks(self._secret, word), strict=True))
        text = "That is the word." if is_won else f"{told}. Guesses left: {self._left}."
        return Outcome(text, {"move": {"level": 1, "won": is_won}})

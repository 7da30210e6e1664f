"""A grid game whose rules are not told: which button goes which way, and what each symbol does."""

import random
from collections import deque
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from evalhub.engine.core.bodies import Move
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.options import Options
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.worlds.environment import Environment, News, Outcome, no_such_tool
from evalhub.engine.worlds.functions import Function

WAYS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
GOAL, KEY, DOOR, ICE, TRAP, PORTAL = SPECIAL = "GkD~xo"
SYMBOLS = "$%&*+=?^"
PIECES = ("#" * 4, "#" * 7 + KEY + DOOR * 3, "#" * 7 + KEY + DOOR * 2 + ICE * 4 + TRAP * 3 + PORTAL * 2)
"""What is strewn on each level that is made from a seed."""
PATIENCE = 8
"""A level is lost after this many times its baseline."""
Button = Annotated[str, Field(pattern="^[A-D]$")]
Way = Annotated[str, Field(pattern=f"^({'|'.join(WAYS)})$")]
Level = Annotated[list[Annotated[str, Field(pattern=r"^[#.@GkD~xo]{1,30}$")]], Field(min_length=1, max_length=30)]


class GridSpec(Options):
    kind: str = "grid"
    seed: int = 0
    levels: list[Level] = Field(default_factory=list, max_length=20)
    buttons: dict[Button, Way] = Field(default_factory=dict)
    looks: dict[str, Annotated[str, Field(min_length=1, max_length=1)]] = Field(default_factory=dict)
    baselines: list[Annotated[int, Field(ge=1, le=10_000)]] = Field(default_factory=list)


class Position(NamedTuple):
    cell: tuple[int, int]
    has_key: bool = False


class Board:
    def __init__(self, rows: list[str]) -> None:
        self.rows = rows
        self.cells = {(y, x): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
        if "".join(rows).count("@") != 1:
            raise InputError("a level needs exactly one @.")
        self.start = Position(next(cell for cell, mark in self.cells.items() if mark == "@"))

    def after(self, at: Position, way: str) -> Position:
        (down, right), (cell, has_key) = WAYS[way], at
        while (mark := self.cells.get(ahead := (cell[0] + down, cell[1] + right), "#")) != "#":
            if mark == DOOR and not has_key:
                break
            cell, has_key = ahead, has_key or mark == KEY
            if mark == TRAP:
                return self.start
            if mark == PORTAL:
                cell = next((other for other, each in self.cells.items() if each == PORTAL and other != ahead), ahead)
            if mark != ICE:
                break
        return Position(cell, has_key)

    def is_won(self, at: Position) -> bool:
        return self.cells[at.cell] == GOAL

    def shortest(self) -> list[str] | None:
        routes: dict[Position, list[str]] = {self.start: []}
        queue = deque(routes)
        while queue:
            if self.is_won(at := queue.popleft()):
                return routes[at]
            for way in WAYS:
                if (reached := self.after(at, way)) not in routes:
                    routes[reached] = [*routes[at], way]
                    queue.append(reached)
        return None

    def drawn(self, at: Position, looks: dict[str, str]) -> str:
        def look(cell: tuple[int, int], mark: str) -> str:
            is_gone = mark == "@" or (mark == KEY and at.has_key)
            return "@" if cell == at.cell else "." if is_gone else looks.get(mark, mark)

        return "\n".join(" ".join(look((y, x), m) for x, m in enumerate(row)) for y, row in enumerate(self.rows))


def _level(chance: random.Random, size: int, pieces: str) -> list[str]:
    """A random level that takes some moves, and that cannot be done without its key."""
    while True:
        marks = list(f"@{GOAL}{pieces}".ljust(size * size, "."))
        chance.shuffle(marks)
        rows = ["".join(marks[y * size : (y + 1) * size]) for y in range(size)]
        needs_key = KEY not in pieces or not Board([row.replace(KEY, ".") for row in rows]).shortest()
        if needs_key and len(Board(rows).shortest() or ()) >= size:
            return rows


def _press(button: Literal["A", "B", "C", "D"]) -> None:
    """Press a button. Returns the board."""


PRESS = Function(_press)


class Grid(Environment):
    grader = "efficiency"
    instructions = (
        "You play a game of several levels. You are the @. Nobody will tell you the rules or the aim: work them out "
        "from what the buttons do. They are the same on every level. Finish them all in as few presses as you can."
    )

    def __init__(self, scenario: Scenario) -> None:
        self._spec = spec = GridSpec.parse(scenario.world)
        self.tools, self.max_steps = [PRESS.as_tool("press")], sum(spec.baselines) * PATIENCE + 10
        self._is_shown = False
        self._begin(1)

    @classmethod
    def read_world(cls, world: dict[str, Any], task: str) -> dict[str, Any]:
        spec = GridSpec.parse(world)
        chance = random.Random(f"grid {spec.seed}")
        levels = spec.levels or [_level(chance, size, pieces) for size, pieces in zip((4, 5, 6), PIECES, strict=True)]
        routes = [Board(rows).shortest() for rows in levels]
        if None in routes:
            raise InputError(f"level {routes.index(None) + 1} has no way to a G.")
        if len(spec.baselines) not in (0, len(levels)) or len(set(spec.buttons.values())) not in (0, 4):
            raise InputError('"baselines" needs a number for each level, and "buttons" a button for each way.')
        return spec.model_dump() | {
            "levels": levels,
            "buttons": spec.buttons or dict(zip("ABCD", chance.sample(list(WAYS), 4), strict=True)),
            "looks": spec.looks or dict(zip(SPECIAL, chance.sample(SYMBOLS, len(SPECIAL)), strict=True)),
            "baselines": spec.baselines or [len(route or ()) for route in routes],
        }

    def _begin(self, level: int) -> None:
        self._level, self._board, self._presses = level, Board(self._spec.levels[level - 1]), 0
        self._at = self._board.start

    def _view(self) -> str:
        return f"Level {self._level} of {len(self._spec.levels)}\n{self._board.drawn(self._at, self._spec.looks)}"

    async def news(self) -> list[News]:
        is_first, self._is_shown = not self._is_shown, True
        return [News(self._view())] if is_first else []

    async def call(self, name: str, arguments: dict[str, Any]) -> Outcome:
        if name != "press":
            raise no_such_tool(name, self.tools)
        self._at = self._board.after(self._at, self._spec.buttons[PRESS.bind(arguments)["button"]])
        self._presses += 1
        move: Move = {"level": self._level, "won": self._board.is_won(self._at)}
        if not move["won"]:
            self.ended = "out_of_moves" if self._presses >= self._spec.baselines[self._level - 1] * PATIENCE else ""
        elif self._level < len(self._spec.levels):
            self._begin(self._level + 1)
        else:
            self.ended = "stop"
        return Outcome(("You finished the level.\n" if move["won"] else "") + self._view(), {"move": move})

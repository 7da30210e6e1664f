"""Reads a program's output as a terminal would: its colours, and the text that it wrote over.

A code that would hide text, such as one for a background colour or for clearing the screen, is passed over.
"""

import re
from itertools import groupby
from typing import NamedTuple

COLOURS = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
COLUMNS, ROWS = 200, 50
"""How far the cursor can go past a line's end, and above the last line. So a short text cannot become a huge one."""
_CODE = re.compile(
    r"\x1b\[(?P<arguments>[0-?]{0,64})[ -/]?(?P<command>[@-~])"
    r"|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)"  # a window's title, or a link's address
    r"|\x1b[()][0-~]|\x1b[=>78]|[\r\n\x07\x08]"
)
_STEERS = re.compile(r"[\x1b\r\x07\x08]")
_EXTENDED = re.compile(r"(?<![^;])([345]8);(?:5;(\d*)|2;(\d*);(\d*);(\d*))")


class Style(NamedTuple):
    colour: str = ""
    is_bold: bool = False


PLAIN = Style()
Line = list[tuple[str, Style]]
"""A line's text, in pieces of one style each."""


class Screen:
    def __init__(self, output: str) -> None:
        self.has_overwritten = False
        """Whether some of the text was erased or written over."""
        self._cells: list[tuple[list[str], list[Style]]] = [([], [])]
        self._row = self._column = 0
        self._style = PLAIN
        self.lines = self._read(output) if _STEERS.search(output) else [[(each, PLAIN)] for each in output.split("\n")]
        while self.lines and not any(text.strip() for text, _ in self.lines[-1]):
            self.lines.pop()

    @property
    def text(self) -> str:
        return "\n".join("".join(text for text, _ in line) for line in self.lines)

    def _read(self, output: str) -> list[Line]:
        at = 0
        for code in _CODE.finditer(output):
            self._write(output[at : code.start()])
            self._obey(code["command"] or code[0], code["arguments"] or "")
            at = code.end()
        self._write(output[at:])
        return [_pieces(*cells) for cells in self._cells]

    def _write(self, text: str) -> None:
        if not text:
            return
        characters, styles = self._cells[self._row]
        start = min(self._column, max(len(characters), COLUMNS))
        self._column = start + len(text)
        characters += " " * (start - len(characters))
        styles += [PLAIN] * (start - len(styles))
        self._lose(characters[start : self._column])
        characters[start : self._column], styles[start : self._column] = text, [self._style] * len(text)

    def _obey(self, command: str, arguments: str) -> None:
        number = int(arguments) if arguments.isdecimal() else 0
        characters, styles = self._cells[self._row]
        match command:
            case "\n":
                self._row, self._column = self._row + 1, 0
                self._cells += [([], [])] * (self._row == len(self._cells))
            case "\r" | "G":
                self._column = max(number - 1, 0)
            case "\x08" | "D":
                self._column = max(self._column - (number or 1), 0)
            case "C":
                self._column += number or 1
            case "A" | "F":
                self._row = max(self._row - (number or 1), len(self._cells) - ROWS, 0)
                self._column *= command == "A"
            case "B" | "E":
                self._row = min(self._row + (number or 1), len(self._cells) - 1)
                self._column *= command == "B"
            case "K" if number != 1 or self._column >= len(characters) - 1:
                start = 0 if number else min(self._column, len(characters))
                self._lose(characters[start:])
                del characters[start:], styles[start:]
            case "m":
                self._style = _restyled(self._style, arguments)

    def _lose(self, characters: list[str]) -> None:
        self.has_overwritten = self.has_overwritten or bool("".join(characters).strip())


def _pieces(characters: list[str], styles: list[Style]) -> Line:
    pieces, at = [], 0
    for style, run in groupby(styles):
        end = at + len(list(run))
        pieces.append(("".join(characters[at:end]), style))
        at = end
    return pieces


def _restyled(style: Style, arguments: str) -> Style:
    colour, is_bold = style
    for code in (
        int(each or 0) for each in _EXTENDED.sub(_nearest, arguments).split(";") if each.isdecimal() or not each
    ):
        if code in (0, 39):
            colour = ""
        elif 30 <= code <= 37 or 90 <= code <= 97:
            colour = COLOURS[code % 10]
        is_bold = code == 1 or (is_bold and code not in (0, 22))
    return Style(colour, is_bold)


def _nearest(code: re.Match[str]) -> str:
    """The code of the basic colour that is nearest to one of 256 or to an RGB one. A background is left as it is."""
    index, *levels = (int(each or 0) for each in code.groups()[1:])
    if code[1] != "38":
        return code[1]
    if code[2] is not None:
        if index < 16:
            return str(30 + index % 8)
        levels = [(index - 16) // 36, (index - 16) // 6 % 6, (index - 16) % 6] if index < 232 else [0, 0, 0]
    return str(30 + sum(1 << bit for bit, level in enumerate(levels) if level > 0.6 * max(levels)))

"""Splits a reply or a prompt into fenced code and prose, and parses whatever Python a part holds."""

import ast
import re
from itertools import islice
from typing import NamedTuple

from evalhub.engine.grading.code.syntax import parse

MAX_FENCES = 200
MAX_ATTEMPTS = 40
"""How many times one part is parsed anew after a syntax error."""
MAX_RETREATS = 8
"""How many times the end of a text is moved back, to a statement's start, before it is given up."""
_FENCE = re.compile(
    r"^[ \t]*+(?P<mark>`{3,}+|~{3,}+)[ \t]*+(?P<language>[\w+#.{-]*+)[^`\n]*+$"
    r"|(?<=[^`\s])[ \t]?(?P<inline>```)(?P<named>(?i:python3?|py))?[ \t]*$",
    re.MULTILINE,
)
_TAG = re.compile(
    r"(?im)^(?:<(?:code|answer|solution|python)>|\[(?:PYTHON|BEGIN)\])"
    r"|(?:</(?:code|answer|solution|python)>|\[/PYTHON\])[ \t]*$"
)
_PYTHON = re.compile(r"(?i)|[{.]*i?py(?:thon)?[\d.]*|code|text|plaintext")
_DEFINITION = r"(?:async )?def (\w+) ?\(|class (\w+) ?[(:]"
_STARTS_CODE = re.compile(rf"[ \t]*(?:{_DEFINITION}|@\w|import \w|from [\w.]+ import |\w+ = )")
_DEFINES = re.compile(rf"^(?:{_DEFINITION})", re.MULTILINE)
_GOES_ON = re.compile(r"[\s#)\]}]|(?:else|elif|except|finally)\b")


class Block(NamedTuple):
    text: str
    is_fenced: bool


class Parsed(NamedTuple):
    statements: list[ast.stmt]
    errors: dict[str, str]
    """For each function or class that does not parse, why."""


def blocks_in(text: str) -> list[Block]:
    """A text's parts in order, the first of them unfenced. A fence need not be closed. Other languages are left out."""
    blocks, start, mark, language = [], 0, "", ""
    text = _TAG.sub("\n", text)
    for fence in islice(_FENCE.finditer(text), MAX_FENCES):
        before, found = text[start : fence.start()], fence["mark"] or fence["inline"]
        named = fence["language"] or fence["named"] or ""
        if (mark and not found.startswith(mark)) or _is_in_string(before, fence):
            continue
        if _PYTHON.fullmatch(language):
            blocks.append(Block(before, bool(mark)))
        # A fence that names a language opens a block, even if the last was never closed.
        mark, language = ("", "") if mark and not named else (found, named)
        start = fence.end() + text.startswith("\n", fence.end())
    return [*blocks, Block(text[start:], bool(mark))] if _PYTHON.fullmatch(language) else blocks


def _is_in_string(before: str, fence: re.Match[str]) -> bool:
    """Whether a fence is in a docstring or another string of several lines."""
    return any(before.count(quotes) % 2 and quotes in fence.string[fence.end() :] for quotes in ('"""', "'''"))


def indentation_of(text: str) -> str:
    """That of the first line of code."""
    first = re.search(r"^([ \t]*)[^\s#]", text, re.MULTILINE)
    return first[1] if first else ""


def dedented(text: str) -> str:
    """The text with its first line of code at the margin. From a line that is indented less, it is as it was."""
    if not (margin := indentation_of(text)):
        return text
    end = less.start() if (less := re.search(rf"(?m)^(?!{margin})[ \t]*[^\s#]", text)) else len(text)
    return re.sub(f"(?m)^{margin}", "", text[:end]) + text[end:]


def parsed_start(lines: list[str]) -> tuple[list[ast.stmt], int, str]:
    """The statements before the first that does not parse, the index of that one's line, and the error."""
    end, message = len(lines), ""
    for _ in range(MAX_RETREATS):
        try:
            return parse("\n".join(lines[:end])), end, message
        except SyntaxError as error:
            at = max(min((error.lineno or 1) - 1, end - 1), 0)
            message = f"{error.msg}: {lines[at].strip()}"
            if error.msg.startswith("expected an indented block") and at:
                at -= not _GOES_ON.match(lines[at] or " ") and not lines[at].rstrip().endswith(":")
            end = next((n for n in range(at, 0, -1) if lines[n] and not _GOES_ON.match(lines[n])), 0)
    return [], 0, message


def salvaged(text: str) -> Parsed:
    """Every whole statement of a text, passing over prose, sample output and what was cut off."""
    parsed, lines = Parsed([], {}), text.split("\n")
    for _ in range(MAX_ATTEMPTS):
        own = dedented("\n".join(lines)).split("\n")
        statements, end, message = parsed_start(own)
        parsed.statements.extend(statements)
        if end == len(lines):
            break
        if broken := _DEFINES.match(own[end]):
            parsed.errors[broken[1] or broken[2]] = message
        is_inside = bool(broken) or own[end].startswith("if __name__")
        later = islice(enumerate(own), end + 1, None)
        starts = (n for n, line in later if _STARTS_CODE.match(line) and not (is_inside and line[0].isspace()))
        if not (lines := lines[next(starts, len(lines)) :]):
            break
    return parsed

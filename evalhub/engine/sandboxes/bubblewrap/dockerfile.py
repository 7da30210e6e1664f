"""Reads a Dockerfile into the instructions that make its last stage."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from evalhub.engine.core.errors import SandboxError

_HEREDOC = re.compile(r"""(?<!\S)<<(-?)(["']?)([A-Za-z_][\w./-]*)\2""")
_FLAG = re.compile(r"--([\w-]+)(?:=(\S*))?\s*")
_WORD = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\{[^}]*\}|\\.|\S)+""")
_DEFAULT = r"(?P<colon>:?)(?P<sign>[-+])(?P<other>(?:\$\{[^}]*\}|[^}])*)"
_VARIABLE = rf"\$(?P<plain>[A-Za-z_]\w*)|\$\{{(?P<name>\w+)(?:{_DEFAULT})?\}}"
_IN_QUOTES = re.compile(rf'\\(?P<escaped>[$"\\])|{_VARIABLE}')
_IN_WORD = re.compile(rf"""\\(?P<escaped>.)|'(?P<single>[^']*)'|"(?P<double>(?:\\.|[^"\\])*)"|{_VARIABLE}""")


class Heredoc(NamedTuple):
    name: str
    text: str
    is_quoted: bool


class Instruction(NamedTuple):
    line: int
    name: str
    flags: dict[str, str]
    text: str
    heredocs: tuple[Heredoc, ...] = ()

    def __str__(self) -> str:
        flags = (f"--{name}={value}" if value else f"--{name}" for name, value in self.flags.items())
        whole = " ".join([self.name, *flags, *self.text.split()])
        return whole if len(whole) <= 200 else f"{whole[:197]}..."

    def as_list(self) -> list[str] | None:
        """Its arguments, if they are written as JSON."""
        try:
            value = json.loads(self.text) if self.text.startswith("[") else None
        except (ValueError, RecursionError):
            return None
        return value if isinstance(value, list) and all(isinstance(each, str) for each in value) else None

    def words(self, variables: Mapping[str, str]) -> list[str]:
        if (listed := self.as_list()) is not None:
            return [with_variables(each, variables) for each in listed]
        return [expanded(word, variables) for word in _WORD.findall(self.text)]


def expanded(word: str, variables: Mapping[str, str]) -> str:
    """A word without its quotes and escapes, and with its variables filled in."""
    return _IN_WORD.sub(lambda found: _replacement(found, variables), word)


def with_variables(text: str, variables: Mapping[str, str]) -> str:
    return _IN_QUOTES.sub(lambda found: _replacement(found, variables), text)


def _replacement(found: re.Match[str], variables: Mapping[str, str]) -> str:
    parts = {name: text for name, text in found.groupdict().items() if text is not None}
    if "double" in parts:
        return with_variables(parts["double"], variables)
    if not (name := parts.get("plain") or parts.get("name")):
        return parts.get("escaped") or parts["single"]
    is_set = bool(variables.get(name)) if parts.get("colon") else name in variables
    if "sign" in parts and is_set == (parts["sign"] == "+"):
        return expanded(parts["other"], variables)
    return "" if parts.get("sign") == "+" else variables.get(name, "")


def last_stage(text: str) -> tuple[str, dict[str, str], list[Instruction]]:
    """The base image, the arguments that come before any FROM, and the instructions, with those that it inherits."""
    arguments: dict[str, str] = {}
    stages: dict[str, tuple[str, list[Instruction]]] = {}
    stage = None
    for instruction in _instructions(text):
        if instruction.name == "FROM" and (words := instruction.words(arguments)):
            image, inherited = stages.get(words[0].lower(), (words[0], []))
            stage = (image, list(inherited))
            if len(words) == 3:
                stages[words[2].lower()] = stage
        elif stage:
            stage[1].append(instruction)
        elif instruction.name == "ARG":
            arguments |= {
                name: value for name, _, value in (word.partition("=") for word in instruction.words(arguments))
            }
        else:
            raise SandboxError(f"Dockerfile, line {instruction.line}: {instruction} comes before any FROM.")
    if not stage:
        raise SandboxError("The Dockerfile has no FROM.")
    return stage[0], arguments, stage[1]


def _instructions(text: str) -> Iterator[Instruction]:
    lines = enumerate(re.split(r"\r\n?|\n", text), 1)
    said = ((number, line) for number, line in lines if line.strip() and not line.lstrip().startswith("#"))
    for number, line in said:
        pieces = [line]
        while pieces[-1].rstrip().endswith("\\"):
            pieces[-1:] = [pieces[-1].rstrip()[:-1], next(said, (0, ""))[1]]
        name, rest, *_ = [*"".join(pieces).strip().split(None, 1), "", ""]
        flags = {}
        while found := _FLAG.match(rest):
            flags[found[1]], rest = found[2] or "", rest[found.end() :]
        heredocs = []
        for dash, quote, end in _marks(rest) if name.upper() in ("RUN", "COPY", "ADD") else ():
            body = (each.lstrip("\t") if dash else each for _, each in lines)
            heredocs.append(Heredoc(end, "".join(f"{each}\n" for each in iter(body.__next__, end)), bool(quote)))
        yield Instruction(number, name.upper(), flags, rest, tuple(heredocs))


def _marks(text: str) -> list[tuple[str, ...]]:
    """For each heredoc that an instruction opens, its dash, its quote and the word that ends it."""
    return [found.groups() for word in _WORD.findall(text) if (found := _HEREDOC.match(word))]

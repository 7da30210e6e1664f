"""The Python in a row's prompt: its imports and helpers, and the function that the reply is to finish."""

import ast
import re
from dataclasses import dataclass

from evalhub.engine.grading.code.blocks import blocks_in, dedented, salvaged
from evalhub.engine.grading.code.syntax import BUILTINS, Definition, Function, Import, bound, is_stub, parse, used

_OPEN_HEADER = re.compile(r"(?m)^([ \t]*)(?:async )?def \w+\([^\0]*?:[ \t]*(?:\n[ \t]*(?:#.*)?)*\Z")
_PLACEHOLDER = re.compile(r"\bNotImplementedError\b|: *(?:\.\.\.|pass)\s*\Z")
"""An end of a stub that a body cannot follow."""
_HAS_DEFINITION = re.compile(r"(?m)^[ \t]*(?:(?:async )?def \w+ ?\(|class \w+ ?[(:])")


@dataclass(frozen=True)
class Prompt:
    statements: list[ast.stmt]
    """Its imports, definitions and constants."""
    unfinished: str = ""
    """The text that a bare body continues, if its last definition is a stub."""

    @property
    def stubs(self) -> list[str]:
        return [each.name for each in self.statements if isinstance(each, Definition) and is_stub(each)]


def last_function(statement: ast.stmt) -> Function | None:
    """A function itself, or a class's last method."""
    if isinstance(statement, ast.ClassDef):
        return next((each for each in reversed(statement.body) if isinstance(each, Function)), None)
    return statement if isinstance(statement, Function) else None


def read_prompt(text: str) -> Prompt:
    """The code of a prompt that is Python, or that has some among prose or in fences."""
    statements: list[ast.stmt] = []
    unfinished = ""
    for block in blocks_in(text.replace("\r\n", "\n")) if _HAS_DEFINITION.search(text) else ():
        code = dedented(block.text).rstrip() + "\n"
        whole = _with_body(code)
        try:
            found = parse(whole)
        except SyntaxError:
            found, code = salvaged(whole).statements, ""
        if any(map(is_stub, found)):
            unfinished = code if is_stub(found[-1]) and not _PLACEHOLDER.search(code) else ""
        for each in found:
            statements += [each] if isinstance(each, Definition | Import) or _is_constant(each, statements) else []
    return Prompt(statements, unfinished)


def _with_body(code: str) -> str:
    """The code, with `pass` if it ends in a function's header."""
    last = code.rfind("\n", 0, max(code.rfind("def "), 0)) + 1
    header = _OPEN_HEADER.match(code, last)
    return f"{code}{header[1]}    pass\n" if header else code


def _is_constant(statement: ast.stmt, earlier: list[ast.stmt]) -> bool:
    """Whether a statement is an assignment that needs nothing but the prompt's finished code, unlike an example."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign) or statement.value is None:
        return False
    return used([statement]) <= BUILTINS - {"input", "open"} | bound(each for each in earlier if not is_stub(each))

"""Takes a program from a reply. It is told which names to look for, and nothing else of the tests."""

import ast
import copy
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from evalhub.engine.grading.code import syntax
from evalhub.engine.grading.code.blocks import (
    Block,
    Parsed,
    blocks_in,
    dedented,
    indentation_of,
    parsed_start,
    salvaged,
)
from evalhub.engine.grading.code.prompts import Prompt, last_function
from evalhub.engine.grading.code.syntax import Definition, Function, Import, bound, gives_back, is_stub, used

MAX_CHARACTERS = 100_000
_END_OF_TURN = re.compile(
    r"(?<![\"'])<(?:\|(?:endoftext|end_of_text|im_end|eot_id|end|EOT|file_sep)\||end_of_turn|file_sep|eom)>"
    r"|^(?:\[DONE\]|</s>)",
    re.MULTILINE,
)
_NEXT_TASK = re.compile(r"^(?:Task|Question|Problem|Q):", re.MULTILINE)
_DEFINES = re.compile(r"^(?:async def|def|class) \w", re.MULTILINE)
_OF_A_DEMONSTRATION = {"print", "pprint", "input", "unittest", "doctest", "pytest"}
_FILLING = {"append", "appendleft", "add", "extend", "insert", "update", "setdefault", "sort"}


class Program(NamedTuple):
    statements: list[ast.stmt]
    """Empty if the reply has no code."""
    syntax_error: str = ""


def program_in(reply: str, prompt: Prompt, wanted: Collection[str]) -> Program:
    """The code that defines the `wanted` names, or with none, the reply's last code. It runs after the prompt's."""
    reply = reply[-MAX_CHARACTERS:].replace("\r\n", "\n")
    blocks = _own_blocks(_END_OF_TURN.split(reply, 1)[0])
    parts = [salvaged(block.text) for block in blocks]
    wanted = {*wanted} or {*prompt.stubs}
    at, answer = _answer(blocks, parts, prompt, wanted)
    errors = {name: message for part in parts for name, message in part.errors.items()}
    if not answer:
        if message := next((errors[name] for name in errors if name in wanted or not wanted), ""):
            return Program([], message)
        return Program([], _error_in_body(blocks, prompt))
    is_found = bool(wanted & bound(answer))
    kept = _without_demonstrations(answer, wanted if is_found else _roots(answer))
    given = bound(prompt.statements) - wanted
    for other in [*reversed(parts[:at]), *parts[at + 1 :]] * 2:  # twice, for what a borrowed helper needs in turn
        kept = _needed_from(other.statements, (used(kept) | wanted) - bound(kept) - given) + kept
    lacking = (used(kept) | wanted) - bound(kept) - given
    if message := next((errors[name] for name in errors if name in lacking), ""):
        return Program([], message)
    return Program([*filter(syntax.is_future, prompt.statements), *kept])


def _own_blocks(reply: str) -> list[Block]:
    """The reply's parts, up to where a base model starts on a task of its own making."""
    blocks: list[Block] = []
    for block in blocks_in(reply):
        task = None if block.is_fenced else _NEXT_TASK.search(block.text)
        if task and re.search(
            r"\bdef \w+\(|^[ \t]+return\b", "".join(b.text for b in blocks) + block.text[: task.start()], re.M
        ):
            blocks.append(Block(block.text[: task.start()], False))
            break
        blocks.append(block)
    return blocks


def _answer(blocks: list[Block], parts: list[Parsed], prompt: Prompt, wanted: set[str]) -> tuple[int, list[ast.stmt]]:
    """The index of the block with the answer, and its statements."""
    if found := _completed(blocks[0].text, prompt):
        return 0, found
    latest_first = sorted(range(len(blocks)), key=lambda at: (blocks[at].is_fenced, at), reverse=True)
    for at in latest_first:
        statements = _finished(parts[at].statements, wanted)
        if _defines(statements, wanted, prompt) and not gives_back(statements):
            return at, statements
    for at in latest_first:
        is_prose = not blocks[at].is_fenced and not _DEFINES.search(blocks[at].text)
        indented = is_prose and re.search(r"^(?: {2}|\t)", blocks[at].text, re.MULTILINE)
        text = blocks[at].text[indented.start() :] if indented else blocks[at].text
        if found := _completed(text, prompt, must_return=not blocks[at].is_fenced):
            return at, found
    is_attempted = any(wanted & {*part.errors, *bound(filter(is_stub, part.statements))} for part in parts)
    for at in () if is_attempted else latest_first:
        statements = [each for each in _finished(parts[at].statements, wanted) if not gives_back([each])]
        if _defines(statements, bound(statements) - bound(prompt.statements), prompt, by_import=False):
            return at, statements
    return 0, []


def _finished(statements: list[ast.stmt], wanted: set[str]) -> list[ast.stmt]:
    """The statements without those that only repeat a wanted name's header."""
    return [each for each in statements if not (isinstance(each, Function) and each.name in wanted and is_stub(each))]


def _defines(statements: list[ast.stmt], names: set[str], prompt: Prompt, by_import: bool = True) -> bool:
    """Whether statements define one of the names anew. With `by_import`, as a library's function too."""

    def counts(each: ast.stmt) -> bool:
        if isinstance(each, ast.ImportFrom):
            return by_import and syntax.is_library(each.module or "")
        if isinstance(each, ast.Assign):
            is_function = isinstance(each.value, ast.Name | ast.Attribute | ast.Call) and not used([each]) & names
            return isinstance(each.value, ast.Lambda) or (by_import and is_function)
        if not isinstance(each, Definition):
            return isinstance(each, ast.Try)
        return by_import or ast.dump(each) not in map(ast.dump, prompt.statements)

    return any(names & bound([each]) and counts(each) for each in statements)


def _completed(text: str, prompt: Prompt, must_return: bool = False) -> list[ast.stmt]:
    """The prompt's stub with a text as its body, and what follows that. Empty if the text is no body."""
    if not text.strip() or not prompt.stubs:
        return []
    stub = next(each for each in reversed(prompt.statements) if is_stub(each))
    for definition, rest in _readings(text, prompt, stub):
        function = last_function(definition)
        if not function or is_stub(function) or gives_back(rest):
            continue
        if gives_back(function.body) or (not must_return and _acts(function, text)):
            # A base model may run on into another function of the same name.
            return [
                definition,
                *(each for each in rest if not isinstance(each, Definition) or each.name != function.name),
            ]
    return []


def _acts(function: Function, text: str) -> bool:
    """Whether a body that returns nothing is a body all the same, and not a whole function or an example."""
    body = [each for each in function.body if not syntax.is_placeholder(each)]
    if function.name in bound(body) or not any(
        syntax.called(each) or bound([each]) or isinstance(each, ast.While | ast.Raise | ast.Assign) for each in body
    ):
        return False
    return bool(indentation_of(text)) or bool(bound([function.args]) & (used(body) - bound(body)))


def _readings(text: str, prompt: Prompt, stub: ast.stmt) -> Iterator[tuple[ast.stmt, list[ast.stmt]]]:
    """Each way in which a text may continue a stub: the whole definition, and the statements after it."""
    function = last_function(stub)
    if not function:
        return
    body, end, error = parsed_start(lines := dedented(text).split("\n"))
    margin = " " * (function.col_offset + 4)
    has_lost_margin = len(indentation_of(text)) < 2 and "indent" in error.partition(":")[0]
    continued = margin + text.lstrip() if has_lost_margin else text if indentation_of(text) else ""
    if continued:
        header = prompt.unfinished or _header_of(stub)
        statements = salvaged(header + continued).statements
        if found := [n for n, each in enumerate(statements) if getattr(each, "name", "") == stub.name]:  # type: ignore[attr-defined]
            yield statements[found[0]], statements[found[0] + 1 :]
        if not indentation_of(text):
            return
    if end < len(lines) and indentation_of(text) and text.split("\n")[end][:1].isspace():
        return  # the body itself has a syntax error
    returning = [n for n, each in enumerate(body, 1) if gives_back([each])]
    if body and (returning or end == len(lines)):
        size = returning[-1] if returning else len(body)
        while size < len(body) and isinstance(body[size], ast.Raise):
            size += 1
        yield _with_body(stub, body[:size]), body[size:]


def _with_body(stub: ast.stmt, body: list[ast.stmt]) -> ast.stmt:
    definition = copy.deepcopy(stub)
    if function := last_function(definition):
        function.body = [*(each for each in function.body if isinstance(each, Import)), *body]
    return definition


def _header_of(stub: ast.stmt) -> str:
    return syntax.source_of([_with_body(stub, [ast.Pass()])]) + "\n"


def _error_in_body(blocks: list[Block], prompt: Prompt) -> str:
    """Why a text that looks like the stub's body does not parse, or ""."""
    for block in blocks if prompt.stubs else ():
        if (block.is_fenced or indentation_of(block.text)) and re.search(
            r"^[ \t]*(?:return|for|if)\b", block.text, re.M
        ):
            return parsed_start(dedented(block.text).split("\n"))[2]
    return ""


def _roots(statements: list[ast.stmt]) -> set[str]:
    """The functions and classes of a program, less those that only try the others out."""
    named = (
        each
        for each in statements
        if isinstance(each, Definition) or isinstance(getattr(each, "value", None), ast.Lambda)
    )
    return {name for name in bound(named) if not re.fullmatch(r"main|(?:run_)?tests?(?:_\w*)?|Test\w*", name)}


def main_name(statements: list[ast.stmt], question: str) -> str:
    """The function that a program is about: one that the question names, or else the last that no other calls."""
    roots = _roots(statements)
    names = [name for each in statements for name in sorted(bound([each]) & roots)]
    inner = {name for each in statements if bound([each]) & roots for name in used([each]) - bound([each])}
    rank = {name: (bool(re.search(rf"\b{name}[(`]", question)), name not in inner, n) for n, name in enumerate(names)}
    return max(rank, key=rank.__getitem__, default="")


def _changed(statement: ast.stmt) -> set[str]:
    """The names that a statement binds, whose items or attributes it sets, or whose containers it fills."""
    parts = (each for each in syntax.in_scope([statement]) if isinstance(each, ast.Attribute | ast.Subscript))
    written = (each for each in parts if isinstance(each.ctx, ast.Store) or getattr(each, "attr", "") in _FILLING)
    return bound([statement]) | used(each.value for each in written)


def _changes_of(statements: list[ast.stmt], wanted: set[str]) -> dict[ast.stmt, set[str]]:
    """What each statement changes, itself or by calling a function that neither tries the code out nor reads input."""
    setups = {
        each.name: set[str]().union(*map(_changed, each.body)) & used([each])
        for each in statements
        if isinstance(each, Function) and not (used([each]) | {each.name}) & (wanted | {"input", "sys"})
    }
    changes = {each: _changed(each) for each in statements}
    for each in statements:
        for name in () if isinstance(each, Definition) or used([each]) & wanted else syntax.called(each):
            changes[each] |= setups.get(name, set())
    return changes


def _without_demonstrations(statements: list[ast.stmt], wanted: set[str]) -> list[ast.stmt]:
    """The statements without the reply's own tests, prints and examples, unless its functions need what they set."""
    statements = [each for each in statements if not syntax.is_main_block(each) and not _is_prose(each)]
    uses, changes = {each: used([each]) for each in statements}, _changes_of(statements, wanted)
    needed, kept = set(wanted), set[ast.stmt]()
    while more := [each for each in statements if each not in kept and _sets(each, changes[each] & needed, wanted)]:
        kept.update(more)
        needed.update(*map(uses.__getitem__, more))
    tainted, shown = (
        set(wanted) | _OF_A_DEMONSTRATION - bound(each for each in statements if isinstance(each, Function)),
        set[ast.stmt](),
    )
    while more := [each for each in statements if each not in kept | shown and uses[each] & tainted]:
        shown.update(more)
        tainted.update(*(bound([each]) - needed for each in more))
    shown.update(each for each in statements if isinstance(each, ast.Assert) or _imports_own_file(each))
    # What the functions look up by name, as with globals(), must be there too.
    shown -= {each for each in shown if isinstance(each, Definition) and not uses[each] & {"pytest", "unittest"}}
    return [each for each in statements if each in kept or each not in shown]


def _sets(statement: ast.stmt, names: set[str], wanted: set[str]) -> bool:
    """Whether a statement sets needed names, other than by keeping a result under its function's name."""
    is_result = isinstance(statement, ast.Assign) and bool(bound([statement]) & wanted & {*syntax.called(statement)})
    return bool(names) and not is_result and not _imports_own_file(statement)


def _is_prose(statement: ast.stmt) -> bool:
    """Whether a statement is words that happen to parse, as "Example" and "Output: True" do."""
    if isinstance(statement, ast.AnnAssign):
        return statement.value is None
    return isinstance(statement, ast.Expr) and not isinstance(statement.value, ast.Call)


def _imports_own_file(statement: ast.stmt) -> bool:
    """Whether a statement is an import that only the reply's own tests would make."""
    if isinstance(statement, ast.ImportFrom):
        return statement.module in syntax.OWN_MODULES
    return isinstance(statement, ast.Import) and bound([statement]) <= {"pytest", *syntax.OWN_MODULES}


def _needed_from(statements: list[ast.stmt], lacking: set[str]) -> list[ast.stmt]:
    """The imports, helpers and constants of another block that define `lacking` names, with what those need."""
    usable = [each for each in statements if isinstance(each, Definition | Import | ast.Assign) and not is_stub(each)]
    usable = [each for each in usable if not _imports_own_file(each)]
    lacking, taken = lacking - syntax.BUILTINS, set[ast.stmt]()
    while more := [each for each in usable if each not in taken and bound([each]) & (lacking | {"*"})]:
        taken.update(more)
        lacking |= used(each for each in more if not isinstance(each, Function)) - syntax.BUILTINS
    return [each for each in usable if each in taken]

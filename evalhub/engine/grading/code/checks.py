"""A row's tests, rewritten so that the checker reports each: asserts, `check(candidate)` and `test_` functions."""

import ast
import re
from dataclasses import dataclass, field

from evalhub.engine.core.text import shorten
from evalhub.engine.grading.code import syntax
from evalhub.engine.grading.code.harness import testing
from evalhub.engine.grading.code.syntax import Definition, Function, called, used

_ASSERTING = re.compile(r"(?i)assert\w*|raises|fail")
_RUNNERS = ("unittest.main(", "pytest.main(", "sys.exit(pytest.main(", "sys.exit(0)", "exit(0)")
_PATCHING = re.compile(r"\bmonkeypatch\b|\bpatch(?:\.\w+)?\((?!'sys\.stdout')")
MAX_NAME = 200


@dataclass
class Checks:
    statements: list[ast.stmt]
    blocks: list[str] = field(default_factory=list)
    """The name of each statement that is a test by itself. It is wrapped in `with __test__(INDEX)`."""
    functions: list[str] = field(default_factory=list)
    """The test functions and classes."""
    needs_entry: bool = False
    """Whether it ends with a call of `check` on `candidate`, which is yet to be bound."""


def read_checks(source: str) -> Checks:
    """Raises `ValueError`, with a phrase that follows "the tests", for tests that cannot be run."""
    try:
        parsed = syntax.parse(source)
    except SyntaxError as error:
        raise ValueError(f"are not Python (line {error.lineno or 1}: {error.msg})") from None
    unwrapped = (inner for each in parsed for inner in (each.body if syntax.is_main_block(each) else [each]))  # type: ignore[attr-defined]
    statements = [_as_assert(each) for each in unwrapped if not _is_runner(each)]
    _refuse_unsupported(statements, source)
    definitions = [each for each in statements if isinstance(each, Definition)]
    calls = {name for each in statements for name in called(each)}
    checks = Checks(statements, functions=[each.name for each in definitions if _is_test(each, calls)])
    # The checker runs these itself, since a script's own loop may catch their failures.
    statements = [
        each for each in statements if not (isinstance(each, ast.Expr) and used([each]) & {*checks.functions})
    ]
    asserting = _asserting_functions(statements) - {*checks.functions}
    check = next((each for each in definitions if isinstance(each, ast.FunctionDef) and each.name == "check"), None)
    callers = [each for each in statements if each is not check and "check" in used([each])]
    if check and len(check.args.args) == 1 and len(callers) < 2 and all(isinstance(each, ast.Expr) for each in callers):
        check.body = _wrapped(check.body, asserting, checks.blocks)
        asserting.discard("check")
        checks.needs_entry = not callers
    checks.statements = _wrapped(statements, asserting, checks.blocks)
    checks.statements += syntax.parse("check(candidate)") * checks.needs_entry
    if not checks.blocks and not checks.functions:
        raise ValueError("have no assert, check(candidate) or test_ function")
    for node in (node for each in checks.statements for node in ast.walk(each)):
        if isinstance(node, ast.Assert) and isinstance(node.test, ast.Compare):
            node.test.left = ast.Call(ast.Name("__seen__", ast.Load()), [node.test.left], [])
    return checks


def _is_runner(statement: ast.stmt) -> bool:
    is_call = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
    return is_call and ast.unparse(statement).startswith(_RUNNERS)


def _as_assert(statement: ast.stmt) -> ast.stmt:
    """A bare comparison, such as `f(1) == 2`, as an assert."""
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Compare):
        return ast.Assert(statement.value, None)
    return statement


def _is_test(definition: Definition, calls: set[str]) -> bool:
    if isinstance(definition, ast.ClassDef):
        return any(isinstance(each, Function) and each.name.startswith("test") for each in definition.body)
    is_helper = definition.name in calls and bool(definition.args.args)
    is_fixture = any("fixture" in ast.unparse(each) for each in definition.decorator_list)
    return definition.name.startswith("test") and not is_helper and not is_fixture


def _asserts(node: ast.AST, asserting: set[str]) -> bool:
    for each in ast.walk(node):
        if isinstance(each, ast.Raise) or (isinstance(each, ast.Assert) and not _is_always_true(each)):
            return True
    return any(name in asserting or _ASSERTING.fullmatch(name) for name in called(node))


def _is_always_true(statement: ast.Assert) -> bool:
    return isinstance(statement.test, ast.Constant) and bool(statement.test.value)


def _asserting_functions(statements: list[ast.stmt]) -> set[str]:
    """The names of the functions that assert, themselves or through another."""
    functions = [node for each in statements for node in ast.walk(each) if isinstance(node, Function)]
    names: set[str] = set()
    while more := {each.name for each in functions if each.name not in names and _asserts(each, names)}:
        names |= more
    return names


def _wrapped(statements: list[ast.stmt], asserting: set[str], names: list[str]) -> list[ast.stmt]:
    wrapped = []
    for each in statements:
        if not isinstance(each, Definition) and _asserts(each, asserting):
            shown = ast.Assert(each.test, None) if isinstance(each, ast.Assert) else each
            context = ast.Call(ast.Name("__test__", ast.Load()), [ast.Constant(len(names))], [])
            names.append(shorten(syntax.source_of([shown]), MAX_NAME))
            each = ast.With([ast.withitem(context)], [each])
        wrapped.append(each)
    return wrapped


def _refuse_unsupported(statements: list[ast.stmt], source: str) -> None:
    if ("mock" in source or "monkeypatch" in source) and _PATCHING.search(syntax.source_of(statements)):
        raise ValueError("patch something, which would not reach the process of the code under test")
    if re.search(r"(?m)^[ \t]*(?:import|from) pandas\b", source):
        raise ValueError("import pandas, whose tables cannot be passed to or from the code under test")
    for node in (node for each in statements for node in ast.walk(each)) if "pytest" in source else ():
        names = (
            [each.name for each in node.names] if isinstance(node, ast.ImportFrom) and node.module == "pytest" else []
        )
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == "pytest":
            names = [node.attr]
        if isinstance(node, ast.Call) and called(node)[0] == "fixture":
            names = [f"fixture({each.arg}=...)" for each in node.keywords if each.arg not in ("scope", "autouse")]
        if unknown := [name for name in names if name not in testing.__all__]:
            raise ValueError(f"use pytest.{unknown[0]}, and only these are supported: {', '.join(testing.__all__)}")

"""Questions about Python statements: what they define and need, and whether a function is still to be written."""

import ast
import builtins
import sys
import warnings
from collections.abc import Iterable, Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_Scope = Definition | ast.Lambda | _Comprehension
BUILTINS = frozenset({*dir(builtins), "exit", "quit", "__file__"})
OWN_MODULES = ("solution", "solutions", "main", "submission", "candidate", "module", "my_module", "your_module")
"""The names under which tests import the code that they test."""


def is_library(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names


def parse(text: str) -> list[ast.stmt]:
    """Raises `SyntaxError`, also for text that is too deeply nested."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of an unknown escape, as in "\d"
            return ast.parse(text).body
    except (RecursionError, MemoryError, ValueError):
        raise SyntaxError("it is too deeply nested") from None


def is_future(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"


def source_of(statements: Iterable[ast.stmt]) -> str:
    ordered = sorted(statements, key=is_future, reverse=True)
    return ast.unparse(ast.fix_missing_locations(ast.Module(ordered, [])))


def in_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes and all within them, without entering a function, a class or a comprehension."""
    waiting = list(nodes)
    while waiting:
        yield (node := waiting.pop())
        waiting += () if isinstance(node, _Scope) else ast.iter_child_nodes(node)


def bound(nodes: Iterable[ast.AST]) -> set[str]:
    """The names that statements give a value to in their own scope."""
    names = set()
    for node in in_scope(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, Definition | ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and node.name:
            names.add(node.name)
    return names


def used(nodes: Iterable[ast.AST]) -> set[str]:
    """The names that statements read from their own scope or from beyond it."""
    names = set()
    for node in in_scope(nodes):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.Global):
            names.update(node.names)
        elif isinstance(node, _Scope):
            inner = list(ast.iter_child_nodes(node))
            declared = {name for each in in_scope(inner) if isinstance(each, ast.Global) for name in each.names}
            names |= used(inner) - (set() if isinstance(node, ast.ClassDef) else bound(inner) - declared)
            names |= used([node.args]) if isinstance(node, Function | ast.Lambda) else set()  # as in f(x, n=n)
    return names


def gives_back(statements: Iterable[ast.stmt]) -> bool:
    """Whether statements return or yield, and so belong in a function."""
    return any(isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) for node in in_scope(statements))


def is_placeholder(statement: ast.stmt) -> bool:
    """Whether a statement is a docstring, `...`, `pass` or `raise NotImplementedError`."""
    if isinstance(statement, ast.Raise):
        return "NotImplementedError" in used([statement])
    return isinstance(statement, ast.Pass) or (
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    )


def is_stub(statement: ast.AST) -> bool:
    """Whether a function has no body yet, or a class has such a method."""
    if isinstance(statement, ast.ClassDef):
        return any(is_stub(each) and "abstractmethod" not in ast.unparse(each) for each in statement.body)
    return isinstance(statement, Function) and all(
        is_placeholder(each) or isinstance(each, Import) for each in statement.body
    )


def is_main_block(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "__name__" in used([statement.test])


def called(node: ast.AST) -> list[str]:
    """The last part of the name of each function that is called in a node, outermost first."""
    functions = (each.func for each in ast.walk(node) if isinstance(each, ast.Call))
    return [getattr(each, "id", "") or getattr(each, "attr", "") for each in functions]

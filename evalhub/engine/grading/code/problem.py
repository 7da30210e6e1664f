"""A row as a programming problem: its tests, the names that the reply must define, and the code for each side."""

import ast
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text, shorten
from evalhub.engine.formats.cells import flat_metadata, structure_in
from evalhub.engine.formats.shapes.code import SETUP_COLUMNS, TEST_COLUMNS
from evalhub.engine.formats.tables import column_key
from evalhub.engine.grading.code import syntax
from evalhub.engine.grading.code.checks import Checks, read_checks
from evalhub.engine.grading.code.prompts import Prompt, read_prompt
from evalhub.engine.grading.code.syntax import BUILTINS, Definition, Function, Import, bound, source_of, used

CANDIDATE = "candidate"
_USUAL_IMPORTS = {
    **{name: f"from collections import {name}" for name in ("Counter", "OrderedDict", "defaultdict", "deque")},
    "Fraction": "from fractions import Fraction",
    "Decimal": "from decimal import Decimal",
    "isclose": "from math import isclose",
    "np": "import numpy as np",
    "numpy": "import numpy",
    "pytest": "import pytest",
}
"""What tests often use without importing it. Taken from the candidate, it could be made to pass anything."""
_SAFE_TO_LIST = ("typing", "collections", "itertools", "functools", "math", "string", "heapq", "bisect", "operator")
"""The modules that are imported here to see what `from MODULE import *` gives."""
_WAY_OUT = 'Put asserts, a check(candidate) function or test_ functions in the target, or in a column "tests".'


@dataclass(frozen=True)
class Problem:
    question: str
    prompt: Prompt
    entry: str
    """The name of the function under test, or "" if the row does not say."""
    names: list[str]
    """Every name that the tests take from the candidate."""
    job: dict[str, Any]
    """What the checker is told of the row."""


def problem_of(row: Row) -> Problem:
    """Raises `InputError` for a row without tests that can be run."""
    columns = {column_key(name): value for name, value in flat_metadata(row.metadata).items()}
    sources = {name: _text(columns.get(name)) for name in TEST_COLUMNS}
    # Beside a column of tests, the target may be a solution. A criterion's own tests come as the target.
    if re.search(r"\bassert|\bdef test", target := _text(row.scenario.target)) or not any(sources.values()):
        sources = {"target": target} | sources
    fault = f"the code grader found no tests. {_WAY_OUT}"
    for name, source in sources.items():
        try:
            if source:
                return _problem(row.scenario.prompt, columns, source)
        except (ValueError, RecursionError) as error:
            cause = error if isinstance(error, ValueError) else "are too deeply nested"
            fault = f'the tests in "{name}" {cause}. ' + (
                _WAY_OUT if "no assert" in str(cause) else "Change them, or see docs/code.md."
            )
    raise InputError(fault)


def _text(value: Any) -> str:
    """Tests that are a text, a list of texts, or a text in a fence."""
    items = items if isinstance(items := structure_in(value), list) else [value]
    texts = (textwrap.dedent(as_text(each).replace("\r\n", "\n")).strip() for each in items)
    return "\n".join(re.sub(r"\A```\w*\n(.*)```\Z", r"\1", each, flags=re.DOTALL) for each in texts).strip()


def _problem(question: str, columns: dict[str, Any], source: str) -> Problem:
    prompt, checks = read_prompt(question), read_checks(source)
    setup = [each for name in SETUP_COLUMNS for each in _parsed(name, _text(columns.get(name)))]
    tests = [inner for each in [*setup, *checks.statements] for inner in _without_own_import(each)]
    expression = as_text(columns.get("entry_point")).strip() or "".join(prompt.stubs[-1:])
    entry = min(used(_parsed("entry_point", expression)), default="")
    free = used(tests) - bound(tests) - {"__seen__", "__test__"}
    if CANDIDATE in free and entry not in ("", CANDIDATE):
        binding = syntax.parse(f"{CANDIDATE} = {expression}")
        tests, free = binding + tests, free - {CANDIDATE} | {entry}
    free |= {entry or CANDIDATE} if _takes_fixture(checks, {entry, CANDIDATE}) else set()
    imports = _missing_imports(tests, free - {entry, *bound(prompt.statements)})
    names = _names_under_test(tests, free - bound(imports), prompt, entry)
    is_any_name = "solution" in _modules(tests)
    if (not names and not is_any_name) or entry in bound(each for each in tests if isinstance(each, Definition)):
        raise ValueError("use nothing that the reply defines, so any reply would pass")
    if bases := [base for each in tests if isinstance(each, ast.ClassDef) for base in used(each.bases) & names]:
        raise ValueError(f"subclass {bases[0]}, which is in the process of the code under test")
    helpers = _helpers(prompt, names | {entry, *prompt.stubs})
    common = [
        each
        for each in tests
        if isinstance(each, ast.ClassDef) and each.name not in checks.functions
        if each in setup or re.search(rf"\b{each.name}\b", question)
    ]
    libraries = [each for each in tests if isinstance(each, Import) and not bound([each]) & {"pytest", "solution"}]
    has_classes = bool(re.search(r"(?i)\bclass(?:es)?\b", question))
    job = {
        "helpers": source_of(imports + _needed(helpers, free)),
        "preamble": source_of([*_for_candidate(libraries), *helpers, *_needed(common, bound(common))]),
        "tests": source_of(tests),
        "modules": sorted(_modules(tests) - {"solution"}),
        "blocks": checks.blocks,
        "functions": checks.functions,
        "common_classes": sorted(bound(each for each in helpers + common if isinstance(each, ast.ClassDef))),
        "tested_classes": [name for name in names if has_classes and name[0].isupper()],
    }
    return Problem(question, prompt, entry, sorted(names), job)


def _parsed(column: str, source: str) -> list[ast.stmt]:
    try:
        return syntax.parse(source)
    except SyntaxError as error:
        raise InputError(f'"{column}" is not Python ({error.msg}): {shorten(source, 60)}. Correct it.') from None


def _without_own_import(statement: ast.stmt) -> list[ast.stmt]:
    """A statement, with any import of the code under test made into uses of its names, or of the module `solution`."""
    if isinstance(statement, ast.ImportFrom) and statement.module in syntax.OWN_MODULES:
        return [
            each for name in statement.names if name.asname for each in syntax.parse(f"{name.asname} = {name.name}")
        ]
    if isinstance(statement, ast.Import) and (first := statement.names[0]).name in syntax.OWN_MODULES:
        return syntax.parse(f"import solution; {first.asname or first.name} = solution")
    return [statement]


def _takes_fixture(checks: Checks, names: set[str]) -> bool:
    """Whether a test function takes the function under test as a parameter."""
    tests = (each for each in checks.statements if isinstance(each, Function) and each.name in checks.functions)
    return any(bound([each.args]) & names for each in tests)


def _missing_imports(tests: list[ast.stmt], free: set[str]) -> list[ast.stmt]:
    nodes = (node for each in tests for node in ast.walk(each))
    owners = {node.value.id for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)}
    lines = [f"import {name}" for name in sorted(free & owners) if syntax.is_library(name)]
    return syntax.parse("\n".join([*lines, *(_USUAL_IMPORTS[name] for name in sorted(free & _USUAL_IMPORTS.keys()))]))


def _names_under_test(tests: list[ast.stmt], free: set[str], prompt: Prompt, entry: str) -> set[str]:
    """The names to take from the candidate. The prompt's and Python's own are among them only if no other is."""
    given = bound(prompt.statements)
    starred = [
        each.module or ""
        for each in [*prompt.statements, *tests]
        if isinstance(each, ast.ImportFrom) and each.names[0].name == "*"
    ]
    libraries = {name for module in starred if module in _SAFE_TO_LIST for name in dir(__import__(module))}
    if names := free & {entry, *prompt.stubs} | free - given - BUILTINS - libraries:
        return names
    if names := free & bound(each for each in prompt.statements if isinstance(each, Definition)):
        return names
    # A task may ask for a function with a built-in name, as MBPP's `assert sum(10, 15) == 6` does.
    first = next((node for each in tests for node in ast.walk(each) if isinstance(node, ast.Assert)), None)
    tested = getattr(first.test, "left", first.test) if first else None
    is_defined = any(isinstance(each, Function) and each.name != "check" for each in tests)
    return free & {*syntax.called(tested)[-1:]} if tested and not is_defined else set()


def _helpers(prompt: Prompt, to_be_written: set[str]) -> list[ast.stmt]:
    """The prompt's code, with only the imports of what the reply is to write."""
    helpers: list[ast.stmt] = []
    for each in prompt.statements:
        if isinstance(each, Definition) and each.name in to_be_written:
            helpers += [inner for inner in each.body if isinstance(inner, Import)]
        elif not isinstance(each, ast.Assign | ast.AnnAssign) or not used([each]) & to_be_written:
            helpers.append(each)
    return helpers


def _needed(statements: Sequence[ast.stmt], names: set[str]) -> list[ast.stmt]:
    """The classes among some statements, and whatever they and the `names` need."""
    names, taken = names | {"*", "annotations"}, set[ast.stmt]()
    while more := {each for each in statements if isinstance(each, ast.ClassDef) or bound([each]) & names} - taken:
        taken |= more
        names |= used(more)
    return [each for each in statements if each in taken]


def _for_candidate(imports: Sequence[ast.stmt]) -> list[ast.stmt]:
    """The tests' imports, which the reply would have too if both were one program. Test libraries are slow to load."""
    return [each for each in imports if not re.search(r"\b(?:pytest|unittest|__future__)\b", ast.unparse(each))]


def _modules(tests: list[ast.stmt]) -> set[str]:
    """The modules that the tests cannot do without."""
    modules, waiting = set(), list[ast.AST](tests)
    while waiting:
        node = waiting.pop()
        waiting += () if isinstance(node, ast.Try | ast.expr) else ast.iter_child_nodes(node)
        modules |= {each.name for each in node.names} if isinstance(node, ast.Import) else set()
        modules |= {node.module or "."} if isinstance(node, ast.ImportFrom) else set()
    return modules

"""Finds and runs test functions and classes. To the tests it is `pytest`, which a sandbox need not have."""

from __future__ import annotations

import io
import re
import sys
from collections.abc import Mapping
from functools import partial
from itertools import product
from types import GeneratorType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, NoReturn

__all__ = ["approx", "fail", "fixture", "main", "mark", "param", "raises", "skip"]


class Skipped(BaseException):
    pass


class BrokenTestError(BaseException):
    """A test cannot be run, whatever the candidate does."""


def skip(reason: str = "") -> NoReturn:
    raise Skipped(reason)


def fail(reason: str = "", pytrace: bool = True) -> NoReturn:
    raise AssertionError(reason)


def main(*arguments: Any) -> int:
    return 0


class raises:
    def __init__(self, expected: Any, *, match: Any = None) -> None:
        self._expected, self._pattern = expected, match

    def __enter__(self) -> raises:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> bool:
        if error is None:
            fail(f"It did not raise {getattr(self._expected, '__name__', self._expected)}.")
        self.type, self.value = kind, error
        return isinstance(error, self._expected) and (self._pattern is None or self.match(self._pattern))

    def match(self, pattern: Any) -> bool:
        return bool(re.search(pattern, str(self.value))) or fail(f"Its error says {str(self.value)!r}.")


class approx:
    __array_ufunc__ = None  # so that an array leaves the comparison to this

    def __init__(self, expected: Any, rel: Any = None, abs: Any = None, nan_ok: bool = False) -> None:
        self._expected, self._nan_ok = expected, nan_ok
        self._relative = rel if rel is not None else 1e-6 if abs is None else 0
        self._absolute = 1e-12 if abs is None else abs

    def __eq__(self, actual: object) -> bool:
        return self._is_near(actual, self._expected)

    def _is_near(self, actual: Any, expected: Any) -> bool:
        actual, expected = (each.tolist() if hasattr(each, "tolist") else each for each in (actual, expected))
        if isinstance(expected, Mapping):
            is_alike = isinstance(actual, Mapping) and {*actual} == {*expected}
            return is_alike and all(self._is_near(actual[key], expected[key]) for key in expected)
        if isinstance(expected, (list, tuple)):
            is_alike = isinstance(actual, (list, tuple)) and len(items := list(actual)) == len(expected)
            return is_alike and all(map(self._is_near, items, expected))
        if actual == expected or (self._nan_ok and expected != expected and actual != actual):
            return True
        try:
            tolerance = max(float(self._relative) * float(abs(expected)), self._absolute)
            return tolerance != float("inf") and bool(abs(actual - expected) <= tolerance)
        except TypeError:
            return False


class _Mark:
    def __init__(self, name: str, *arguments: Any, **keywords: Any) -> None:
        self.name, self.arguments, self.keywords = name, arguments, keywords

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if len(arguments) != 1 or keywords or not callable(test := arguments[0]):
            return _Mark(self.name, *arguments, **keywords)
        test.pytestmark = [*getattr(test, "pytestmark", ()), self]
        return test

    @property
    def skips(self) -> bool:
        return self.name in ("skip", "skipif", "xfail") and all(self.arguments[:1])


class _Marks:
    def __getattr__(self, name: str) -> _Mark:
        return _Mark(name)


mark = _Marks()


class param:
    def __init__(self, *values: Any, marks: Any = (), id: Any = None) -> None:
        self.values, self.marks = values, [marks] if isinstance(marks, _Mark) else list(marks)


def fixture(function: Any = None, *, scope: str = "function", autouse: bool = False) -> Any:
    if function is None:
        return partial(fixture, scope=scope, autouse=autouse)
    function.fixture = {"scope": scope, "autouse": autouse}
    return function


class _Captured(io.StringIO):
    def readouterr(self) -> Any:
        from collections import namedtuple

        text = self.getvalue()
        self.seek(0)
        self.truncate()
        return namedtuple("Captured", "out err")(text, "")  # type: ignore[call-arg]


@fixture
def capsys() -> Iterator[_Captured]:
    usual, sys.stdout = sys.stdout, (captured := _Captured())
    yield captured
    sys.stdout = usual


@fixture
def tmp_path() -> Any:
    import pathlib
    import tempfile

    return pathlib.Path(tempfile.mkdtemp())


def _parameters(function: Any) -> list[str]:
    """The names of the parameters that have no default, besides a method's `self`."""
    is_bound = hasattr(function, "__self__")
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    code = function.__code__
    return list(code.co_varnames[is_bound : code.co_argcount - len(function.__defaults__ or ())])


class _Fixtures:
    """The values of one test's parameters."""

    def __init__(self, sources: dict[str, Any], given: dict[str, Any], lasting: dict[str, Any]) -> None:
        self._sources = {name: each for name, each in sources.items() if _is_fixture(each)}
        self._values, self._lasting, self._open = {**lasting, **given}, lasting, list[GeneratorType]()

    def run(self, test: Any) -> None:
        try:
            for name in (name for name, source in self._sources.items() if source.fixture["autouse"]):
                self._value(name)
            result = self.call(test)
            if hasattr(result, "__await__"):
                __import__("asyncio").run(result)
            elif isinstance(result, GeneratorType):
                raise BrokenTestError(f"{test.__name__} is a generator, so its body would not run")
        finally:
            for generator in reversed(self._open):
                next(generator, None)

    def call(self, function: Any) -> Any:
        return function(**{name: self._value(name) for name in _parameters(function)})

    def _value(self, name: str) -> Any:
        if name not in self._values:
            if name not in self._sources:
                raise BrokenTestError(f'there is no fixture "{name}"')
            lasts, value = self._sources[name].fixture["scope"] != "function", self.call(self._sources[name])
            if type(value) is GeneratorType:
                self._open += [] if lasts else [value]
                self._lasting[f"{name} generator"], value = value, next(value)
            self._values[name] = value
            self._lasting.update({name: value} if lasts else {})
        return self._values[name]


def _is_fixture(value: Any) -> bool:
    return type(value).__name__ in ("function", "method") and "fixture" in getattr(value, "__dict__", ())


def _table(argnames: Any, argvalues: Any, ids: Any = None) -> tuple[Any, Any]:
    return argnames, argvalues


def _cases(marks: list[_Mark]) -> Iterator[tuple[dict[str, Any], bool]]:
    """Each combination of parameters, and whether it is skipped."""
    tables = []
    for each in (each for each in marks if each.name == "parametrize"):
        names, rows = _table(*each.arguments, **each.keywords)
        is_single = isinstance(names, str) and "," not in names
        names = names.replace(",", " ").split() if isinstance(names, str) else names
        tables.append([(names, row if type(row) is param else param(*[row] if is_single else row)) for row in rows])
    for case in product(*tables):
        values = {name: value for names, row in case for name, value in zip(names, row.values, strict=True)}
        yield values, any(each.skips for each in [*marks, *(each for _, row in case for each in row.marks)])


def _run_test_case(case: Any) -> None:
    """Run one test of a `unittest.TestCase`, and raise its first failure."""
    unittest, errors = sys.modules["unittest"], []
    result = unittest.TestResult()
    result.addError = result.addFailure = lambda test, info: errors.append(info[1])
    result.addSubTest = lambda test, subtest, info: errors.extend(info[1:2] if info else ())
    unittest.TestSuite([case]).run(result)
    if errors:
        raise errors[0]
    if result.skipped or result.expectedFailures:
        skip()


def _run(owner: Any, name: str, sources: dict[str, Any], given: dict[str, Any], lasting: dict[str, Any]) -> None:
    holder = owner() if owner else None
    test = getattr(holder, name) if owner else sources[name]
    own = {each: getattr(holder, each) for each in dir(owner) if _is_fixture(getattr(owner, each))} if owner else {}
    before, after = (
        getattr(holder, f"{step}_method", None) if owner else sources.get(f"{step}_function")
        for step in ("setup", "teardown")
    )
    if before:
        before(*[test][: len(_parameters(before))])
    try:
        _Fixtures({"capsys": capsys, "tmp_path": tmp_path, **sources, **own}, given, lasting).run(test)
    finally:
        if after:
            after(*[test][: len(_parameters(after))])


def collect(names: dict[str, Any], wanted: list[str], entry: str) -> Iterator[tuple[str, Callable[[], Any]]]:
    """The name of each test in the `wanted` functions and classes, and a function that runs it."""
    lasting = dict.fromkeys(("candidate", entry), names[entry]) if entry in names else {}
    for name in wanted:
        owner: Any = names[name] if isinstance(names[name], type) else None
        is_case = owner and "unittest" in sys.modules and issubclass(owner, sys.modules["unittest"].TestCase)
        if hasattr(owner, "setup_class"):
            owner.setup_class(*[owner][: len(_parameters(owner.setup_class))])
        for each in [each for each in dir(owner) if each.startswith("test")] if owner else [name]:
            test, title = (getattr(owner, each), f"{name}.{each}") if owner else (names[name], name)
            if not callable(test) or _is_fixture(test):
                continue
            if is_case:
                yield title, partial(_run_test_case, owner(each))
                continue
            marks = [*getattr(owner, "pytestmark", ()), *getattr(test, "pytestmark", ())]
            for number, (given, is_skipped) in enumerate(_cases(marks), 1):
                run: Any = skip if is_skipped else partial(_run, owner, each, names, given, lasting)
                yield f"{title}[{number}]" if given else title, run

import re
from typing import Any

from evalhub.engine.core.text import as_text
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.formats.columns import INPUTS, NAMES
from evalhub.engine.formats.shape import Shape, Values, without

TEST_COLUMNS = ("test", "tests", "test_list")
SETUP_COLUMNS = ("test_imports", "test_setup_code")
SIGNATURES = "signatures_to_define"
"""The column whose text follows the input, in a run without a template."""
_TESTS = re.compile(r"^[ \t]*(?:assert[ (]|def (?:check|test\w*)\(|self\.assert)", re.MULTILINE)
_SOLUTION = re.compile(r"(?![\[{]).*?\b(?:def|class|return|lambda|assert)\b", re.DOTALL)
_HEADER = re.compile(r"^(?:def|class)[ \t]+(\w+)[^\n#]*?:(?=[ \t]*(?:#.*)?$)", re.MULTILINE)
_CONSTRUCTOR = re.compile(r"[ \t]*\n\s*(def __init__\(.*?\))")


def are_tests(value: Any) -> bool:
    """Whether a cell holds Python tests: one text, or a list of them."""
    items = items if isinstance(items := structure_in(value), list) else [value]
    return any(isinstance(each, str) and _TESTS.search(each) for each in items)


def lines_of(value: Any) -> str:
    return "\n".join(map(as_text, items)) if isinstance(items := structure_in(value), list) else as_text(value)


class CodeTests(Shape):
    """Rows with a column of Python tests, as HumanEval's and MBPP's are. Neither that nor a solution is sent."""

    title = "Python test"
    grader = "code"

    def matches(self, values: Values) -> bool:
        if not any(are_tests(values.get(name)) for name in TEST_COLUMNS):
            return False
        targets = (as_text(values.get(name)).strip() for names in NAMES["target"] for name in names)
        return all(_SOLUTION.match(each) for each in targets if each)

    def convert(self, values: Values) -> Values:
        if "text" in values and not values.keys() & INPUTS:
            values = {"input": values["text"]} | without(values, "text")
        if signatures := _signatures(as_text(values.get("code")), lines_of(values.get("test_list"))):
            return values | {SIGNATURES: f"Write it in Python, and define it as:\n\n{signatures}"}
        return values


def _signatures(solution: str, tests: str) -> str:
    """The headers of what MBPP's tests call. Its tasks do not name their functions."""
    headers, solution = {}, solution.replace("\r\n", "\n")
    for header in _HEADER.finditer(solution):
        if re.search(rf"\b{header[1]}\b", tests):
            constructor = _CONSTRUCTOR.match(solution, header.end())
            headers[header[1]] = header[0] + (f"\n    {constructor[1]}:" if constructor else "")
    return "\n\n".join(headers.values())

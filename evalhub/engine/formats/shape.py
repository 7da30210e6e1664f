"""What a reader of one published data set's rows must do."""

from typing import Any, ClassVar, Protocol

from evalhub.engine.core.registry import Registry

Values = dict[str, Any]
"""A record, keyed by `column_key`."""


class Shape(Protocol):
    title: ClassVar[str]
    grader: ClassVar[str]
    """The grader that suits it."""

    def matches(self, values: Values) -> bool:
        """Whether a row has this shape. A file has it if its first row does, and most others."""

    def convert(self, values: Values) -> Values:
        """The row under EvalHub's column names. Raise `ValueError` with the cause if it is broken."""


shapes: Registry[type[Shape]] = Registry("suite shape", "evalhub.suite_shapes")


def without(values: Values, *keys: str) -> Values:
    return {key: value for key, value in values.items() if key not in keys}

"""Validated settings, with the same error messages in the CLI, the API and the pages."""

import ast
import inspect
import sys
from collections.abc import Collection, Iterable
from functools import cache
from itertools import pairwise
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import clean, shorten

Part = TypeVar("Part", bound="Options")
_PLAINER = {
    "model_type": "should be an object",
    "int_parsing": "should be a whole number",
    "float_parsing": "should be a number",
}


@cache
def _field_docstrings(module: str) -> dict[tuple[str, str], str]:
    """The docstrings that follow the fields of a module's classes, by the names of the class and the field."""
    classes = (
        node for node in ast.parse(inspect.getsource(sys.modules[module])).body if isinstance(node, ast.ClassDef)
    )
    return {
        (node.name, ast.unparse(field.target)): inspect.cleandoc(str(after.value.value))
        for node in classes
        for field, after in pairwise(node.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr) and isinstance(after.value, ast.Constant)
    }


class Documented(BaseModel):
    """A model whose fields' docstrings are their descriptions.

    pydantic's `use_attribute_docstrings` searches every loaded module for each class, at half a second a command.
    """

    model_config = ConfigDict(defer_build=True)

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords: Any) -> None:
        docstrings = _field_docstrings(cls.__module__) if cls.__module__.startswith("evalhub.") else {}
        for name, field in cls.model_fields.items():
            field.description = docstrings.get((cls.__name__, name), field.description)


class Options(Documented):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def parse(cls, data: Any) -> Self:
        try:
            return cls.model_validate(_clean_texts(data))
        except ValidationError as error:
            raise InputError(" ".join(cls._explain(problem) for problem in error.errors()[:5])) from None

    @classmethod
    def require_options(cls, given: Iterable[str], known: Collection[str]) -> None:
        if unknown := set(given).difference(known):
            raise InputError(f'"{shorten(min(unknown), 60)}" is not an option. The options are: {", ".join(known)}.')

    def part(self, kind: type[Part]) -> Part:
        """The fields that another class has too, as an instance of that class."""
        return kind.parse({name: getattr(self, name) for name in self.model_fields_set & kind.model_fields.keys()})

    @classmethod
    def _explain(cls, problem: Any) -> str:
        name = ".".join(str(part) for part in problem["loc"])
        if problem["type"] == "extra_forbidden":
            valid = ", ".join(cls.model_fields) or "none"
            return f'"{name}" is not an option.' + (f" The options are: {valid}." if "." not in name else "")
        message = problem["msg"].removeprefix("Value error, ").replace("Input should", "should").rstrip(".")
        message = _PLAINER.get(problem["type"], message)
        return f"{name}: {message}." if name else f"{message[:1].upper()}{message[1:]}."


def _clean_texts(data: Any) -> Any:
    # A NaN is left in, to be refused: cleaned to None, it would turn a bad budget into no budget.
    if isinstance(data, dict):
        return {clean(key): _clean_texts(value) for key, value in data.items()}
    return data if isinstance(data, float) else clean(data)

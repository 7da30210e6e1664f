"""Validated settings, with the same error messages in the CLI, the API and the pages."""

from collections.abc import Collection, Iterable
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


class Options(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True, use_attribute_docstrings=True
    )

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

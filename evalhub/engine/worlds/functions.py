"""A typed Python function as a tool: its schema, and a model's arguments bound to it."""

import inspect
import json
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple, get_type_hints

from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from evalhub.engine.core.errors import ToolError
from evalhub.engine.core.messages import Tool
from evalhub.engine.core.text import as_text, dumps, shorten

REQUIRED = inspect.Parameter.empty
_MANY = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


class Parameter(NamedTuple):
    adapter: TypeAdapter[Any]
    schema: dict[str, Any]
    default: Any

    def convert(self, value: Any) -> Any:
        """Validate an argument. Models and scenarios write an absent value as "", and a list or object as JSON text."""
        if self.default is not REQUIRED and (value is None or (value == "" and self.default is None)):
            return self.default
        if isinstance(value, str) and self.schema.get("type") in ("array", "object"):
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        return self.adapter.validate_python(value)


@lru_cache(256)  # bounded, because each rollout has its own copies of the classes in a tools file
def _typed(annotation: Any) -> tuple[TypeAdapter[Any], dict[str, Any]]:
    try:
        adapter = TypeAdapter(annotation, config=ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False))
    except PydanticUserError:  # a model or a dataclass has a configuration of its own
        adapter = TypeAdapter(annotation)
    schema = adapter.json_schema()
    choices = [choice for choice in schema.get("anyOf", ()) if choice != {"type": "null"}]
    return adapter, choices[0] if len(choices) == 1 and "$defs" not in schema else schema


class Function:
    """A function, a method, a partial or a callable object."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.defined, self._given = (
            (function.func, function.keywords) if isinstance(function, partial) else (function, {})
        )
        self.description = " ".join((inspect.getdoc(self.defined) or "").split())

    @cached_property
    def open_parameters(self) -> dict[str, inspect.Parameter]:
        """The named parameters that a caller is to fill in, which those that a partial has filled in are not."""
        found = inspect.signature(self.function).parameters
        return {
            name: each for name, each in found.items() if name not in ("self", *self._given) and each.kind not in _MANY
        }

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        annotated = self.defined if hasattr(self.defined, "__name__") else type(self.defined).__call__
        hints = get_type_hints(annotated, include_extras=True)
        return {
            name: Parameter(*_typed(hints.get(name, Any)), parameter.default)
            for name, parameter in self.open_parameters.items()
        }

    def as_tool(self, name: str, spelled: Mapping[str, str] | None = None, description: str = "") -> Tool:
        """The function's schema, as a model is shown it. `spelled` has other names for its parameters."""
        properties, required, definitions = {}, [], dict[str, Any]()
        for own, (_, schema, default) in self.parameters.items():
            shown = (spelled or {}).get(own, own)
            properties[shown] = {key: value for key, value in schema.items() if key != "$defs"}
            definitions |= schema.get("$defs", {})
            if default is REQUIRED:
                required.append(shown)
            elif default and isinstance(default, str | int | float):
                properties[shown]["default"] = default
        schema = {"type": "object", "properties": properties, "required": required}
        return Tool(name, description or self.description, schema | ({"$defs": definitions} if definitions else {}))

    def bind(
        self, arguments: Mapping[str, Any], spelled: Mapping[str, str] | None = None, as_is: Collection[str] = ()
    ) -> dict[str, Any]:
        """Every parameter's value, with defaults filled in. Those named in `as_is` are not converted."""
        names = {(spelled or {}).get(own, own): own for own in self.parameters}
        if unknown := arguments.keys() - names.keys():
            known = ", ".join(names) or "none"
            raise ToolError(f'It has no argument "{shorten(min(unknown), 60)}". Its arguments are: {known}.')
        bound = {}
        for shown, own in names.items():
            parameter = self.parameters[own]
            if shown not in arguments and parameter.default is REQUIRED:
                raise ToolError(f'The argument "{shown}" is missing.')
            value = arguments.get(shown)
            try:
                bound[own] = value if shown in as_is else parameter.convert(value)
            except ValidationError as error:
                cause = error.errors()[0]["msg"].replace("Input should", "should").removeprefix("Value error, ")
                raise ToolError(f'The argument "{shown}" {cause}, and is {shorten(dumps(value), 80)}.') from None
        return bound


def plain(value: Any) -> Any:
    """What a tool returned, as JSON's types."""
    return value if isinstance(value, str) else to_jsonable_python(value, exclude_none=True, fallback=_unpacked)


def _unpacked(value: Any) -> Any:
    """A pandas frame or series, or a NumPy array, in full, which its text is not. Anything else is its text."""
    if hasattr(value, "iloc"):
        return value.to_dict("records") if hasattr(value, "columns") else value.to_dict()
    return value.tolist() if hasattr(value, "tolist") else str(value)


def result_text(value: Any) -> str:
    return "Done." if value is None else as_text(plain(value))

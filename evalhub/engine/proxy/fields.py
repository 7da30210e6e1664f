"""Reading the fields of a request's JSON, with errors that name the field and its value."""

from collections.abc import Callable
from typing import Any, TypeVar

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import dumps, shorten

Json = dict[str, Any]
Value = TypeVar("Value")
_KINDS: dict[type, str] = {str: "text", bool: "true or false", int: "a whole number", dict: "an object", list: "a list"}


def quoted(value: Any) -> str:
    return shorten(dumps(value), 80)


def optional(source: Json, key: str, kind: type[Value]) -> Value:
    """A field of this type. One that is absent or null is the type's empty value."""
    if type(value := source.get(key)) is kind:
        return value
    return kind() if value is None else required(source, key, kind)


def required(source: Json, key: str, kind: type[Value]) -> Value:
    if type(value := source.get(key)) is not kind:
        raise InputError(f'"{key}" should be {_KINDS[kind]}, and is {"missing" if value is None else quoted(value)}.')
    return value


def read_each(source: Json, key: str, read: Callable[[Json], object]) -> None:
    """Read each object of a list. An error gets the object's place in front of it."""
    for index, item in enumerate(optional(source, key, list)):
        try:
            if type(item) is not dict:
                raise InputError(f"It should be an object, and is {quoted(item)}.")
            read(item)
        except InputError as error:
            raise InputError(f"{key}[{index}]: {error}") from None


def unsupported(what: str, way_out: str = "Leave it out.") -> InputError:
    return InputError(f"EvalHub's proxy cannot pass on {what}. {way_out}")

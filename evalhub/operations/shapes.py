"""What kind of value a request's field takes, for the doors that build a flag, a control or a parser from it."""

from dataclasses import dataclass, field
from enum import EnumType
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BeforeValidator
from pydantic.fields import FieldInfo


@dataclass
class FieldShape:
    kind: Any = str
    """The class of the value, or of a list's items."""
    is_list: bool = False
    choices: tuple[str, ...] = ()
    marks: list[Any] = field(default_factory=list)
    """The metadata of every `Annotated` in the field's type."""
    default: str | None = None
    """The default as help text shows it, or None if it goes without saying."""

    @property
    def parses_text(self) -> bool:
        """Whether the field reads text in its own way, as a share reads "2%"."""
        return any(isinstance(mark, BeforeValidator) for mark in self.marks)


def shape_of(info: FieldInfo) -> FieldShape:
    shape, kind = FieldShape(marks=list(info.metadata)), info.annotation
    while (origin := get_origin(kind)) in (Annotated, Union, UnionType, list):
        arguments = [each for each in get_args(kind) if each is not NoneType]
        shape.is_list |= origin is list
        shape.marks += arguments[1:] if origin is Annotated else []
        kind = str if origin in (Union, UnionType) and len(arguments) > 1 else arguments[0]
    if origin is Literal:
        shape.choices = get_args(kind)
    elif isinstance(kind, EnumType):
        shape.choices = tuple(map(str, kind.__members__.values()))
    else:
        shape.kind = origin or kind
    if type(info.default) in (int, float) or (isinstance(info.default, str) and info.default):
        shape.default = f"{info.default:g}" if isinstance(info.default, float) else str(info.default)
    return shape

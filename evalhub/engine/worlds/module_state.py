"""Tells whether the calls of a tools file have changed its module variables."""

import operator
from collections import deque
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import PurePath
from types import CellType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any
from uuid import UUID

MAX_OBJECTS = 20_000
"""A file that holds more is taken to have state, because looking through it after each call would be slow."""
_OWN_MODULE = "evalhub_user_"
_STATELESS_MODULES = frozenset(
    "builtins types typing __future__ _abc _thread re pathlib logging datetime decimal fractions uuid enum".split()
)


class ModuleState:
    """The objects that a copy of the user's file holds, compared by identity."""

    def __init__(self, names: dict[str, Any], other_copy: dict[str, Any]) -> None:
        """A file whose copies start with different values, such as a temporary folder's name, has state at once."""
        self._names = names
        self._at_first = _objects_in(names)
        if _plain_values(self._at_first) != _plain_values(_objects_in(other_copy)):
            self._at_first = None

    def has_changed(self) -> bool:
        now = self._at_first and _objects_in(self._names)
        if not now or not self._at_first or len(now) != len(self._at_first):
            return True
        return not all(map(operator.is_, now, self._at_first))


def _objects_in(names: dict[str, Any]) -> list[object] | None:
    """The objects that a module holds, in a fixed order. None if there are too many, or one could change unseen."""
    found, opened = [names, *_variables(names)], {id(names)}
    for value in found:
        if value is None or isinstance(value, str | int | float) or id(value) in opened:
            continue
        if _is_opaque(value):
            return None
        opened.add(id(value))
        found.extend(_parts(value))
        if len(found) > MAX_OBJECTS:
            return None
    return found


def _is_opaque(value: object) -> bool:
    """Whether it is a library's object that could change unseen, such as a connection or a data frame."""
    if isinstance(value, Iterator | bytearray):
        return True
    module = type(value).__module__
    is_seen = isinstance(value, dict | list | tuple | set | deque | type | ModuleType) or _is_own(module)
    return not (is_seen or callable(value) or module.partition(".")[0] in _STATELESS_MODULES)


def _plain_values(objects: list[object] | None) -> list[object]:
    return [value for value in objects or () if isinstance(value, str | bytes | int | float | PurePath | date | UUID)]


def _variables(names: Any) -> list[object]:
    return [value for name, value in list(names.items()) if not str(name).startswith("__")]


def _is_own(module: object) -> bool:
    return str(module).startswith(_OWN_MODULE)


def _parts(value: object) -> Iterable[object]:
    match value:
        case dict():
            return [*value, *value.values()]
        case list() | tuple() | set() | frozenset() | deque():
            return list(value)
        case MethodType():
            return [value.__self__]
        case CellType():
            return [value.cell_contents] if value != CellType() else []
        case FunctionType() if _is_own(value.__module__):
            return [*(value.__closure__ or ()), *(value.__defaults__ or ()), *_variables(vars(value))]
        case ModuleType() | type():
            return _variables(vars(value)) if _is_own(getattr(value, "__module__", value.__name__)) else []
    if _is_own(type(value).__module__) or isinstance(value, SimpleNamespace):
        slots = [getattr(value, name, None) for name in getattr(type(value), "__slots__", ())]
        return [*slots, *_variables(getattr(value, "__dict__", {}))]
    return []

"""The types whose values are copied between the checker and the candidate, and how each is taken apart and rebuilt."""

from __future__ import annotations

import sys
from collections import Counter, OrderedDict, UserList, UserString, defaultdict, deque
from collections.abc import Mapping, Set
from itertools import chain
from operator import attrgetter, is_

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

_DATE, _TIME = ("year", "month", "day"), ("hour", "minute", "second", "microsecond", "tzinfo")
VALUES: dict[str, Callable[[Any], Sequence[Any]]] = {
    "builtins.complex": attrgetter("real", "imag"),
    "builtins.range": attrgetter("start", "stop", "step"),
    "builtins.slice": attrgetter("start", "stop", "step"),
    "fractions.Fraction": attrgetter("numerator", "denominator"),
    "datetime.date": attrgetter(*_DATE),
    "datetime.time": attrgetter(*_TIME),
    "datetime.datetime": attrgetter(*_DATE, *_TIME),
    "datetime.timedelta": attrgetter("days", "seconds", "microseconds"),
    "datetime.timezone": lambda zone: [zone.utcoffset(None)],
    "zoneinfo.ZoneInfo": lambda zone: [zone.key],
    "re.Pattern": attrgetter("pattern", "flags"),
    **dict.fromkeys(("decimal.Decimal", "pathlib.PosixPath", "uuid.UUID"), lambda value: [str(value)]),
}
"""Immutable types by name, each with a function that gives the arguments of its constructor."""
CONTAINERS: dict[str, Any] = {
    kind.__name__: kind for kind in (list, dict, set, bytearray, deque, Counter, OrderedDict, defaultdict)
}
BASES = (bool, int, float, complex, str, bytes, tuple, frozenset, Counter, OrderedDict, deque, list, dict, set)
"""The types as which an instance of a subclass is compared."""
_RAW_DTYPES = "biufcSUmM"


def name_of(kind: type) -> str:
    return f"{str(kind.__module__).partition('.')[0]}.{kind.__name__}"


def rebuilt(name: str, parts: list[Any]) -> Any:
    if name not in VALUES:
        raise ValueError(name)
    module, _, kind = name.partition(".")
    return getattr(__import__(module), "compile" if module == "re" else kind)(*parts)


def is_array(value: Any) -> bool:
    return name_of(type(value)) == "numpy.ndarray" and value.dtype.kind in _RAW_DTYPES + "O"


def is_numpy_scalar(value: Any) -> bool:
    return "numpy" in sys.modules and isinstance(value, sys.modules["numpy"].generic) and value.dtype.kind in "biufcmM"


def from_buffer(dtype: str, data: bytes) -> Any:
    """A flat NumPy array. NumPy itself refuses a type that holds pointers."""
    import numpy

    return numpy.frombuffer(data, dtype)


def new_container(kind: str, settings: list[Any]) -> Any:
    if kind == "ndarray":
        import numpy

        return numpy.zeros(*settings)
    return deque(maxlen=settings[0]) if kind == "deque" else CONTAINERS[kind]()


def settings_of(container: Any) -> list[Any]:
    """What `new_container` needs besides the kind."""
    if is_array(container):
        return [list(container.shape), container.dtype.str]
    return [container.maxlen] if type(container) is deque else []


def _slots(kind: type) -> list[str]:
    members = (item for base in kind.__mro__ for item in vars(base).items())
    return [name for name, member in members if type(member).__name__ == "member_descriptor"]


def contents(container: Any) -> list[Any]:
    """What a container holds, or an instance's attributes, as a flat list."""
    kind = type(container)
    if kind in (list, set, deque):
        return list(container)
    if isinstance(container, dict):
        pairs = chain.from_iterable(container.items())
        return [container.default_factory, *pairs] if isinstance(container, defaultdict) else list(pairs)
    if kind is bytearray:
        return [bytes(container)]
    if is_array(container):
        return list(container.flat) if container.dtype.kind == "O" else [container.tobytes()]
    slots = {name: getattr(container, name) for name in _slots(kind) if hasattr(container, name)}
    return contents({**getattr(container, "__dict__", {}), **slots})


def is_unchanged(now: list[Any], before: list[Any]) -> bool:
    if len(now) == len(before) == 1 and type(now[0]) is type(before[0]) is bytes:
        return now == before
    return len(now) == len(before) and all(map(is_, now, before))


def fill(container: Any, items: list[Any]) -> None:
    """Replace what a container holds with the `contents` of its copy."""
    kind = type(container)
    if kind is defaultdict:
        container.default_factory, *items = items
    if kind in CONTAINERS.values():
        container.clear()
        if isinstance(container, dict):
            for at in range(0, len(items), 2):
                container[items[at]] = items[at + 1]
        else:
            (container.update if kind is set else container.extend)(items[0] if kind is bytearray else items)
    elif is_array(container):
        if container.dtype.kind == "O":
            for at, item in enumerate(items):
                container.flat[at] = item
        elif container.nbytes:
            container.flat = from_buffer(container.dtype.str, items[0])
    else:
        slots, attributes = _slots(kind), getattr(container, "__dict__", {})
        attributes.clear()
        for at in range(0, len(items), 2):
            if items[at] in slots:
                object.__setattr__(container, items[at], items[at + 1])
            elif not callable(getattr(kind, items[at], None)):  # or it could stand in for a method that tests call
                attributes[items[at]] = items[at + 1]


def base_of(value: Any) -> Any:
    return next((base for base in BASES if isinstance(value, base)), None)


def plain(value: Any) -> Any:
    """The data that an object of another type stands for, such as a named tuple's tuple. Otherwise NotImplemented."""
    import numbers

    if isinstance(value, str):
        return "".join(str.__iter__(value))
    if base := base_of(value):
        return base(value)
    if isinstance(value, (UserList, UserString)):
        return value.data
    if "numpy" in sys.modules and isinstance(value, sys.modules["numpy"].ndarray):
        return sys.modules["numpy"].asarray(value)
    if isinstance(value, numbers.Rational):
        return rebuilt("fractions.Fraction", [int(value.numerator), int(value.denominator)])
    forms: list[tuple[Any, Any]] = [(Mapping, dict), (Set, set), (numbers.Real, float), (numbers.Complex, complex)]
    return next((form(value) for kind, form in forms if isinstance(value, kind)), NotImplemented)

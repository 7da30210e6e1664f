"""Python values as JSON, for messages between the checker and the candidate. Decoding runs no sender's code.

Plain data is copied. A mutable container is numbered, and its copy is kept in step, so that changes in place, identity
and cycles all carry over. Anything else stays where it is, and the other side gets a proxy.
"""

from __future__ import annotations

import sys
from enum import Enum
from itertools import count
from types import BuiltinFunctionType, CodeType, CoroutineType, FrameType, FunctionType, ModuleType, TracebackType

from evalhub.engine.grading.code.harness import copies
from evalhub.engine.grading.code.harness.proxies import Proxy, describe, new_proxy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_KEPT_IN_STEP = 200
"""Containers from earlier calls. Each is searched for changes at every call."""
_SCALARS = {type(None), bool, int, float, str}
_CONSTANTS: dict[str, Any] = {
    repr(each): each for each in (NotImplemented, ..., type(None), object, *copies.BASES, *copies.CONTAINERS.values())
}
_CONSTANT_NAMES = {id(value): name for name, value in _CONSTANTS.items()}
_NEVER_LENT = (FrameType, CodeType, ModuleType, TracebackType)
_OF_THE_HARNESS = ("__main__", "evalhub", "pytest", "unittest")
"""The modules whose exceptions the candidate cannot raise in the checker: one of them would skip a test."""


def _is_error_class(value: Any) -> bool:
    return issubclass(type(value), type) and issubclass(value, BaseException)


class Codec:
    def __init__(self, peer: Any) -> None:
        self._peer = peer
        self.classes: dict[str, Any] = {}
        """The classes that both sides define, by name. Their instances are copied."""
        self._shared: dict[int, list[Any]] = {}
        """By number, a container and its contents as they were last sent or received."""
        self._numbers: dict[int, int] = {}
        self._counter = count(peer.is_checker, 2)
        self._queue: list[int] = []
        self._lent: dict[int, Any] = {}
        self._proxies: dict[int, Proxy] = {}
        self._errors: dict[tuple[str, str], Any] = {}

    def pack(self, values: list[Any], is_outermost: bool) -> list[Any]:
        """A message with these values, and with each container that is new or has changed."""
        forgotten = self._forget() if is_outermost and self._peer.is_checker else []
        self._queue = list(self._shared) if is_outermost or len(self._shared) < MAX_KEPT_IN_STEP else []
        said, containers = self._all(values), []
        for number in self._queue:  # it grows, so a long linked list needs no recursion
            container, before = entry = self._shared[number]
            now = copies.contents(container)
            if before is None or not copies.is_unchanged(now, before):
                entry[1] = now
                containers.append([number, type(container).__name__, copies.settings_of(container), self._all(now)])
        return [said, containers, forgotten]

    def unpack(self, message: list[Any]) -> list[Any]:
        said, containers, forgotten = message
        for number in forgotten:
            self._drop(number)
        for number, kind, settings, _ in containers:
            if number not in self._shared:
                is_own = kind in self.classes
                self._keep(
                    number, object.__new__(self.classes[kind]) if is_own else copies.new_container(kind, settings)
                )
        # An instance needs its attributes before it can be hashed, and what it holds was numbered after it.
        for number, _, _, items in sorted(containers, key=lambda each: (each[1] not in self.classes, -each[0])):
            entry = self._shared[number]
            copies.fill(entry[0], self._read_all(items))
            entry[1] = copies.contents(entry[0])
        return self._read_all(said)

    def has_lent(self, value: Any) -> bool:
        return id(value) in self._lent

    def _keep(self, number: int, container: Any) -> int:
        self._shared[number], self._numbers[id(container)] = [container, None], number
        return number

    def _drop(self, number: int) -> None:
        if entry := self._shared.pop(number, None):
            del self._numbers[id(entry[0])]

    def _forget(self) -> list[int]:
        """Stop keeping in step what the tests no longer hold, and the oldest of what they do."""
        forgotten = []
        for number in list(self._shared):
            entry = self._shared[number]
            is_spare = sys.getrefcount(entry[0]) <= 2 or len(self._shared) > MAX_KEPT_IN_STEP
            if entry[1] is None or (is_spare and copies.is_unchanged(copies.contents(entry[0]), entry[1])):
                self._drop(number)
                forgotten.append(number)
        return forgotten

    def _all(self, values: Any) -> list[Any]:
        return list(values) if {*map(type, values)} <= _SCALARS else [self._encoded(each) for each in values]

    def _encoded(self, value: Any) -> Any:
        kind: Any = type(value)
        if kind in _SCALARS:
            return value
        if kind is tuple or kind is frozenset:
            return [kind.__name__, self._all(value)]
        if kind is bytes:
            return ["bytes", value.hex()]
        if issubclass(kind, Proxy):
            return ["yours", value._handle_]
        is_common = self.classes.get(kind.__name__) is kind
        if is_common and isinstance(value, Enum):
            return ["member", kind.__name__, self._encoded(value.value)]
        if is_common and isinstance(value, tuple):
            return ["record", kind.__name__, self._all(value)]
        if isinstance(value, BaseException):
            attributes = tuple(item for item in vars(value).items() if not item[0].startswith("_"))
            return ["error", self._all([kind, value.args, attributes, str(value)])]
        is_common = is_common and not copies.base_of(value)
        if is_common or copies.CONTAINERS.get(kind.__name__) is kind or copies.is_array(value):
            number = self._numbers.get(id(value))
            self._queue.append(self._keep(next(self._counter), value) if number is None else number)
            return ["shared", self._queue[-1]]
        if (name := copies.name_of(kind)) in copies.VALUES:
            return ["value", name, self._all(copies.VALUES[name](value))]
        if copies.is_numpy_scalar(value):
            return ["numpy", value.dtype.str, value.tobytes().hex()]
        return self._by_name(value) or self._lend(value)

    def _by_name(self, value: Any) -> list[Any] | None:
        """A constant, a class or a library's function that the other side has too."""
        if id(value) in _CONSTANT_NAMES:
            return ["constant", _CONSTANT_NAMES[id(value)]]
        if not isinstance(value, (type, FunctionType, BuiltinFunctionType)):
            return None
        module, name = str(value.__module__), value.__name__
        if self.classes.get(name) is value:
            return ["class", name]
        if isinstance(value, type) and issubclass(value, BaseException):
            self._errors[module, name] = value
            return ["raises", module, name, self._all([base for base in value.__bases__ if _is_error_class(base)])]
        is_library = module.partition(".")[0] not in _OF_THE_HARNESS and self._peer.is_checker
        return (
            ["library", module, name] if is_library and getattr(sys.modules.get(module), name, None) is value else None
        )

    def _lend(self, value: Any) -> list[Any]:
        if self._peer.is_checker and isinstance(value, _NEVER_LENT):
            raise TypeError(f"the code under test cannot be given a {type(value).__name__}")
        self._lent[id(value)] = value
        return ["coroutine" if type(value) is CoroutineType else "mine", id(value), describe(value)]

    def _read_all(self, items: list[Any]) -> list[Any]:
        return items if {*map(type, items)} <= _SCALARS else [self._decoded(each) for each in items]

    def _decoded(self, item: Any) -> Any:
        if type(item) in _SCALARS:
            return item
        match item:
            case ["shared", number]:
                return self._shared[number][0]
            case ["tuple", list(items)]:
                return tuple(self._read_all(items))
            case ["frozenset", list(items)]:
                return frozenset(self._read_all(items))
            case ["bytes", digits]:
                return bytes.fromhex(digits)
            case ["yours", handle]:
                return self._lent[handle]
            case ["mine", int(handle), description]:
                if handle not in self._proxies:
                    self._proxies[handle] = new_proxy(self._peer, handle, description)
                return self._proxies[handle]
            case ["coroutine", *lent]:
                return self._awaited(self._decoded(["mine", *lent]))
            case ["value", name, list(parts)]:
                return copies.rebuilt(name, self._read_all(parts))
            case ["numpy", dtype, digits]:
                return copies.from_buffer(dtype, bytes.fromhex(digits))[0]
            case ["constant", name]:
                return _CONSTANTS[name]
            case ["class", name]:
                return self.classes[name]
            case ["member", name, value] if issubclass(self.classes[name], Enum):
                return self.classes[name](self._decoded(value))
            case ["record", name, list(items)]:
                return tuple.__new__(self.classes[name], self._read_all(items))
            case ["raises", str(module), str(name), list(bases)]:
                return self._error_class(module, name, self._read_all(bases))
            case ["error", list(parts)]:
                return _error(*self._read_all(parts))
            case ["library", module, name] if not self._peer.is_checker:
                return getattr(__import__(module, fromlist=[name]), name)
        raise ValueError("not a value")

    async def _awaited(self, coroutine: Proxy) -> Any:
        return self._peer.ask("await", coroutine)

    def _error_class(self, module: str, name: str, bases: list[Any]) -> Any:
        """The class itself if this side has it, or else one with its name and bases."""
        if (module, name) not in self._errors:
            is_open = module in sys.modules and module.partition(".")[0] not in _OF_THE_HARNESS
            found = vars(sys.modules[module]).get(name) if is_open else None
            if not _is_error_class(found) or str(found.__module__).partition(".")[0] in _OF_THE_HARNESS:
                members = {"__module__": module, "__str__": _error_text}
                found = type(name, tuple(filter(_is_error_class, bases)) or (Exception,), members)
            self._errors[module, name] = found
        return self._errors[module, name]


def _error_text(error: BaseException) -> str:
    return str(vars(error).get("_text_", BaseException.__str__(error)))


def _error(kind: Any, arguments: Any, attributes: Any, text: str) -> BaseException:
    if not _is_error_class(kind):
        raise ValueError("not an exception")
    error: BaseException = kind.__new__(kind, *arguments)
    try:
        next(base for base in kind.__mro__ if base.__module__ == "builtins").__init__(error, *arguments)
    except TypeError:
        error.args = tuple(arguments)
    vars(error).update(((name, value) for name, value in attributes if not name.startswith("_")), _text_=text)
    return error

"""Stand-ins for objects that stay in the other process, such as functions, generators and instances.

In the checker, a proxy never shows the candidate a value that it is compared with. It asks for the plain data that its
object stands for, and compares that.
"""

from __future__ import annotations

import operator
import re
from functools import cache
from types import GeneratorType

from evalhub.engine.grading.code.harness.copies import BASES, base_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_ARITHMETIC = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift".split()
_COMPARISONS = "eq ne lt le gt ge contains".split()
_OPERATORS = {*_COMPARISONS, *(side + name for name in _ARITHMETIC for side in ("", "r", "i"))}
_TELLING = {*_COMPARISONS, *(side + name for name in ("sub", "truediv", "xor", "and", "or") for side in ("", "r", "i"))}
"""The operators whose other operand may be the expected value, as in `abs(result - 0.5) < 1e-6`."""
_TELLING_METHODS = ("startswith", "endswith", "issubset", "issuperset", "isdisjoint")
_OTHERS = (
    "call len iter next reversed getitem setitem delitem bool hash str repr format int float complex index round "
    "floor ceil trunc neg pos abs invert enter exit instancecheck subclasscheck fspath"
).split()
SPECIAL_METHODS = frozenset({*_OPERATORS, *_OTHERS})
DESCRIPTIVE = ("__name__", "__qualname__", "__doc__")
_SEEN_AS: dict[str, Any] = {kind.__name__: kind for kind in (*BASES, GeneratorType, re.Match)}


@cache
def _methods_of(kind: type) -> str:
    members = {name: member for base in reversed(kind.__mro__) for name, member in vars(base).items()}
    return " ".join(sorted(name for name in SPECIAL_METHODS if members.get(f"__{name}__") is not None))


def describe(value: Any) -> list[str]:
    """The arguments of `proxy_class` for an object."""
    kind: Any = type(value)
    seen_as = base_of(value) or (kind if kind in _SEEN_AS.values() else None)
    return [kind.__name__, seen_as.__name__ if seen_as else "", _methods_of(kind)]


class Proxy:
    __slots__ = ("__weakref__", "_handle_", "_peer_")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in DESCRIPTIVE:
            raise AttributeError(name)
        if name in _TELLING_METHODS and self._peer_.is_checker and not self._peer_.tested_classes:
            return getattr(self._peer_.ask("plain", self), name)
        return self._peer_.ask("getattr", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._peer_.ask("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        self._peer_.ask("delattr", self, name)

    def __copy__(self) -> Any:
        return self._peer_.ask("copy", self, False)

    def __deepcopy__(self, memo: Any) -> Any:
        return self._peer_.ask("copy", self, True)


def new_proxy(peer: Any, handle: int, description: list[str]) -> Proxy:
    proxy: Proxy = proxy_class(*description)()
    object.__setattr__(proxy, "_peer_", peer)
    object.__setattr__(proxy, "_handle_", handle)
    return proxy


@cache
def proxy_class(name: str, seen_as: str, methods: str) -> type:
    """A class with the name and the special methods of the object's own, so that `callable` and the like hold."""
    members: dict[str, Any] = {f"__{each}__": _forwarder(each) for each in SPECIAL_METHODS & {*methods.split()}}
    if seen_as:
        members["__class__"] = property(lambda _: _SEEN_AS[seen_as])  # which isinstance reads
    return type(name, (Proxy,), members)


def _forwarder(name: str) -> Callable[..., Any]:
    def forward(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        peer = self._peer_
        if name == "exit":
            arguments = (*arguments[:2], None)  # a traceback leads to every frame
        if peer.is_checker and name in _TELLING and not _may_see(self, name, arguments[0]):
            return _worked_out_here(self, name, arguments[0])
        if peer.is_checker and name == "hash" and (data := peer.ask("plain", self)) is not NotImplemented:
            return hash(data)
        result = peer.ask("special", self, name, arguments, tuple(keywords.items()))
        if isinstance(result, Proxy):
            is_operand = self._handle_ in peer.constructed and (name in _OPERATORS or name in ("neg", "pos"))
            is_made = is_operand or (name == "call" and self._handle_ in peer.tested_classes)
            (peer.constructed.add if is_made else peer.constructed.discard)(result._handle_)
        return result

    return forward


def _may_see(proxy: Any, name: str, other: Any) -> bool:
    """Whether the candidate may be shown an operand: one of its own objects, or a test of a class's operator."""
    if not isinstance(other, Proxy):
        return name not in ("eq", "ne") and proxy._handle_ in proxy._peer_.constructed
    return name not in ("eq", "ne") or not any(each._peer_.ask("equals_anything", each) for each in (proxy, other))


def _worked_out_here(proxy: Any, name: str, other: Any) -> Any:
    if name in ("eq", "ne") and isinstance(other, Proxy):
        return name == "ne"
    data = proxy._peer_.ask("plain", proxy)
    if data is NotImplemented or isinstance(data, Proxy):
        return other in iter(proxy) if name == "contains" else NotImplemented
    return getattr(operator, name[1:])(other, data) if name[0] == "r" else getattr(operator, name)(data, other)

"""Extensions by name. The built-ins are entry points like any other, and load on first use."""

from functools import cache
from importlib.metadata import entry_points
from typing import Generic, TypeVar

from evalhub.engine.core.errors import InputError

T = TypeVar("T")
_installed = cache(entry_points)
"""The entry points of all groups, read once, since each scan reads the metadata of every installed package."""


class Registry(Generic[T]):
    def __init__(self, noun: str, group: str) -> None:
        self.noun = noun
        self.group = group
        self._loaded: dict[str, T] = {}

    def register(self, name: str, extension: T) -> None:
        """Add an extension without packaging it, as a file given to `--plugin` does."""
        self._loaded[name] = extension

    def names(self) -> list[str]:
        return sorted(_installed().select(group=self.group).names | self._loaded.keys())

    def get(self, name: str) -> T:
        if name not in self._loaded:
            found = _installed().select(group=self.group, name=name)
            if not found:
                choices = f"Choose from: {', '.join(self.names())}. One of your own needs its --plugin."
                raise InputError(f'There is no {self.noun} "{name}". {choices}')
            self._loaded[name] = found[name].load()
        return self._loaded[name]

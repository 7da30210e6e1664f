"""Reads YAML into records."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import chain
from typing import Any

import yaml
from yaml.composer import Composer
from yaml.constructor import SafeConstructor
from yaml.resolver import BaseResolver

from evalhub.engine.formats.tables.documents import TOO_DEEP, may_hold_rows, table_of
from evalhub.engine.formats.tables.table import (
    MAX_RECORD_BYTES,
    MIB,
    Record,
    Table,
    TableError,
    WrittenFloat,
    column_key,
    too_large,
)

MAX_RECORD_VALUES = 250_000
"""The most values in one row. Each is a node of some 300 bytes while the file is parsed."""
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


class _Loader(Composer, SafeConstructor, BaseResolver):
    """Reads only JSON's types. Under YAML's own rules, the id 007 is 7, the answer no is false, and 1:30 is 90.

    It measures each row while its nodes are made, and gives up as soon as one is over a limit.
    """

    def __init__(self, text: str, known: Collection[str]) -> None:
        for base in (Composer, SafeConstructor, BaseResolver):
            base.__init__(self)
        # libyaml is some ten times as fast, but refuses an emoji that is escaped as JSON does it.
        parser: Any = (yaml.BaseLoader if _SURROGATE_ESCAPE.search(text) else yaml.CBaseLoader)(text)
        self.check_event, self.peek_event, self.get_event = parser.check_event, parser.peek_event, parser.get_event
        self._known, self._depth, self._row_depth = known, 0, -1
        self._keys: list[str] = []
        self._line = self._values = self._size = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        if parent is None:
            self._keys = []
            self._row_depth = 1 if isinstance(event, yaml.SequenceStartEvent) else -1
        elif self._depth == 1 and isinstance(index, yaml.ScalarNode):
            is_list = isinstance(event, yaml.SequenceStartEvent)
            self._row_depth = 2 if is_list and may_hold_rows(index.value, self._keys, self._known) else -1
            self._keys.append(index.value)
        if is_row := self._depth in (0, self._row_depth):
            self._line = event.start_mark.line + 1
        self._count(event)
        self._depth += 1
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if is_row and self._is_record(node):
            self._values = self._size = 0
        return node

    def _is_record(self, node: yaml.Node) -> bool:
        """Whether a node is a row. Others add up, so a lone row's long list, or millions of empty rows, are refused."""
        if self._depth < 2 or not isinstance(node, yaml.MappingNode):
            return self._depth < 2 and bool(node.value)
        return any(isinstance(key.value, str) and column_key(key.value) in self._known for key, _ in node.value)

    def _count(self, event: Any) -> None:
        self._values, self._size = self._values + 1, self._size + len(getattr(event, "value", ""))
        if self._size > MAX_RECORD_BYTES:
            raise too_large(f"line {self._line}")
        if self._values > MAX_RECORD_VALUES:
            cause = f"it is over the limit of {MAX_RECORD_VALUES:,} values for one row of YAML. Save it as JSON Lines."
            raise TableError(f"line {self._line}", cause)

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        keys = Counter(key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        if twice := [key for key, count in keys.items() if count > 1 and key != "<<"]:
            raise TableError(f"line {node.start_mark.line + 1}", f'the key "{twice[0]}" appears twice.')
        return super().construct_mapping(node, deep)


for _tag, _pattern in {
    "null": r"~|null|",
    "bool": r"true|false|True|False|TRUE|FALSE",
    "int": r"0|-?[1-9][0-9]{0,999}",
    "float": r"-?(?:0|[1-9][0-9]*)\.[0-9]+(?:[eE][-+]?[0-9]+)?",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})\\Z"), None)
_Loader.add_constructor("tag:yaml.org,2002:float", lambda _, node: WrittenFloat(node.value))


def _documents(text: str, known: Collection[str]) -> list[tuple[Any, Record]]:
    if control := yaml.reader.Reader.NON_PRINTABLE.search(text):
        place = f"line {text.count(chr(10), 0, control.start()) + 1}"
        raise TableError(place, f"YAML does not allow the control character U+{ord(control[0]):04X}.")
    try:
        loader = _Loader(text, known)
        documents = []
        while loader.check_node():
            node = loader.get_node()
            assert node
            _check_aliases(node, limit=len(text) * 4 + MAX_RECORD_BYTES)
            if (value := loader.construct_document(node)) is not None:
                documents.append((node, Record(f"line {node.start_mark.line + 1}", value)))
    except yaml.MarkedYAMLError as error:
        raise _yaml_error(text, error) from None
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:  # PyYAML lets these through
        raise TableError("", f"a value does not fit its YAML tag, or has a bad escape ({error}).") from None
    except RecursionError:
        raise TableError("", TOO_DEEP) from None
    return documents


def read_document(text: str) -> Any:
    """The value of a file that has one YAML document, or None if it is empty."""
    if len(documents := _documents(text, ())) > 1:
        raise TableError(documents[1][1].place, "a second YAML document starts here. Join the two.")
    return documents[0][1].values if documents else None


def read_yaml(text: str, known: Collection[str]) -> Table:
    if len(documents := _documents(text, known)) != 1:
        return Table([record for _, record in documents], "YAML")
    node, record = documents[0]
    table = table_of(record, "YAML", known)
    lists = [node] if isinstance(node, yaml.SequenceNode) else [item for _, item in node.value if table.records]
    for items in [item.value for item in lists if isinstance(item, yaml.SequenceNode)]:
        if items and len(items) == len(table.records) and table.records[0] is not record:
            for item, listed in zip(items, table.records, strict=True):
                listed.place = f"line {item.start_mark.line + 1}"
    return table


def _yaml_error(text: str, error: yaml.MarkedYAMLError) -> TableError:
    mark = error.problem_mark
    place = f"line {mark.line + 1}" if mark else ""
    problem = "a tab indents it; use spaces" if mark and text.startswith("\t", mark.index) else error.problem
    if odd := re.search(r"^[ -]*\w+:\u00a0", text, re.MULTILINE):
        place, problem = f"line {text.count(chr(10), 0, odd.start()) + 1}", "a no-break space follows the key"
    return TableError(place, f"this is not valid YAML ({problem}).")


def _check_aliases(root: yaml.Node, limit: int) -> None:
    """Refuse a document whose aliases expand past `limit`. A few lines of them can stand for gigabytes."""
    sizes: dict[int, int] = {}

    def size(node: yaml.Node) -> int:
        if id(node) not in sizes:
            if isinstance(node, yaml.ScalarNode):
                sizes[id(node)] = len(node.value) + 1
            else:
                children = node.value if isinstance(node, yaml.SequenceNode) else chain.from_iterable(node.value)
                sizes[id(node)] = 1 + sum(map(size, children))
        return sizes[id(node)]

    if size(root) > limit:
        raise TableError("", f"its aliases expand past the limit of {limit // MIB} MiB.")

"""JSON, JSON Lines and YAML."""

import json
import re
from collections.abc import Collection
from typing import Any

import yaml

from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.tables.table import (
    MAX_RECORD_CHARACTERS,
    MIB,
    Record,
    Table,
    TableError,
    WrittenFloat,
    column_key,
)

_BETWEEN_VALUES = re.compile(r"(?:\s|^[ \t]*(?://|#).*)*", re.MULTILINE)
_LIST_KEYS = ("rows", "scenarios", "data", "examples", "items", "tasks", "samples", "tests", "questions", "criteria")
_TOO_DEEP = "it is nested too deeply to be read."


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f'the key "{next(key for key in keys if keys.count(key) > 1)}" appears twice')
    return values


def read_json(text: str, known: Collection[str]) -> Table:
    """One document or one value a line: the content decides, because .json files hold both."""
    decoder = json.JSONDecoder(object_pairs_hook=_unique, parse_float=WrittenFloat)
    records = Spool[Record]()
    position = counted = 0
    line = 1
    while (position := _skip(text, position)) < len(text):
        line += text.count("\n", counted, position)
        counted = position
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise _json_error(text, error, line, is_one_a_line=text[counted] == "{") from None
        except ValueError as error:
            raise TableError(f"line {line}", f"{str(error).partition(';')[0]}.") from None
        except RecursionError:
            raise TableError(f"line {line}", _TOO_DEEP) from None
        records.append(Record(f"line {line}", value))
    if len(records) == 1:
        return _document(records[0], "JSON", known)
    return Table(records, "JSON Lines")


def _skip(text: str, position: int) -> int:
    found = _BETWEEN_VALUES.match(text, position)
    return found.end() if found else position


def _json_error(text: str, error: json.JSONDecodeError, line: int, is_one_a_line: bool) -> TableError:
    rest = text[error.pos :]
    cause = f"{error.msg.removesuffix(' at').removesuffix(' starting')}, column {error.colno}"
    # A record that is left open fails only where the next one starts.
    if is_one_a_line and error.lineno > line and error.colno == 1 and rest.startswith("{"):
        return TableError(f"line {line}", "this is not valid JSON: the record is not closed.")
    if not rest.strip() or error.msg.startswith("Unterminated"):
        return TableError(f"line {line if is_one_a_line else error.lineno}", "the JSON is cut short before its end.")
    if "trailing comma" in error.msg or (rest[:1] in "]}" and text[: error.pos].rstrip().endswith(",")):
        cause = "a comma follows the last item"
    elif rest.startswith("'"):
        cause = "JSON needs double quotes"
    elif error.msg.startswith("Invalid control") and rest.startswith("\n"):
        cause = "a text is not closed before the end of the line"
    return TableError(f"line {error.lineno}", f"this is not valid JSON ({cause}).")


class _Loader(yaml.SafeLoader):
    """Reads only JSON's types. Under YAML's own rules, the id 007 is 7, the answer no is false, and 1:30 is 90."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF100

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        if twice := [key for key in keys if keys.count(key) > 1 and key != "<<"]:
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


def read_yaml(text: str, known: Collection[str]) -> Table:
    try:
        loader = _Loader(text)
        documents = []
        while loader.check_node():
            node = loader.get_node()
            assert node
            _check_aliases(node, limit=len(text) * 4 + MAX_RECORD_CHARACTERS)
            if (value := loader.construct_document(node)) is not None:
                documents.append((node, Record(f"line {node.start_mark.line + 1}", value)))
    except yaml.MarkedYAMLError as error:
        place = f"line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = "a tab indents it; use spaces" if "'\\t'" in str(error.problem) else error.problem
        if odd := re.search(r"^[ -]*\w+:\u00a0", text, re.MULTILINE):
            place, problem = f"line {text.count(chr(10), 0, odd.start()) + 1}", "a no-break space follows the key"
        raise TableError(place, f"this is not valid YAML ({problem}).") from None
    except yaml.reader.ReaderError as error:
        place = f"line {text.count(chr(10), 0, error.position) + 1}"
        raise TableError(place, f"YAML does not allow the control character U+{error.character:04X}.") from None
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:  # PyYAML lets these through
        raise TableError("", f"a value does not fit its YAML tag, or has a bad escape ({error}).") from None
    except RecursionError:
        raise TableError("", _TOO_DEEP) from None
    if len(documents) != 1:
        return Table([record for _, record in documents], "YAML")
    node, record = documents[0]
    table = _document(record, "YAML", known)
    lists = [node] if isinstance(node, yaml.SequenceNode) else [item for _, item in node.value if table.records]
    for items in [item.value for item in lists if isinstance(item, yaml.SequenceNode)]:
        if items and len(items) == len(table.records) and table.records[0] is not record:
            for item, listed in zip(items, table.records, strict=True):
                listed.place = f"line {item.start_mark.line + 1}"
    return table


def _check_aliases(root: yaml.Node, limit: int) -> None:
    """A few lines of aliases can stand for gigabytes."""
    sizes: dict[int, int] = {}

    def size(node: yaml.Node) -> int:
        if id(node) not in sizes:
            if isinstance(node, yaml.ScalarNode):
                sizes[id(node)] = len(node.value) + 1
            else:
                children = node.value if isinstance(node, yaml.SequenceNode) else sum(node.value, ())
                sizes[id(node)] = 1 + sum(map(size, children))
        return sizes[id(node)]

    if size(root) > limit:
        raise TableError("", f"its aliases expand past the limit of {limit // MIB} MiB.")


def _document(record: Record, format_name: str, known: Collection[str]) -> Table:
    """A list of records, an object that holds such a list, or a single record."""
    value, head = record.values, {}
    if isinstance(value, str):
        raise TableError("", "it holds plain text, and not a list of rows.")
    if isinstance(value, dict):
        lists = [key for key, item in value.items() if isinstance(item, list) and _holds_records(key, item, known)]
        is_record = any(column_key(str(key)) in known and key not in lists for key in value)
        named = [key for key in lists if column_key(str(key)) in _LIST_KEYS]
        if named or (lists and not is_record):
            if len(named or lists) > 1:
                raise TableError("", f"it has several lists of rows ({', '.join(named or lists)}). Keep one a file.")
            key = (named or lists)[0]
            head, value = {column_key(str(name)): item for name, item in value.items() if name != key}, value[key]
    if not isinstance(value, list):
        return Table([record], format_name)
    return Table([Record(f"row {number}", item) for number, item in enumerate(value, 1)], format_name, head)


def _holds_records(key: Any, items: list[Any], known: Collection[str]) -> bool:
    if not items or column_key(str(key)) == "criteria":
        return column_key(str(key)) in _LIST_KEYS and (not items or "criterion" in known)
    return isinstance(items[0], dict) and any(column_key(str(name)) in known for name in items[0])

"""Whatever is in a file, it is read into something that can be stored, or refused by name."""

import csv
import gzip
import io
import json
import unicodedata
from dataclasses import asdict

import openpyxl
import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import dumps
from evalhub.engine.formats.rubrics import read_rubric
from evalhub.engine.formats.tables import Source
from tests.support.properties import damaged, mutated, seeded
from tests.support.traces import FIXTURES, chat_span, otlp, rollouts_in, saved, span
from tests.support.values import lines, read
from tests.support.worlds import TIMED

CALL = {"id": "c", "type": "function", "function": {"name": "look", "arguments": "{}"}}
CHAT = [
    {"role": "user", "content": [{"type": "text", "text": "Well?"}]},
    {"role": "assistant", "content": "", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c", "content": "5"},
    {"role": "user", "content": "So?"},
]
CRITERIA = [{"text": "Helps", "weight": 2, "tags": ["a"], "criteria": [{"text": "Right", "grader": "exact"}]}, "Kind"]
TOOL = {"name": "look", "parameters": {"type": "object", "properties": {"a": {"type": "string"}}}, "result": "5"}
SUITE = [{"id": "a", "input": CHAT, "target": ["5"], "tags": ["x"], "tools": [TOOL], "rubric": CRITERIA}, TIMED]
RUBRIC = {"name": "quality", "scoring": "points", "criteria": CRITERIA}
TRACES = [
    {"messages": [*CHAT, {"role": "assistant", "content": "5"}], "score": 1, "usage": {"prompt_tokens": 6}},
    {"id": "a", "input": "Well?", "target": "5", "output": "5", "score": 0.5, "tags": ["x"], "model": "m"},
    otlp(span("root", evalhub__score=1), chat_span("call", "root")),
]


def as_table(rows, separator=","):
    writer = csv.DictWriter(text := io.StringIO(), ["input", "target"], delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_workbook(rows):
    book = openpyxl.Workbook()
    for row in [["input", "target"], *(list(each.values()) for each in rows)]:
        book.active.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


WRITERS = {
    "s.jsonl": lambda rows: lines(*rows),
    "s.json": lambda rows: json.dumps(rows, indent=1, ensure_ascii=False),
    "s.yaml": yaml.safe_dump,
    "s.csv": as_table,
    "semicolons.csv": lambda rows: as_table(rows, ";"),
    "s.tsv": lambda rows: as_table(rows, "\t"),
}
TWO_ROWS = [{"input": 'Say "é", twice', "target": "5"}, {"input": "Two\nlines", "target": "1.5"}]
FILES = {name: write(TWO_ROWS).encode() for name, write in WRITERS.items()}
FILES |= {"s.xlsx": as_workbook(TWO_ROWS), "s.jsonl.gz": gzip.compress(FILES["s.jsonl"], mtime=0)}
CELLS = st.text(
    st.sampled_from("\"',;|\t\n\\#:-{}[]é\u2028 01") | st.characters(categories=["L", "N", "P", "S"]), max_size=8
)


def storable_or_refused(name, reading):
    try:
        values = reading()
    except InputError as error:
        assert name in str(error)
    else:
        stored = dumps([asdict(value) for value in values]).encode()  # a lone surrogate would fail here
        assert len(json.loads(stored, parse_constant=pytest.fail)) == len(values)


@seeded(40)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=3), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_a_suite_reads_the_same_from_every_format_and_encoding(cells, encoding):
    rows = [{"input": f"a{asked}z", "target": f"b{target}y"} for asked, target in cells]
    wanted = [tuple(unicodedata.normalize("NFC", text) for text in row.values()) for row in rows]
    for name, write in WRITERS.items():
        found = read(name, write(rows).encode(encoding)).rows
        assert [(row.scenario.prompt, row.scenario.target) for row in found] == wanted, name


@seeded(100)
@given(st.sampled_from(sorted(FILES)).flatmap(lambda name: st.tuples(st.just(name), damaged(FILES[name]))))
@example(("s.yaml", b"- input: !!timestamp x"))
@example(("s.yaml", b"- input: !!int ''"))
@example(("s.yaml", b'- input: "\\U99999999"'))
def test_a_damaged_suite_file(file):
    storable_or_refused(file[0], lambda: read(*file).rows)


@seeded(80)
@given(st.sampled_from(SUITE).flatmap(mutated))
def test_a_suite_row_with_odd_values(row):
    storable_or_refused("s.jsonl", lambda: read("s.jsonl", lines(row)).rows)


@seeded(60)
@given(mutated(RUBRIC).map(lambda fields: json.dumps(fields).encode()) | damaged(yaml.safe_dump(RUBRIC).encode()))
def test_an_odd_or_damaged_rubric(data):
    storable_or_refused("rubric.txt", lambda: read_rubric(Source("rubric.txt", data)).criteria)


@seeded(80)
@given(
    st.sampled_from(TRACES).flatmap(mutated).map(lambda fields: json.dumps(fields).encode())
    | st.sampled_from([*(lines(each).encode() for each in TRACES)]).flatmap(damaged)
    | damaged((FIXTURES / "inspect" / "team-0.3.298.eval").read_bytes())
)
def test_an_odd_or_damaged_trace(tmp_path, data):
    storable_or_refused("trace", lambda: rollouts_in(saved(tmp_path, data, "trace")))

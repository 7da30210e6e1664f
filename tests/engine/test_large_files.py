"""Blank lines cost little memory, and a row over the limit is refused before it is built."""

import gzip
import io
import json
import tracemalloc
import zipfile
from contextlib import contextmanager
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.tables import Source, delimited, json_files, json_values, read_table, yaml_files
from evalhub.engine.formats.tables.table import MIB
from evalhub.engine.formats.traces import limits
from tests.engine.test_suite_files import workbook
from tests.support.properties import seeded
from tests.support.traces import rollouts_in, saved
from tests.support.values import read

ROW = '{"input": "q", "output": "a"}'
OPEN_ROW = '{"input": "q", "output": "a", "metadata": '
TOO_LARGE = "it is over the limit of 16 MiB for one row"


@contextmanager
def at_most(size):
    """Of memory, beyond what is in use already."""
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < size
    finally:
        tracemalloc.stop()


def sheet_with(xml):
    """A workbook of a header and one row, followed by this XML."""
    file, plain = io.BytesIO(), workbook([["input", "output"], ["q", "a"]])
    with zipfile.ZipFile(io.BytesIO(plain)) as source, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b"</sheetData>", f"{xml}</sheetData>".encode()))
    return file.getvalue()


WITH_GAPS = {
    "a.jsonl": f"~{ROW}~// a comment\n{ROW}~",
    "a.json": f"~[~{ROW},~{ROW}~]~",
    "wrapped.json": f'~{{"rows":~[{ROW},~{ROW}]}}',
    "a.csv": "~Title~input;output~q;a~q;a~",
    "unquoted.tsv": '~input\toutput\tnote~q\ta\t"x" y~q\ta\tz~',
    "a.yaml": "~- input: q~  output: a~- input: q\n  output: a~",
    "no-suffix": "~- input: q\n  output: a~- input: q\n  output: a",
}


@pytest.mark.parametrize("blank", ["\n", " \r\n"])
@pytest.mark.parametrize("name", WITH_GAPS)
def test_blank_lines_take_memory_near_their_size_in_a_suite_and_in_an_import(tmp_path, name, blank):
    def with_gaps(size):
        return WITH_GAPS[name].replace("~", "\n" + blank * (size // len(blank))).encode()

    read(name, with_gaps(0))  # loads the modules
    data = with_gaps(MIB + 10)
    with at_most(4 * len(data)):
        assert [row.scenario.prompt for row in read(name, data).rows] == ["q", "q"]
    path = saved(tmp_path, data.replace(b"// a comment", b""), name)
    assert [each.row.scenario.prompt for each in rollouts_in(path)] == ["q", "q"]


def test_an_import_streams_past_blank_lines_and_keeps_their_numbers(tmp_path):
    path = saved(tmp_path, ROW + " \n" * 5 * MIB + "{")
    with at_most(8 * MIB), pytest.raises(InputError, match=f"line {5 * MIB + 1}: the JSON is cut short"):
        rollouts_in(path)


def test_rows_keep_their_numbers_after_blank_ones():
    text = 'input,target\n\n,\n"a\n\n,\nb",1\n \n,,\nc,2'
    rows = [(row.place, row.scenario.prompt) for row in read("a.csv", text).rows]
    assert rows == [("row 4", "a\n\n,\nb"), ("row 7", "c")]


def test_a_workbook_that_is_formatted_far_below_its_rows_takes_memory_near_its_unpacked_size():
    blank = "".join(f'<row r="{n}" ht="15"><c r="A{n}" s="0"/><c r="B{n}" s="0"/></row>' for n in range(3, 50_000))
    data = sheet_with(f'{blank}<row r="50000"><c r="A50000" t="inlineStr"><is><t>last</t></is></c></row>')
    with at_most(4 * len(blank)):
        assert [row.place for row in read("a.xlsx", data).rows] == ["row 2", "row 50000"]
    with pytest.raises(InputError, match="has over 1,048,576 rows"):
        read("a.xlsx", sheet_with('<row r="4000000000"><c><v>1</v></c></row>'))


@pytest.mark.parametrize(
    ("name", "text", "unit", "place"),
    [
        ("a.json", f"[{ROW}, {OPEN_ROW}[~0]}}]", "{},", "row 2"),
        ("lone.json", f"{OPEN_ROW}[~0]}}", '{"id": 1},', "line 1"),
        ("wrapped.json", f'{{"name": "a", "rows": [{OPEN_ROW}{{"x": [~0]}}}}]}}', '[""],', "row 1"),
        ("a.jsonl", f"{ROW}\n{OPEN_ROW}[~0]}}", "1.5,", "line 2"),
        ("a.csv", "input,output\nq,~", ",", "row 2"),
        ("a.tsv", 'input\toutput\n"q\t~', "a\t", "row 2"),
    ],
)
def test_a_row_over_the_limit_is_refused_before_it_is_built(monkeypatch, name, text, unit, place):
    for module in (json_values, json_files, delimited):
        monkeypatch.setattr(module, "MAX_RECORD_BYTES", 2**16)
    monkeypatch.setattr(json_values, "WINDOW", 2**12)
    data = text.replace("~", unit * (4 * MIB // len(unit))).encode()
    with at_most(2 * len(data)), pytest.raises(InputError, match=f"^{name}, {place}: it is over the limit .* one row"):
        read(name, data)


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv", "a.yaml", "a.xlsx"])
def test_the_limit_on_a_row_counts_bytes_in_every_format_for_suites_and_imports(tmp_path, name):
    text = "語" * (17 * MIB // 3)
    content = {
        "a.jsonl": lambda: f'{OPEN_ROW}{{"x": "{text}"}}}}',
        "a.json": lambda: f'[{OPEN_ROW}["{text}"]}}]',
        "a.csv": lambda: f"input,output,notes\nq,a,{text}",
        "a.yaml": lambda: f"- input: q\n  output: a\n  notes: {text}",
        "a.xlsx": lambda: sheet_with(f'<row r="3"><c t="inlineStr"><is><t>{text}</t></is></c></row>'),
    }[name]()
    with pytest.raises(InputError, match=TOO_LARGE):
        read(name, content)
    with pytest.raises(InputError, match=TOO_LARGE):
        rollouts_in(saved(tmp_path, content, name))


def test_a_row_just_under_the_limit_is_read_from_a_larger_document():
    rows = [{"input": "q", "metadata": {"x": '}]"\\' * 10**6 + "a" * 9 * MIB}}] * 2
    suite = read("a.json", json.dumps({"rows": rows, "name": "large"}))
    assert (suite.name, [row.metadata for row in suite.rows]) == ("large", [{"metadata": rows[0]["metadata"]}] * 2)


@pytest.mark.parametrize("text", ["- input: q\n  x: [~]", "input: q\nx: [~]", "rows: [~]", "[~]"])
def test_a_yaml_row_with_too_many_values_is_refused(monkeypatch, text):
    monkeypatch.setattr(yaml_files, "MAX_RECORD_VALUES", 100)
    with pytest.raises(InputError, match=r"line \d: it is over the limit of 100 values"):
        read("a.yaml", text.replace("~", "{}," * 200))
    assert len(read("a.yaml", "rows:\n" + "- input: q\n" * 200).rows) == len(read("a.yaml", "- input: q\n" * 200).rows)


def test_yaml_reads_an_emoji_that_is_escaped_as_in_json():
    assert read("a.yaml", r'- input: "\ud83d\ude00"').rows[0].scenario.prompt == "\U0001f600"


def test_a_file_of_empty_rows_is_given_up_early():
    with pytest.raises(InputError, match="line 2: it is empty, as are over 10,000 rows"):
        read("a.jsonl", ROW + "\n{}" * 10**6)


@pytest.mark.parametrize("unit", ["{},", "[],\n"])
def test_an_import_refuses_a_document_of_millions_of_objects_before_it_is_parsed(tmp_path, unit):
    text = f"[{OPEN_ROW}[{unit * (limits.MAX_DOCUMENT_CONTAINERS + 1)}0]}}]"
    path = saved(tmp_path, gzip.compress(text.encode(), 1), "a.json.gz")
    with at_most(2 * len(text)), pytest.raises(InputError, match="line 1: it is over the limit of 8,000,000 lists"):
        rollouts_in(path)


def test_brackets_in_an_imports_text_are_not_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOCUMENT_CONTAINERS", 5)
    [rollout] = rollouts_in(saved(tmp_path, [{"input": '\\"{[' * 50, "output": "a"}]))
    assert rollout.row.scenario.prompt == '\\"{[' * 50


_TEXT = st.text('a"\\[]{},é', max_size=6)
_VALUES = st.recursive(
    _TEXT | st.integers() | st.none() | st.just(-1.5e-7),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_TEXT, inner, max_size=2),
    max_leaves=3,
)


@seeded(100)
@given(st.lists(_VALUES, min_size=1, max_size=30), st.integers(1, 60), st.sampled_from(["lines", "list", "object"]))
def test_json_reads_the_same_wherever_a_window_cuts_it(values, window, layout):
    rows = [{"input": value} for value in values]
    limit = max(len(json.dumps(row)) for row in rows) + 40
    text = {
        "lines": "\n".join(map(json.dumps, rows)),
        "list": json.dumps(rows),
        "object": json.dumps({"name": "a", "rows": rows, "b": [1]}),
    }[layout]
    with (
        patch.multiple(json_values, WINDOW=window, MAX_RECORD_BYTES=limit),
        patch.multiple(json_files, MAX_RECORD_BYTES=limit),
    ):
        assert [each.values for each in read_table(Source("a.json", text.encode()), {"input"}).records] == rows


@pytest.mark.parametrize(
    ("end", "cause"),
    [
        (",\n]", "line 41: .*a comma follows"),
        (f"\n{ROW}]", "line 41: .*Expecting ','"),
        (",\n{'input': 1}]", "line 41: .*double quotes"),
        (',\n{"input": "a', "line 41: the JSON is cut short"),
    ],
)
def test_a_fault_in_a_long_document_names_its_line(end, cause):
    with patch.multiple(json_values, WINDOW=100, MAX_RECORD_BYTES=200), pytest.raises(InputError, match=cause):
        read("a.json", "[" + ",\n".join([ROW] * 40) + end)

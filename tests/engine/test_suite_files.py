import gzip
import io
import json

import openpyxl
import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.formats import spool
from evalhub.engine.formats.tables import decoding, table
from tests.support.values import lines, read

EXPECTED = [("007", "Café, or “tea”?", "no"), ("12345678901234567891", "Two\nlines", "1.10")]
ROWS = [{"id": name, "input": text, "target": target} for name, text, target in EXPECTED]
CSV = 'id,input,target\n007,"Café, or “tea”?",no\n12345678901234567891,"Two\nlines",1.10\n'
SEMICOLONS = 'ID; Question ;Ground Truth;\n007;Café, or “tea”?;no;\n;;;\n12345678901234567891;"Two\nlines";1.10;\n'
YAML = """\
- id: 007
  input: Café, or “tea”?
  target: no
- id: 12345678901234567891
  input: "Two\\nlines"
  target: 1.10
"""


@pytest.fixture(autouse=True, params=["loose", "packed"])
def _either_way_of_holding_rows(request, monkeypatch):
    """A large file's rows are packed, where a change to one would be lost."""
    if request.param == "packed":
        monkeypatch.setattr(spool, "LOOSE", 1)


def workbook(*sheets, formats=None, merged=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for cells in rows:
            sheet.append(cells)
    for cell, number_format in (formats or {}).items():
        book.worksheets[-1][cell].number_format = number_format
    for cells in merged:
        book.worksheets[-1].merge_cells(cells)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


SAVED_AS = {
    "plain.csv": CSV,
    "bom.csv": "\ufeff" + CSV,
    "windows.CSV": CSV.replace("\n", "\r\n").encode("cp1252"),
    "old-mac.csv": CSV.replace("\n", "\r"),
    "unicode-text.txt": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "no-mark.csv": CSV.encode("utf-16-le"),
    "semicolons.csv": SEMICOLONS,
    "hinted.csv": "sep=;\n" + SEMICOLONS,
    "titled.csv": "Questions, spring\n\nExported by,me\n" + CSV + "\n\n",
    "decomposed.csv": CSV.replace("é", "e\u0301"),
    "pasted.csv": f"```csv\n{CSV}```\n",
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "plain.jsonl": lines(*ROWS),
    "lines.json": "// two rows\n" + lines(*ROWS).replace("\n", "\r\n\r\n"),
    "numbers.jsonl": lines(*ROWS).replace('"12345678901234567891"', "12345678901234567891").replace('"1.10"', "1.10"),
    "array.jsonl": json.dumps(ROWS, indent=2),
    "wrapped.json": json.dumps({"name": "mine", "data": ROWS}),
    "no-suffix": gzip.compress(lines(*ROWS).encode("utf-16")),
    "plain.yaml": YAML,
    "wrapped.yml": "name: mine\nrows:\n" + YAML,
    "book.xlsx": workbook(
        [["Read me first"]],
        [["Spring"], [], [None, "Id", "Prompt", "Expected"], [None, 7, *EXPECTED[0][1:]], [], [None, *EXPECTED[1]]],
        formats={"B4": "000"},
    ),
}


def essentials(suite):
    return [(row.id, row.scenario.prompt, row.scenario.target) for row in suite.rows]


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(name):
    assert essentials(read(name, SAVED_AS[name])) == EXPECTED


BROKEN = {
    "empty.csv": ("", "the file is empty"),
    "header.csv": ("input,target\n", "has no rows"),
    "columns.csv": ("text,label\na,b\n", "row 2: there is no input.*Found: text, label"),
    "blank.csv": ("input,target\na,1\n\n ,2\n", 'row 4: "input" is empty'),
    "ragged.csv": ("input,target\na,1\nb, c,2\n", "row 3: it has 3 cells, but the header has 2"),
    "unclosed.csv": ('input,target\na,1\n"b,2\nc,3\n', "row 3: a quotation mark opens a cell and is never closed"),
    "twice.csv": ("input,Input\na,b\n", 'row 1: two columns are named "input"'),
    "either.csv": ("question,prompt\na,b\n", 'both "question" and "prompt" could be the input'),
    "ids.csv": ("id,input\n1,a\n1,b\n", 'row 3: the id "1" is also that of row 2'),
    "cyrillic.csv": ("input\nПривет\n".encode("cp1251"), "line 2: .*--encoding"),
    "one-greek-row.csv": (
        ("input\n" + "Sum?\n" * 999 + "Καλημέρα\n" + "Sum?\n" * 1500).encode("cp1253"),
        "line 1001: ",
    ),
    "mixed.csv": ("input\ncafé\n".encode() + "thé\n".encode("cp1252"), "line 3: .*mixes"),
    "cut.jsonl": ('{"input": "a"}\n{"input": "b', "line 2: the JSON is cut short"),
    "open.jsonl": ('{"input": "a"}\n{"input": "b"\n{"input": "c"}\n', "line 2: .*not closed"),
    "comma.json": ('[{"input": "a"},\n]', "line 2: .*a comma follows the last item"),
    "keys.jsonl": ('{"input": "a", "input": "b"}', 'line 1: the key "input" appears twice'),
    "scalar.jsonl": ('{"input": "a"}\n42\n', "line 2: a row should be like"),
    "role.jsonl": (lines({"input": [{"role": "robot", "content": "a"}]}), 'role is "robot"'),
    "tools.jsonl": (lines({"input": "a", "tools": [{"about": "x"}]}), r'"tools" has a tool \(1\)'),
    "rubric.jsonl": (lines({"input": "a", "rubric": [{"text": "x", "weight": 0}]}), "weight above 0"),
    "deep.jsonl": ('{"input": ' + "[" * 600 + "]" * 600 + "}\n" + lines(*ROWS), "line 1: .*limit of 64 levels"),
    "deep.json": ("[" * 100_000, "nested too deeply"),
    "tab.yaml": ("- input: a\n\ttarget: b\n", "line 2: .*tab"),
    "space.yaml": ("- id: 1\n  input:\u00a0a\n  target: b\n", "line 2: .*no-break space"),
    "second.yaml": ("rows:\n  - input: a\n  - target: b\n", "line 3: there is no input"),
    "code.yaml": ("- input: !!python/object/apply:os.getpid []\n", "line 1: this is not valid YAML"),
    "laughs.yaml": ("a0: &a0 ha\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "aliases"),
    "cut.jsonl.gz": (gzip.compress(lines(*ROWS).encode())[:-12], "cut short or damaged"),
    "cut.xlsx": (workbook([["input"], ["a"]])[:900], "cut short or damaged"),
    "two.xlsx": (workbook([["input"], ["a"]], [["input"], ["b"]]), "several sheets.*--sheet"),
    "formula.xlsx": (workbook([["input", "target"], ["a", "=1+1"]]), "row 2: cell B2 has a formula with no saved"),
    "error.xlsx": (workbook([["input", "target"], ["a", "#DIV/0!"]]), "row 2: cell B2 shows the error"),
    "old.xls": (b"\xd0\xcf\x11\xe0" + bytes(20), "old Excel workbook"),
    "page.jsonl": ("<!DOCTYPE html><html>", "web page"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_or_ambiguous_file_is_refused_with_the_place_and_the_cause(name):
    content, cause = BROKEN[name]
    with pytest.raises(InputError, match=f"^{name}.*{cause}"):
        read(name, content)


def test_the_options_settle_what_is_ambiguous():
    assert read("a.csv", BROKEN["either.csv"][0], columns={"input": "Prompt"}).rows[0].metadata == {"question": "a"}
    assert read("a.csv", BROKEN["cyrillic.csv"][0], encoding="cp1251").rows[0].scenario.prompt == "Привет"
    assert read("a.xlsx", BROKEN["two.xlsx"][0], sheet="sheet1").rows[0].scenario.prompt == "b"


def test_a_cell_merged_down_a_column_stands_in_each_of_its_rows():
    rows = [["My questions"], ["input", "target"], ["a", "yes"], ["b"], [], ["c"], ["d", "no"], ["e"]]
    suite = read("a.xlsx", workbook(rows, merged=["A1:B1", "B3:B6"]))
    flat = [["input", "target"], ["a", "yes"], ["b", "yes"], ["c", "yes"], ["d", "no"], ["e"]]
    assert [row.scenario for row in suite.rows] == [row.scenario for row in read("a.xlsx", workbook(flat)).rows]


def test_sizes_over_the_limits_are_refused_with_the_limit_named(monkeypatch):
    monkeypatch.setattr(table, "MAX_RECORD_BYTES", 2**20)
    monkeypatch.setattr(decoding, "MAX_FILE_BYTES", 2**21)
    with pytest.raises(InputError, match=r"line 2: it is over the limit of \d+ MiB for one row"):
        read("a.jsonl", lines({"input": "a"}, {"input": "b" * 2**20}))
    with pytest.raises(InputError, match="unpacked, it is over the limit of 2 MiB"):
        read("a.gz", gzip.compress(b" " * 2**22))


def test_optional_columns_are_read_and_the_rest_is_metadata():
    tools = json.dumps([{"type": "function", "function": {"name": "f"}}]).replace('"', '""')
    row = read("a.csv", f'input,Tags,cluster,hint,tools,rubric,My Note\na,"x, y",c,h,"{tools}",Is kind,n\n').rows[0]
    assert (row.id, row.tags, row.cluster, row.hint, row.metadata) == ("1", ["x", "y"], "c", "h", {"My Note": "n"})
    assert (row.scenario.tools[0].name, row.rubric[0].text, row.scenario.target) == ("f", "Is kind", None)


def test_values_that_look_empty_are_kept():
    suite = read("a.jsonl", lines(*({"input": "a\u2028b", "target": value} for value in (0, False, "NA", "null"))))
    assert [row.scenario.target for row in suite.rows] == ["0", "false", "NA", "null"]


def test_a_semicolon_file_has_decimal_commas_and_says_so():
    suite = read("a.csv", "input;target\na;3,5\nb;1,250\nc;1.234,5\nd;1.200\n")
    assert [row.scenario.target for row in suite.rows] == ["3.5", "1.250", "1234.5", "1200"]
    assert "decimal comma" in suite.notes[0]


def test_tsv_without_quoting_keeps_its_quotation_marks():
    assert read("a.tsv", 'input\ttarget\n"Hi" is what?\ta word\n').rows[0].scenario.prompt == '"Hi" is what?'


def test_repeated_rows_stand():
    suite = read("a.csv", "input,target\na,1\na,1\n")
    assert [row.id for row in suite.rows] == ["1", "2"]
    assert "Repeats" in suite.notes[0]


def test_xlam_rows_get_json_schemas():
    parameters = {"ids": {"type": "List[int]", "description": "d"}, "page": {"type": "int, optional", "default": 1}}
    calls = [{"name": "find", "arguments": {"ids": [1]}}]
    tools = json.dumps([{"name": "find", "description": "Finds.", "parameters": parameters}])
    suite = read("x.json", json.dumps([{"id": 0, "query": "Find 1", "tools": tools, "answers": json.dumps(calls)}]))
    assert (essentials(suite), suite.grader) == ([("0", "Find 1", calls)], "function-call")
    assert suite.rows[0].scenario.tools[0].parameters == {
        "type": "object",
        "properties": {
            "ids": {"description": "d", "type": "array", "items": {"type": "integer"}},
            "page": {"default": 1, "type": "integer"},
        },
        "required": ["ids"],
    }


def test_both_forms_of_countdown_are_one_scenario():
    first = read("a.jsonl", lines({"nums": [30, 100, 93], "target": 23})).rows[0].scenario
    assert first == read("b.csv", 'input,output\n"30,100,93",23\n').rows[0].scenario
    assert first.target == {"numbers": [30, 100, 93], "target": 23}


def test_an_answer_file_must_cover_every_row():
    with pytest.raises(InputError, match='no answer for the id "b"'):
        read("a.csv", "id,input\na,x\nb,y\n", answers=lines({"id": "a", "ground_truth": "1"}))


@pytest.mark.parametrize("text", ["What is £3 + £2?", "€10", "It’s 20°C", "½ of 8?", "2×3÷1", "Où est-il?", "Größe?"])
def test_a_short_row_in_windows_1252_is_read(text):
    assert read("a.csv", f"input\n{text}\n".encode("cp1252")).rows[0].scenario.prompt == text


def test_a_question_with_a_column_of_numbers_is_no_countdown_puzzle_unless_it_states_the_goal():
    asked = read("a.jsonl", lines({"input": "What is the sum of 1 and 2?", "nums": [1, 2], "target": 3}))
    assert (asked.grader, asked.rows[0].scenario.target, asked.rows[0].metadata) == ("", "3", {"nums": [1, 2]})
    assert read("a.jsonl", lines({"input": "Make 3 from 1 and 2.", "nums": [1, 2], "target": 3})).grader == "countdown"

"""Parquet and Arrow as suite files."""

import datetime
import gzip
import io
import json
from decimal import Decimal

import pyarrow as pa
import pytest
from PIL import Image

from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.suite_files import read_path
from evalhub.engine.formats.suites import read_suite
from evalhub.engine.formats.tables import Source, reader
from tests.support.hub_server import parquet

ROWS = [{"id": "007", "question": "Which is even?", "choices": ["1", "2"], "answer": "B"}]
LIMIT = 2**20


def ipc(rows, new=pa.ipc.new_stream, compression=None):
    table = rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows)
    with new(file := io.BytesIO(), table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as writer:
        writer.write_table(table)
    return file.getvalue()


def read(data):
    return read_suite(Source("suite.bin", data))


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (parquet(ROWS), "Parquet"),
        (gzip.compress(parquet(ROWS)), "Parquet"),
        (ipc(ROWS), "Arrow"),
        (ipc(ROWS, compression="zstd"), "Arrow"),
        (ipc(ROWS, pa.ipc.new_file, "lz4"), "Arrow"),
    ],
    ids=["parquet", "gzipped", "stream", "compressed stream", "feather"],
)
def test_each_form_is_known_by_its_content(data, kind):
    suite = read(data)
    (row,) = suite.rows
    assert (suite.format, row.id, row.scenario.choices, row.scenario.target) == (kind, "007", ["1", "2"], "B")


@pytest.mark.parametrize("write", [parquet, ipc])
def test_values_that_json_lacks_are_written_as_people_write_them(write):
    columns = {
        "input": pa.array(["Price?"], pa.string_view()),
        "target": [Decimal("1.50")],
        "day": [datetime.date(2024, 2, 29)],
        "moment": pa.array([1_700_000_000_000_000_001], pa.timestamp("ns")),
        "single": pa.array([0.1], pa.float32()),
        "nan": [float("nan")],
        "kind": pa.array(["easy"]).dictionary_encode(),
        "counts": pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int64())),
        "text": ["é".encode()],
        "__index_level_0__": [5],
    }
    (row,) = read(write(pa.table(columns))).rows
    assert row.scenario.target == "1.50"
    assert row.metadata == {
        "day": "2024-02-29",
        "moment": "2023-11-14 22:13:20",
        "single": 0.1,
        "nan": None,
        "kind": "easy",
        "counts": {"a": 1},
        "text": "é",
    }


def test_nested_lists_come_whole_from_every_row_group():
    rows = [
        {"input": f"Q{n}", "choices": {"text": [f"x{n}", f"y{n}"], "label": ["A", "B"]}, "answer": "B"}
        for n in range(300)
    ]
    suite = read(parquet(rows, row_group_size=70, dictionary_pagesize_limit=64, write_batch_size=8))
    assert [row.scenario.choices for row in suite.rows] == [[f"x{n}", f"y{n}"] for n in range(300)]


def test_class_numbers_become_their_names_and_a_withheld_one_nothing():
    rows = [{"input": text, "target": label} for text, label in (("Dull.", 0), ("Fine!", 1), ("Hm.", -1))]
    suite = read(parquet(rows, {"target": ["negative", "positive"]}))
    assert [row.scenario.target for row in suite.rows] == ["negative", "positive", None]


@pytest.mark.parametrize("as_cell", [lambda data: {"bytes": data, "path": "/etc/passwd"}, bytes])
def test_an_image_cell_becomes_an_image(as_cell):
    Image.new("RGB", (3, 2), "red").save(file := io.BytesIO(), "PNG")
    (row,) = read(parquet([{"input": "Colour?", "image": as_cell(file.getvalue())}])).rows
    assert [image.data for image in row.scenario.images] == [file.getvalue()]


def repeated(text, count):
    return pa.DictionaryArray.from_arrays(pa.array([0] * count, pa.int32()), [text])


BOMBS = {
    "one long text": lambda: parquet([{"input": "a" * 2 * LIMIT}], compression="zstd"),
    "a text in every row": lambda: parquet(pa.table({"input": repeated("a" * 9000, 9000)}), store_schema=False),
    "a text all through a list": lambda: parquet(
        pa.table({"input": ["Q"], "x": pa.ListArray.from_arrays([0, 9000], repeated("a" * 9000, 9000))}),
        store_schema=False,
    ),
    "nulls": lambda: parquet(pa.table({"input": pa.nulls(LIMIT)})),
    "a compressed buffer": lambda: ipc([{"input": "a" * 2 * LIMIT}], pa.ipc.new_file, "zstd"),
    "a compressed dictionary": lambda: ipc(pa.table({"input": repeated("a" * 2 * LIMIT, 1)}), compression="zstd"),
    "a dictionary": lambda: ipc(pa.table({"input": repeated("a" * 9000, 9000)})),
    "a run": lambda: ipc(pa.table({"input": pa.RunEndEncodedArray.from_arrays([9000], ["a" * 9000])})),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_small_file_that_unpacks_past_the_limit_is_refused(name, monkeypatch):
    monkeypatch.setattr(reader, "MAX_FILE_BYTES", LIMIT)
    data = BOMBS[name]()
    assert len(data) < LIMIT // 10
    with pytest.raises(InputError, match=r"suite\.bin: unpacked, it is over the limit of 1 MiB"):
        read(data)


@pytest.mark.parametrize("data", [parquet(ROWS), ipc(ROWS), ipc(ROWS, pa.ipc.new_file)], ids=range(3))
def test_a_file_that_is_cut_short_says_so(data):
    with pytest.raises(InputError, match=r"suite\.bin: this (Parquet|Arrow) file is cut short or damaged"):
        read(data[:-30])


def test_a_folder_from_save_to_disk_gives_its_test_split_in_order(tmp_path):
    (tmp_path / "dataset_dict.json").write_text(json.dumps({"splits": ["train", "test"]}))
    for split in ("train", "test"):
        (tmp_path / split).mkdir()
        for name in ("state.json", "dataset_info.json"):
            (tmp_path / split / name).write_text("{}")
        for name in ("data-00001-of-00002", "data-00000-of-00002", "cache-1f2e"):
            (tmp_path / split / f"{name}.arrow").write_bytes(ipc([{"input": f"{split} {name[:10]}", "target": "x"}]))
    assert [row.scenario.prompt for row in read_path(tmp_path).rows] == ["test data-00000", "test data-00001"]
    assert [row.scenario.prompt for row in read_path(tmp_path / "train").rows][1:] == ["train data-00001"]

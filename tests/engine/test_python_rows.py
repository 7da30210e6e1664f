"""Rows in memory are read as the same rows in a file are."""

import json
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from evalhub import InputError
from evalhub.client.rows import suite_of
from evalhub.engine.formats.suites import read_suite
from evalhub.engine.formats.tables import Source


def read(rows):
    return list(read_suite(suite_of(rows).source()).rows)


def from_file(rows):
    return list(read_suite(Source("rows.jsonl", "\n".join(map(json.dumps, rows)).encode())).rows)


def test_a_frame_is_read_as_its_file_is():
    frame = pd.DataFrame(
        {
            "input": ["One?", "Zwölf\u2028?"],
            "target": [4, None],
            "weight": np.array([0.1, 2], dtype="float32"),
            "tags": [np.array(["a", "b"]), []],
            "asked": pd.to_datetime(["2024-01-05", None]),
            "seen": pd.to_datetime(["2024-01-05 10:30", "2024-01-06 00:01"]),
            "level": pd.Categorical(["easy", None]),
            "ok": [True, False],
        },
        index=pd.Index(["007", "008"], name="id"),
    )
    keys = ("id", "input", "target", "weight", "tags", "asked", "seen", "level", "ok")
    values = [
        ("007", "One?", 4, 0.1, ["a", "b"], "2024-01-05", "2024-01-05T10:30:00", "easy", True),
        ("008", "Zwölf\u2028?", None, 2.0, [], None, "2024-01-06T00:01:00", None, False),
    ]
    assert read(frame) == from_file([dict(zip(keys, row, strict=True)) for row in values])
    assert [(row.id, row.scenario.target) for row in read(frame)] == [("007", "4"), ("008", None)]


def test_an_index_without_a_name_is_no_column():
    assert read(pd.DataFrame({"input": ["a", "b"]}).iloc[::-1]) == from_file([{"input": "b"}, {"input": "a"}])


def test_a_generator_may_hold_values_that_json_lacks():
    rows = ({"input": "a", "target": np.int64(n), "on": date(2024, 1, 5), "usd": Decimal("1.5")} for n in range(2))
    assert read(rows) == from_file([{"input": "a", "target": n, "on": "2024-01-05", "usd": "1.5"} for n in range(2)])


def test_a_class_label_gives_its_name():
    datasets = pytest.importorskip("datasets")
    rows = datasets.Dataset.from_dict({"input": ["Good", "Bad", "So-so"], "target": [1, 0, -1]})
    labelled = rows.cast_column("target", datasets.ClassLabel(names=["negative", "positive"]))
    for form in (None, "pandas", "numpy"):
        assert [row.scenario.target for row in read(labelled.with_format(form))] == ["positive", "negative", None]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "There are no rows"),
        (None, "and not a NoneType"),
        ({"train": []}, "one split of a data set, and not a dict"),
        ([{"input": "a"}, "b"], "Row 2 is a str"),
        ([{"input": "a"}, {"input": object()}], "Row 2 should hold only what JSON can"),
        (pd.DataFrame([["a", "b"]], columns=["input", "input"]), 'two columns "input"'),
    ],
)
def test_what_cannot_be_rows_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        suite_of(rows)

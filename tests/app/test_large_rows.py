"""A row over the limit is refused at each door, and nothing is stored."""

import gzip

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from runs.models import Run, Suite
from tests.support.routes import on_one_database
from tests.support.runs import import_files
from tests.support.traces import saved

pytestmark = on_one_database


def row_of(unit, count):
    return '{"input": "q", "output": "a", "metadata": {"x": [' + unit * count + "0]}}"


@pytest.fixture(scope="module")
def row():
    return row_of("1234567890123456789,", 900_000)


@pytest.mark.parametrize("path", ["/suites/new/", "/suites/new/preview/", "/api/v1/suites/"])
def test_an_upload_is_refused(pages, row, path):
    response = pages.post(path, {"file": SimpleUploadedFile("a.json.gz", gzip.compress(f"[{row}]".encode(), 1))})
    assert "a.json.gz, row 1: it is over the limit of 16 MiB for one row" in response.text
    assert not Suite.objects.exists()


def test_a_json_body_is_refused(api, row):
    def post(text):
        response = api.post("/api/v1/suites/", f'{{"name": "a", "rows": [{text}]}}', "application/json")
        return response.status_code, response.json()["error"]["message"].partition(" limit of ")[2][:18]

    assert post(row) == (400, "16 MiB for one row")
    assert post(row_of("{},", 8_000_000)) == (413, "8,000,000 lists an")
    assert not Suite.objects.exists()


def test_an_import_is_refused(tmp_path, row):
    [file] = import_files(saved(tmp_path, row, "a.jsonl"))["files"]
    assert (file["outcome"], Run.objects.count()) == ("refused", 0)
    assert "line 1: it is over the limit of 16 MiB for one row" in file["message"]

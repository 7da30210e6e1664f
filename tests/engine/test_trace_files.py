import gzip
import io
import json
import struct
import zipfile
import zlib

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.traces import limits, zstd
from evalhub.engine.formats.traces.archive import Archive
from tests.engine.test_suite_files import workbook
from tests.support.traces import FIXTURES, outline, rollouts_in, saved

CHATS = [
    {"messages": [{"role": "user", "content": f"Café {n}\u2028?"}, {"role": "assistant", "content": "Oui"}]}
    for n in (1, 2)
]
CLEAN = "".join(f"{json.dumps(chat, ensure_ascii=False)}\n" for chat in CHATS)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\u2028", "\\u2028").encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n\n" + CLEAN.replace("\n", "\n \n").rstrip(),
        CLEAN.replace("\n", "\n\ufeff"),
        gzip.compress(CLEAN.encode()),
        zstd.compress(CLEAN.encode("utf-16")),
        json.dumps(CHATS, indent=2),
        "\n".join(json.dumps(chat, indent=2) for chat in CHATS),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    assert [outline(rollout.events) for rollout in rollouts_in(saved(tmp_path, content, "no-suffix"))] == [
        [("message", "user", f"Café {n}\u2028?"), ("model_call", "agent", "Oui")] for n in (1, 2)
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        (CLEAN[:-20], "line 2: the JSON is cut short"),
        (CLEAN.encode()[: CLEAN.index("é") + 1], "line 1: the JSON is cut short"),
        (json.dumps(CHATS, indent=2)[:-30], "the JSON is cut short"),
        (gzip.compress(CLEAN.encode())[:-12], "compressed data is cut short"),
        (CLEAN + "Traceback (most recent call last):\n" + CLEAN, "line 3: this is not valid JSON"),
        (CLEAN + "[1]\n", "should be a JSON object"),
        (CLEAN + '{"text": "x"}\n', 'line 3: it has no list of "messages"'),
        (next(FIXTURES.glob("inspect/*.eval")).read_bytes()[:3000], "zip archive is cut short"),
        ('{"colour": "red", "size": 3}', "its format is not known. Its first record has the fields colour, size"),
        (b"%PDF-1.7 and so on", "It is a PDF"),
        ('{"messages": [{"role": "user", "content": "Hi"}]}', "no conversation in it has a reply"),
        ('{"a": ' + "[" * 200 + "]" * 200 + "}", "nested deeper than the limit of 128"),
        ("[" * 100_000, "nested deeper than the limit of 128"),
        ('{"a": ' + "1" * 5000 + "}", "too many digits"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 80 else "",
)
def test_a_broken_or_unknown_file_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=f"^trace.jsonl.*{message}"):
        rollouts_in(saved(tmp_path, content))


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(b'{"messages": "' + b"a" * 5_000_000),
        gzip.compress(b"\n" * 5_000_000),
        b"[\n" + b"{},\n" * 600_000,
        zipped({"header.json": "{}", "samples/1_epoch_1.json": " " * 5_000_000}),
    ],
    ids=["line", "blank lines", "document", "member"],
)
def test_a_document_over_the_limit_is_refused_with_the_limit_named(tmp_path, monkeypatch, content):
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", 2**21)
    with pytest.raises(InputError, match="over the limit of 2 MiB for one JSON document"):
        rollouts_in(saved(tmp_path, content))


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_UNPACKED_BYTES"])
def test_a_file_over_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(InputError, match=r"over the limit of 0 GiB"):
        rollouts_in(saved(tmp_path, CLEAN))


def test_a_zstd_member_of_several_frames_is_read_whole_and_checked():
    text = b'{"id": "two frames"}'
    frames = zstd.compress(text[:7]) + zstd.compress(text[7:])
    stored = io.BytesIO()
    with zipfile.ZipFile(stored, "w") as archive:
        archive.writestr("a.json", frames)
    data = bytearray(stored.getvalue())
    directory = data.index(b"PK\x01\x02")
    struct.pack_into("<H", data, directory + 10, 93)
    struct.pack_into("<III", data, directory + 16, zlib.crc32(text), len(frames), len(text))
    assert Archive(io.BytesIO(data)).load("a.json") == {"id": "two frames"}
    struct.pack_into("<I", data, directory + 24, 5)
    with pytest.raises(Exception, match="damaged"):
        Archive(io.BytesIO(data)).load("a.json")


def test_text_that_a_database_refuses_is_replaced_and_typed_escapes_are_not(tmp_path):
    row = r'{"input": "a\u0000b", "output": "\\u0000 \ud83d", "id": 12345678901234567891, "score": NaN}'
    [rollout] = rollouts_in(saved(tmp_path, row))
    assert [event.text for event in rollout.events] == ["a␀b", "\\u0000 \ufffd"]
    assert rollout.row.id == "12345678901234567891"
    assert all(score.value is None for score in rollout.scores.values())


def test_a_trailing_comma_and_a_workbook_without_rows_are_named_as_the_cause(tmp_path):
    with pytest.raises(InputError, match=r"line 2: .*a comma follows the last item"):
        rollouts_in(saved(tmp_path, '[{"input": "q", "output": "a"},\n]'))
    with pytest.raises(InputError, match="It is a workbook, but has no rows under columns for an input and an output"):
        rollouts_in(saved(tmp_path, workbook([["id", "output"], [1, "a"]]), "a.xlsx"))

"""Reading a suite's images, and putting each in its place."""

import json
import struct
import zlib
from base64 import b64encode
from dataclasses import replace

import PIL.Image
import pyarrow.parquet
import pytest

from evalhub.engine.audit.overlap import Task, duplicates, overlaps
from evalhub.engine.core.errors import InputError
from evalhub.engine.formats import spool
from evalhub.engine.formats.suite_files import read_path, suite_document
from evalhub.engine.formats.tables import large_lines, table
from evalhub.engine.rollouts.prompt import ASK_FOR_LETTER, build_messages
from tests.support.pictures import BLUE, GREEN, RED, data_url, picture, seen
from tests.support.values import lines, read

R, G, B = map(data_url, (RED, GREEN, BLUE))


def parts(row, template=""):
    return [part if isinstance(part, str) else part.data for part in build_messages(row, "", template)[-1].parts]


def first(fields, **options):
    return read("a.jsonl", lines(fields), **options).rows[0]


def asking(*content):
    return {"input": [{"role": "user", "content": list(content)}]}


def local(folder, *rows):
    (folder / "a.jsonl").write_text(lines(*rows))
    return read_path(folder / "a.jsonl")


def sent_file(data):
    return first({"input": "What?", "image": data_url(data)}).scenario.images[0]


@pytest.mark.parametrize(
    "fields",
    [
        {"image": R},
        {"Images": [R]},
        {"images": json.dumps([R])},
        {"image_1": R, "image_2": None, "image_3": {"bytes": None, "path": None}},
        {"image": {"bytes": b64encode(RED).decode(), "path": "elsewhere.png"}},
        {"image_base64": b64encode(RED).decode()},
        {"image": data_url(RED, "image/jpeg"), "image_url": "https://example.com/red.png"},
        {"image": "images/1.png", "decoded_image": R},
        {"chart": R, "solution_image": G},
        asking({"type": "image_url", "image_url": {"url": R, "detail": "low"}}, {"type": "text", "text": "What?"}),
        asking({"type": "input_image", "image_url": R}, {"type": "input_text", "text": "What?"}),
        asking({"type": "image", "source": {"type": "base64", "data": b64encode(RED).decode()}}, "What?"),
        asking({"type": "image"}, {"type": "text", "text": "What?"}) | {"images": [R]},
    ],
)
def test_an_image_is_found_in_each_usual_form(fields):
    row = first({"input": "What?"} | fields)
    assert parts(row) == [RED, "What?"]
    assert row.scenario.images[0].url == R
    assert "base64" not in json.dumps(row.metadata)


def test_the_image_columns_can_be_named_or_turned_off():
    fields = {"input": "What?", "image": "python:3.11", "before": R, "after": G}
    assert parts(first(fields, columns={"image": "after,before"})) == [GREEN, RED, "What?"]
    assert parts(first(fields, columns={"image": "none"})) == ["What?"]
    assert parts(first(asking("What?", {"type": "image_url", "image_url": R}), columns={"image": "none"})) == ["What?"]


def test_markers_may_repeat_and_come_out_of_order_and_an_unmarked_image_comes_first():
    row = first({"input": "Is <image 3> like <image 1>, or <Image 3>?", "image_3": B, "image_1": R, "image_2": G})
    assert parts(row) == [GREEN, "Is ", BLUE, " like ", RED, ", or ", BLUE, "?"]


def test_images_in_options_move_with_them():
    options = repr(["<image 2>", "<image 3>"])
    row = first({"question": "Which is <image 1>?", "options": options, "answer": "B", "images": [R, G, B]})
    assert parts(row) == ["Which is ", RED, "?\n\nA. ", GREEN, "\nB. ", BLUE, f"\n\n{ASK_FOR_LETTER}"]
    turned = replace(row, scenario=replace(row.scenario, choices=row.scenario.choices[::-1]))
    assert parts(turned, "{choices}\n{input}") == ["A. ", BLUE, "\nB. ", GREEN, "\nWhich is ", RED, "?"]


def test_options_may_be_images_themselves():
    row = first({"question": "Which is red?", "choices": [G, R], "answer": "B"})
    assert parts(row, "{input}") == ["Which is red?\n\nA. ", GREEN, "\nB. ", RED]


def test_a_template_and_a_passage_keep_a_messages_images_in_their_places():
    row = first(asking("a", {"type": "image_url", "image_url": R}, "a") | {"context": "Some a text"})
    assert parts(row) == ["Some a text\n\na", RED, "a"]
    assert parts(row, "aa {input} ({context})") == ["aa a", RED, "a (Some a text)"]


def test_an_image_that_only_the_explanation_marks_is_not_sent():
    row = first({"input": "<image 1>?", "explanation": "See <image 2>.", "image_1": R, "image_2": G})
    assert parts(row) == [RED, "?"]


def test_a_marker_in_a_row_without_images_is_text():
    assert parts(first({"input": "What does <image 1> mean?"})) == ["What does <image 1> mean?"]


def test_rows_that_differ_in_their_image_are_different_tasks_however_it_is_given(tmp_path):
    (tmp_path / "pictures").mkdir()
    (tmp_path / "pictures" / "red.jpg").write_bytes(RED)
    file = local(tmp_path, *({"input": "What?", "image": each} for each in (R, G, "pictures\\red.jpg")))
    red, green, by_path = (row.scenario.digest for row in file.rows)
    assert red == by_path != green


def test_rows_keep_their_images_when_spooled_and_when_written_out(monkeypatch):
    monkeypatch.setattr(spool, "LOOSE", 1)
    rows = [{"input": "<image 2> or <image 1>?", "images": [R, G]}, asking("a", {"image": B}, "b"), {"input": "c"}]
    file = read("a.jsonl", lines(*rows))
    again = read("a.json", json.dumps(suite_document(file)))
    assert [row.scenario for row in again.rows] == [row.scenario for row in file.rows]
    assert list(map(parts, again.rows)) == [[GREEN, " or ", RED, "?"], ["a", BLUE, "b"], ["c"]]


@pytest.mark.parametrize(
    ("data", "media_type", "colour"),
    [
        (picture(kind="BMP"), "image/png", (255, 0, 0)),
        (picture(kind="TIFF"), "image/png", (255, 0, 0)),
        (picture(kind="GIF"), "image/gif", (255, 0, 0)),
        (picture(kind="WEBP", lossless=True), "image/webp", (255, 0, 0)),
        (picture((0, 0, 0, 255), kind="JPEG", mode="CMYK"), "image/jpeg", (0, 0, 0)),
        (picture(257 * 100, mode="I;16"), "image/png", (100, 100, 100)),
    ],
    ids=["BMP", "TIFF", "GIF", "WebP", "CMYK", "16 bits"],
)
def test_each_format_reaches_the_model_as_one_that_it_takes(data, media_type, colour):
    image = sent_file(data)
    assert (image.media_type, image.size) == (media_type, (8, 6))
    assert seen(image.data).convert("RGB").getpixel((0, 0)) == colour


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_photo_is_turned_as_its_exif_says(kind, tmp_path):
    (exif := PIL.Image.Exif())[0x0112] = 6  # its left side is the top
    (photo := PIL.Image.new("RGB", (64, 32), "black")).paste("white", (0, 0, 32, 32))
    photo.save(tmp_path / "photo", kind, exif=exif)
    sent = seen(sent_file((tmp_path / "photo").read_bytes()).data)
    assert (sent.size, sent.getexif().get(0x0112)) == ((32, 64), None)
    assert [sent.convert("1").getpixel((16, y)) for y in (8, 56)] == [255, 0]


def claiming(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + RED[24:29]
    return data_url(RED[:12] + header + struct.pack(">I", zlib.crc32(header)) + RED[33:])


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"image": claiming(10_000, 5_001)}, "10,000 by 5,001 pixels, over the limit of 50 megapixels"),
        ({"image": claiming(10**5, 10**5)}, "far over the limit of 50 megapixels"),
        ({"images": [R] * 51}, "over the limit of 50 images"),
        ({"input": "<image 1>" * 51, "image": R}, "over the limit of 50 images"),
        (asking(*[{"image": R}] * 51), "over the limit of 50 images"),
        ({"image": data_url(RED[:-20])}, "damaged or cut short"),
        ({"image": data_url(picture(size=(99, 99), kind="JPEG")[:-40])}, "damaged or cut short"),
        ({"image": data_url(b"<svg/>", "image/svg+xml")}, "is not a PNG, JPEG"),
        ({"image": "data:image/png;base64,iVBO!"}, "not valid base64"),
        ({"image": data_url(picture(kind="GIF", save_all=True, append_images=[seen(BLUE)]))}, "several frames"),
        ({"image": 7}, "holds 7, which is not an image"),
        ({"image": "red.png"}, "a server opens none"),
        (asking("What?", {"type": "image_url", "image_url": {"url": "https://example.com/a.png"}}), "is an address"),
        ({"input": "<image 2>", "image": R}, "the marker <image 2>, but no such image"),
        (asking("What?", {"type": "image"}), "no image"),
        ({"input": [{"role": "system", "content": [{"image": R}]}]}, "in a system message"),
    ],
)
def test_a_bad_image_is_refused_with_its_row(fields, cause):
    with pytest.raises(InputError, match=f"^a.jsonl, line 2: .*{cause}"):
        read("a.jsonl", lines({"input": "Fine"}, {"input": "What?"} | fields))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../outside.png", "outside the suite's folder"),
        ("{}/outside.png", "outside the suite's folder"),
        ("file://{}/outside.png", "outside the suite's folder"),
        ("link.png", "outside the suite's folder"),
        ("a.jsonl", "is not a PNG"),
        ("missing.png", "cannot be read"),
        (".", "is not a file"),
        ("large.png", "21.0 MiB, over the limit of 20 MiB"),
    ],
)
def test_a_local_suite_reaches_only_images_in_its_own_folder(name, cause, tmp_path):
    (folder := tmp_path / "suite").mkdir()
    (tmp_path / "outside.png").write_bytes(RED)
    (folder / "link.png").symlink_to(tmp_path / "outside.png")
    with (folder / "large.png").open("wb") as file:
        file.truncate(21 * 2**20)
    with pytest.raises(InputError, match=f"line 1: .*{cause}"):
        local(folder, {"input": "What?", "image": name.format(tmp_path)})


def test_a_file_of_embedded_images_is_read_in_blocks_whatever_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr(large_lines, "BLOCK_BYTES", 300)
    monkeypatch.setattr(table, "MAX_FILE_BYTES", 100)
    monkeypatch.setattr(spool, "LOOSE_BYTES", 500)
    rows = [{"input": f"Café {number}?", "image": (R, G, B)[number % 3]} for number in range(20)]
    file = local(tmp_path, *rows)
    assert [(row.place, parts(row)) for row in file.rows] == [
        (f"line {number + 1}", [(RED, GREEN, BLUE)[number % 3], f"Café {number}?"]) for number in range(20)
    ]
    (tmp_path / "a.jsonl").write_text(lines(*rows) + '\n{"input": }\n')
    with pytest.raises(InputError, match="line 22: this is not valid JSON"):
        read_path(tmp_path / "a.jsonl")


def test_parquet_cells_are_images_as_bytes_or_with_a_path(tmp_path):
    (tmp_path / "blue.png").write_bytes(BLUE)
    cells = {
        "image_1": {"bytes": RED, "path": "x.png"},
        "image_2": {"bytes": None, "path": "blue.png"},
        "image_3": GREEN,
    }
    row = {"question": "<image 2> or <image 1>?", "sound": {"files": [b"RIFF\0"]}} | cells
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), tmp_path / "a.parquet")
    file = read_path(tmp_path / "a.parquet")
    assert (parts(file.rows[0]), file.rows[0].metadata) == ([GREEN, BLUE, " or ", RED, "?"], {})
    assert "Left out, with the files that they hold: sound." in file.notes


def test_one_question_about_other_images_is_neither_a_duplicate_nor_an_overlap():
    question = "Look closely at the picture that comes with this question, and then say which colour fills most of it."
    rows = read("a.jsonl", lines(*({"input": question, "image": each} for each in (R, G, R)))).rows
    red, green, red_again = map(Task.of, rows)
    assert list(duplicates([red, green, red_again])) == [(2, 0, True)]
    assert list(overlaps([green, red], [red_again])) == [(1, 0, True)]

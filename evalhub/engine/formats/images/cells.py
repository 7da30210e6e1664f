"""Takes a record's images out of its columns, and gives them to the messages that they belong to."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from evalhub.engine.core.image_markers import MARKER, marker
from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Message
from evalhub.engine.core.text import shorten
from evalhub.engine.formats.cells import structure_in
from evalhub.engine.formats.images.checking import MAX_IMAGES, is_image_file
from evalhub.engine.formats.images.files import Folder
from evalhub.engine.formats.images.reader import ImageReader, payload_of
from evalhub.engine.formats.passages import gives_answer_away
from evalhub.engine.formats.shape import Values, without
from evalhub.engine.formats.tables import Source
from evalhub.engine.formats.values import is_blank

WAY_OUT = "To send the text alone: --column image=none"
_COLUMN = re.compile(r"(?:decoded_|question_)?(?:image|img)s?(?:_?(\d{1,3})|_(?:url|path|file|base64)s?)?")
_LOCATION = re.compile(r"_(?:url|path|file)s?$")
_DATA_URL = re.compile(r"data:image/(?:png|jpe?g|gif|webp|bmp|tiff);base64,[\w+/=\r\n-]++", re.ASCII)
_ONE_OPTION = re.compile(r"(?:answer|ans)_?[a-z\d]|answer_(?:choices|options)")


class RowImages:
    """The images of a suite's rows. For each record, call `take_from`, read its input, and call `give_to`."""

    def __init__(self, source: Source, chosen: Sequence[str] | None, notes: dict[str, None]) -> None:
        """`chosen` has the columns that the user named, if they did. With none, no image is read."""
        self._reader = ImageReader(source.image_files or (Folder(source.path.parent) if source.path else None))
        self._chosen, self._notes = chosen, notes
        self._taken: dict[int, Image] = {}
        self._parts = 0
        self.has_unasked = False
        """Whether a record has had an image that only its explanation marks, which is left out."""

    def read_part(self, value: Any) -> Image | None:
        """The image in a part of a message. An empty part, as in TRL's data sets, takes the row's next image."""
        if self._chosen == []:
            return None
        self._parts += 1
        _check_count(self._parts, "takes the row")
        if isinstance(value, dict) and payload_of(value) is None:
            if not self._taken:
                raise ValueError("has an image part with no image in it. Give it a path or a data URL")
            return self._taken.pop(min(self._taken))
        return self._reader.read(value)

    def take_from(self, values: Values, has_bytes: bool) -> Values:
        """The record without its images. One in a column of another name, such as an option, leaves a marker."""
        self._taken, self._parts = {}, 0
        self._reader.begin_row()
        binary = [name for name, cell in values.items() if _is_binary(cell) or (has_bytes and _hides_bytes(cell))]
        named = _usual_columns(values, binary) if self._chosen is None else self._chosen
        if not named and not binary:
            return values
        others = [name for name in binary if name not in named]
        left = without(values, *named, *others)
        found = [name for name in others if self._chosen is None and not _is_answer(name) and _has_image(values[name])]
        if dropped := ", ".join(name for name in others if name not in found):
            self._notes[f"Left out, with the files that they hold: {shorten(dropped)}."] = None
        cells = {name: _items(values.get(name)) for name in (*named, *found)}
        _check_count(sum(map(len, cells.values())))
        for name, items in cells.items():
            first = max(_number_in(name) or 0, max(self._taken, default=0) + 1)
            try:
                self._taken.update(enumerate(map(self._reader.read, items), first))
            except ValueError as error:
                raise ValueError(f'"{name}" {error}. {WAY_OUT}') from None
            if name in found:
                markers = [marker(number) for number in range(first, first + len(items))]
                left[name] = markers if isinstance(values[name], list) else markers[0]
                self._notes[f'"{name}" holds images, which are sent. To choose: --column image=NAME.'] = None
        # MMMU has the images of its explanations among those of its questions.
        asked = _numbers(cell for name, cell in left.items() if not _is_answer(name))
        for number in _numbers(left.values()) - asked if asked else ():
            self.has_unasked |= bool(self._taken.pop(number, None))
        return left

    def give_to(self, messages: list[Message], options: Sequence[str]) -> list[Message]:
        """The input with each image in the messages whose text or options mark it, and the rest in the user's last."""
        if not (images := self._taken):
            return messages
        users = [index for index, message in enumerate(messages) if message.role == "user"]
        marks = {index: _markers([messages[index].content, list(options) * (index == users[-1])]) for index in users}
        numbered = [int(number) for numbers in marks.values() for number in numbers if number]
        if missing := set(numbered) - images.keys():
            raise ValueError(
                f"it has the marker {marker(min(missing))}, but no such image. Add it, or remove the marker"
            )
        unmarked = [number for number in images if number not in numbered]
        _check_count(self._parts + len(unmarked) + len(numbered))
        messages = list(messages)
        for index, numbers in marks.items():
            count = len(unmarked) if index == users[-1] else numbers.count("")
            wanted, unmarked = sorted({*map(int, filter(None, numbers)), *unmarked[:count]}), unmarked[count:]
            added = [replace(images[number], number=number if numbers else 0) for number in wanted]
            messages[index] = replace(messages[index], parts=[*added, *messages[index].parts])
        return messages


def _usual_columns(values: Values, binary: Sequence[str]) -> list[str]:
    """The columns named as images are. Where a row has an image and also its file's name or address, the former."""
    named = image_columns(values)
    if "decoded_image" in named:  # as in MathVista, where "image" is the name of the same file
        return ["decoded_image"]
    return [name for name in named if name in binary or not _LOCATION.search(name)] or named


def is_image_column(name: str) -> bool:
    return bool(_COLUMN.fullmatch(name))


def image_columns(values: Values) -> list[str]:
    """The columns that are named as images are, and are not empty."""
    return [name for name in _named_as_images(tuple(values)) if _items(values[name])]


@lru_cache(maxsize=256)
def _named_as_images(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(filter(is_image_column, names), key=lambda name: _number_in(name) or 0))


def _number_in(name: str) -> int | None:
    return int(found[1]) if (found := _COLUMN.fullmatch(name)) and found[1] else None


def _items(cell: Any) -> list[Any]:
    items = cell if isinstance(cell := structure_in(cell), list) else [cell]
    return [each for each in items if not is_blank(each) and not (isinstance(each, dict) and not any(each.values()))]


def _is_binary(cell: Any) -> bool:
    """Whether a cell holds a file's bytes, or an image as a data URL."""
    if (kind := type(cell)) is str:
        return bool(cell.startswith("data:image/") and _DATA_URL.fullmatch(cell))
    if kind is list:
        return any(map(_is_binary, cell))
    return kind is bytes or (kind is dict and _is_binary(cell.get("bytes")))


def _hides_bytes(value: Any) -> bool:
    """Whether a value holds bytes at any depth, other than in a message."""
    if isinstance(value, dict):
        return "role" not in value and any(map(_hides_bytes, value.values()))
    return any(map(_hides_bytes, value)) if isinstance(value, list) else isinstance(value, bytes)


def _has_image(cell: Any) -> bool:
    files = list(map(payload_of, _items(cell)))
    return all(is_image_file(each) if isinstance(each, bytes) else _is_binary(each) for each in files)


def _is_answer(column: str) -> bool:
    is_target = column.startswith(("target", "expected", "ground_truth"))
    return (is_target or gives_answer_away(column)) and not _ONE_OPTION.fullmatch(column)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _markers(values: Iterable[Any]) -> list[str]:
    """The number of each marker in these values, or "" for one that has none."""
    return [number for value in values for text in _texts(value) for number in MARKER.findall(text)]


def _numbers(values: Iterable[Any]) -> set[int]:
    return set(map(int, filter(None, _markers(values))))


def _check_count(count: int, subject: str = "its images are") -> None:
    if count > MAX_IMAGES:
        raise ValueError(f"{subject} over the limit of {MAX_IMAGES} images for one row. Leave some out")

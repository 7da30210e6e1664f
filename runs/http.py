"""What the pages and the API share in reading requests and writing responses."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from django.http import QueryDict, StreamingHttpResponse
from django.utils.datastructures import MultiValueDict
from django.utils.http import content_disposition_header

from evalhub.engine.core.errors import STATUSES, InputError
from evalhub.engine.core.options import Options
from evalhub.engine.core.text import clean_text
from evalhub.operations.base import PAIRS, Download
from evalhub.operations.shapes import shape_of
from evalhub.operations.uploads import Upload


def status_of(error: InputError) -> int:
    return next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 400)


def whole_number(fields: Mapping[str, Any], name: str) -> int | None:
    text = fields.get(name) or ""
    if text and not (text.isascii() and text.isdecimal() and len(text) <= 18):
        raise InputError(f'"{name}" should be a whole number.')
    return int(text) if text else None


def form_fields(
    kind: type[Options],
    texts: QueryDict,
    files: MultiValueDict[str, Any] | None = None,
    names: Collection[str] | None = None,
    keep_empty: bool = False,
) -> dict[str, Any]:
    """A request's fields out of a query string or a form, by default all that are there and not empty."""
    fields = {}
    for name in kind.model_fields if names is None else names:
        shape = shape_of(kind.model_fields[name])
        values: list[Any] = [text for text in texts.getlist(name) if text or keep_empty]
        if shape.kind is Upload:
            values = [Upload(clean_text(file.name), file) for file in (files.getlist(name) if files else ())]
            if not values and kind.model_fields[name].is_required():
                raise InputError(f'Attach a file as the form field "{name}".')
        if values:
            fields[name] = values if shape.is_list or PAIRS in shape.marks else values[-1]
    return fields


def respond_with(download: Download) -> StreamingHttpResponse:
    headers = dict(download.headers())
    if name := re.sub(r'[\\/:*?"<>|\x00-\x1f\x7f]', "-", download.name):
        headers["Content-Disposition"] = content_disposition_header(True, name) or ""
    return StreamingHttpResponse(download.pieces, content_type=f"{download.media_type}; charset=utf-8", headers=headers)

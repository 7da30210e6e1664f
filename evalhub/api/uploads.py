"""A suite or a rubric arrives as an uploaded file or as a JSON body. The same reader takes both."""

import json
from typing import Any

from rest_framework.request import Request

from evalhub.engine.core.errors import InputError
from evalhub.engine.formats.tables import Source
from runs.http import uploaded


def is_upload(request: Request) -> bool:
    return request.content_type.startswith("multipart/")


def source_of(request: Request, body: dict[str, Any], list_key: str) -> Source:
    if is_upload(request):
        if source := uploaded(request.FILES.get("file")):
            return source
        raise InputError('Attach the file as the form field "file".')
    if not isinstance(body.get(list_key), list) or not body.get("name"):
        raise InputError(f'A JSON body needs a "name" and a list of "{list_key}". Or upload a file.')
    if not all(isinstance(item, dict) for item in body[list_key]) and list_key == "rows":
        raise InputError('Each of the "rows" should be an object like {"input": "..."}.')
    text = json.dumps(body, ensure_ascii=False, separators=(",", ":"))  # so that no row grows past its limit here
    return Source("request.json", text.encode(errors="backslashreplace"))

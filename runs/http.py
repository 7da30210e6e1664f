"""What the pages and the API share in reading requests and writing responses."""

import json
import re
from collections.abc import Mapping
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict, StreamingHttpResponse
from django.utils.datastructures import MultiValueDict
from django.utils.http import content_disposition_header

from evalhub.engine.core.errors import ConflictError, ForbiddenError, InputError, NotFoundError, TooLargeError
from evalhub.engine.core.options import Options
from evalhub.engine.formats.suites import ReadOptions, SuiteFile, read_suite
from evalhub.engine.formats.tables import Source
from runs.jobs.caller import Caller
from runs.models import Grading, Import, Run
from runs.requests import ImportOptions
from runs.results.filters import Where
from runs.results.lookup import find_grading
from runs.review.calibration import calibration
from runs.review.labelling import reviewable
from runs.review.sheets import import_labels
from runs.training.requests import DataQuery
from runs.transfer.exports import Export, export_run
from runs.transfer.imports.jobs import Upload, start_import

COUNTS_HEADER = "EvalHub-Export"


def status_of(error: InputError) -> int:
    statuses = {NotFoundError: 404, ForbiddenError: 403, ConflictError: 409, TooLargeError: 413}
    return next((status for kind, status in statuses.items() if isinstance(error, kind)), 400)


def whole_number(fields: Mapping[str, Any], name: str) -> int | None:
    text = fields.get(name) or ""
    if text and not (text.isascii() and text.isdecimal() and len(text) <= 18):
        raise InputError(f'"{name}" should be a whole number.')
    return int(text) if text else None


def uploaded(file: UploadedFile | None) -> Source | None:
    return Source.from_stream(file.name or "upload", file) if file else None


def read_uploaded_suite(files: Mapping[str, Any], fields: Mapping[str, Any]) -> SuiteFile:
    if not (source := uploaded(files.get("file"))):
        raise InputError('Attach the suite as the form field "file".')
    texts = {name: fields[name].strip() for name in fields if fields[name].strip()}
    options = {name: texts.get(name, "") for name in ("sheet", "encoding", "target_is")} | {
        "columns": {name.removesuffix("_column"): text for name, text in texts.items() if name.endswith("_column")}
    }
    suite = read_suite(source, ReadOptions.parse(options), uploaded(files.get("answers")))
    suite.name = texts.get("name", suite.name)
    return suite


def filled_fields(query: QueryDict, kind: type[Options]) -> dict[str, Any]:
    """Those of `kind`, without the ones that a form sends empty."""
    given = {name: list(filter(None, map(str.strip, query.getlist(name)))) for name in kind.model_fields}
    return {name: texts if name == "against" else texts[-1] for name, texts in given.items() if texts}


def export_of(run: Run, query: QueryDict) -> Export:
    options = {name: value for name, value in filled_fields(query, DataQuery).items() if name != "grading"}
    options |= {"sort": query["sort"]} if query.get("sort") else {}
    grading, format_name = find_grading(run, whole_number(query, "grading")), query.get("format", "")
    export = export_run(run, format_name, grading, Where.of(query), options)
    # A mistyped `against` must not let an evaluation's scenarios into training data.
    if export.counts and (unknown := query.keys() - {"format", *DataQuery.model_fields, *Where.model_fields}):
        raise InputError(f'"{min(unknown)}" is not an option of this export.')
    return export


def export_response(run: Run, query: QueryDict) -> StreamingHttpResponse:
    export = export_of(run, query)
    response = download(export.pieces, export.media_type, f"run-{run.pk}.{export.suffix}")
    if export.counts:
        response[COUNTS_HEADER] = json.dumps(export.counts())
    return response


def start_uploaded_import(files: MultiValueDict[str, Any], fields: QueryDict, caller: Caller) -> Import:
    """A browser or a form drops the folders from a file's name, so each `file` may have a `path` that keeps them."""
    uploads, paths = files.getlist("file"), fields.getlist("path")
    if paths and len(paths) != len(uploads):
        raise InputError('Give a "path" for every "file", or for none.')
    options = ImportOptions.parse({name: fields[name] for name in ImportOptions.model_fields if fields.get(name)})
    names = paths or [upload.name for upload in uploads]
    return start_import(map(Upload, uploads, names), options, caller)


def import_uploaded_labels(
    grading: Grading, files: Mapping[str, Any], fields: Mapping[str, Any], caller: Caller
) -> dict[str, Any]:
    if not (source := uploaded(files.get("file"))):
        raise InputError('Attach the labels as the form field "file".')
    return import_labels(
        grading, source, {name: fields[name] for name in ("reviewer", "sampling") if fields.get(name)}, caller
    )


def calibration_for(grading: Grading | None, query: Mapping[str, Any]) -> dict[str, Any]:
    if query.get("sampling", "") not in ("", "random"):
        raise InputError('"sampling" can only be "random".')
    return calibration(reviewable(grading), bool(query.get("sampling")), whole_number(query, "criterion"))


def query_fields(query: QueryDict, *besides: str) -> dict[str, Any]:
    """All of them, so that one which is mistyped or empty is refused, and cannot turn a strict gate into a lax one."""
    return {
        name: query.getlist(name) if name in ("grading", "run", "fail_on", "against") else query[name]
        for name in query
        if name not in besides
    }


def download(pieces: Any, media_type: str, name: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, re.sub(r'[\\/:*?"<>|\x00-\x1f\x7f]', "-", name))}
    return StreamingHttpResponse(pieces, content_type=f"{media_type}; charset=utf-8", headers=headers)

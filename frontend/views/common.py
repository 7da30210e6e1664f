from collections.abc import Iterable
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, StreamingHttpResponse

from evalhub.accounts.models import User
from evalhub.engine.core.text import clean_text
from evalhub.engine.formats.exporters.spreadsheet import BOM, csv_line
from evalhub.operations.base import Download
from runs.http import respond_with
from runs.jobs.caller import Caller


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def caller_of(request: HttpRequest) -> Caller:
    return Caller(user_of(request))


def asked(request: HttpRequest, name: str) -> str:
    return clean_text(request.GET.get(name, "")).strip()


def page_of(request: HttpRequest, rows: Any, size: int = 50) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def posted(request: HttpRequest, *names: str) -> dict[str, Any]:
    """The posted form's fields with these names, without the empty ones."""
    return {name: text for name in names if (text := request.POST.get(name, "").strip())}


def csv_response(name: str, rows: Iterable[Iterable[Any]]) -> StreamingHttpResponse:
    lines = [BOM, *map(csv_line, rows)]
    return respond_with(Download(map(str.encode, lines), "text/csv", name))

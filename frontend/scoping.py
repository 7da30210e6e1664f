"""Middleware that gives every web request its scope, and remembers the project that a browser has chosen."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, QueryDict

from evalhub.accounts.models import Role, User
from evalhub.accounts.scope import CLOSED, Scope, current_scope, enter, scoped
from evalhub.engine.core.errors import InputError
from frontend.middleware import error_page
from runs.scoping import FIELDS, narrowed, scope_for

COOKIE = "evalhub_project"
YEAR = 365 * 24 * 3600


class ProjectScope:
    """A request sees nothing until its user is known. The API's views set the scope themselves, from the token."""

    def __init__(self, get_response: Callable[[HttpRequest], Any]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with scoped(CLOSED):
            response = self.get_response(request)
            scope = current_scope()
        if response.streaming:
            response.streaming_content = _within(scope, response.streaming_content)
        is_page = response.status_code == 200 and response.get("Content-Type", "").startswith("text/html")
        is_choice = is_page and len(scope.names) > 1 and not request.headers.get("HX-Request")
        if is_choice and request.headers.get("Sec-Fetch-Dest", "document") == "document" and scope.listed:
            secure = settings.SESSION_COOKIE_SECURE
            response.set_cookie(COOKIE, str(scope.project), YEAR, secure=secure, samesite="Lax")
        return response

    def process_view(self, request: HttpRequest, view: Any, args: Any, path: dict[str, Any]) -> HttpResponse | None:
        if hasattr(view, "cls") or not isinstance(request.user, User):
            return None
        enter(whole := scope_for(request.user))
        # A view that is shared with no project in its address comes from someone who has only the default one.
        is_shared = request.GET and request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin"
        chosen = None if is_shared else _number(request.COOKIES.get(COOKIE, ""))
        usual = chosen if chosen in whole.names else whole.project
        if is_admin := bool((match := request.resolver_match) and match.app_name == "admin"):
            if "/rubrics/rubric/" not in request.path:  # users, models and the like are about no one project
                enter(replace(whole, project=usual))
                return None
            path = path | {"rubric_id": _number(path.get("object_id", "")) or path.get("rubric_id")}
        is_read, name = request.method in ("GET", "HEAD"), request.POST.get("project") or request.GET.get("project", "")
        given = {field: _numbers(field, request.GET, request.POST) for field in FIELDS}
        try:
            enter(narrowed(path, given, name, is_read, usual))
            if is_admin and len(whole.names) > 1:  # the admin's own refusal cannot say in which project
                request.user.require(Role.CURATOR, "Editing rubrics")
        except InputError as error:
            return error_page(request, error)
        return None


def _number(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdecimal() and len(text) <= 18 else None


def _numbers(field: str, *sources: QueryDict) -> list[int | None]:
    return [_number(text) for source in sources for text in source.getlist(field)]


def _within(scope: Scope, pieces: Iterable[bytes]) -> Iterator[bytes]:
    """A streamed response is read after its request has returned, and must keep its scope."""
    remaining = iter(pieces)
    while True:
        with scoped(scope):
            piece = next(remaining, None)
        if piece is None:
            return
        yield piece

from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render, resolve_url
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect

from evalhub.accounts.models import Role
from evalhub.engine.core.errors import InputError
from frontend.views.common import user_of
from runs.http import status_of
from runs.suites.derived import NameTakenError

# Plotly and Swagger UI set inline styles. No script runs that is not a file of ours, and nothing loads from elsewhere.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_ASKED_AGAIN = ("csrfmiddlewaretoken", "name", "new_version")
V = TypeVar("V", bound=Callable[..., Any])


class ContentSecurityPolicy(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.headers["Content-Security-Policy"] = POLICY
        return response


def viewers_may_post(view: V) -> V:
    view.viewers_may_post = True  # type: ignore[attr-defined]
    return view


def needs_researcher(view: Any) -> bool:
    """Whether posting to a view changes shared data through a page. Sign-in, one's own account and the API do not."""
    return getattr(view, "login_required", True) and not getattr(view, "viewers_may_post", False)


class SignInRequired(LoginRequiredMiddleware):
    """Unless a view opts out, reading it needs a sign-in, and posting to it the researcher role at the least.

    The API's views check tokens and roles themselves.
    """

    def process_view(self, request: HttpRequest, view_func: Any, view_args: Any, view_kwargs: Any) -> Any:
        if refusal := super().process_view(request, view_func, view_args, view_kwargs):
            return refusal
        if needs_researcher(view_func) and request.method not in ("GET", "HEAD", "OPTIONS"):
            try:
                user_of(request).require(Role.RESEARCHER, "Changing anything")
            except InputError as error:
                return error_page(request, error)
        return None

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if request.headers.get("HX-Request"):  # or the sign-in page would be swapped into a part of this one
            return HttpResponseClientRedirect(resolve_url("sign-in"))
        return super().handle_no_permission(request, view_func)


class ErrorPages(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return error_page(request, error) if isinstance(error, InputError) else None


def error_page(request: HttpRequest, error: InputError) -> HttpResponse:
    """The page that explains an error. If a new suite's name is in use, it asks for another or a new version."""
    if isinstance(error, NameTakenError):
        fields = [(name, text) for name, texts in request.POST.lists() if name not in _ASKED_AGAIN for text in texts]
        return render(request, "frontend/name_taken.html", {"taken": error, "fields": fields})
    return render(request, "frontend/error.html", {"message": str(error)}, status=status_of(error))

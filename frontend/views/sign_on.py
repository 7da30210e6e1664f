"""The two pages of single sign-on: leaving for the issuer, and coming back."""

from collections.abc import Callable
from functools import wraps

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render, resolve_url
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from evalhub.accounts.identities import user_for
from evalhub.accounts.throttle import remember_browser
from evalhub.engine.core.errors import InputError
from frontend.views.account import BY_LINK
from runs.http import status_of

View = Callable[[HttpRequest], HttpResponse]
MAX_NEXT_LENGTH = 2000


def _step(view: View) -> View:
    """A page that anyone may open if sign-on is set up, and whose refusal leads back to the sign-in page."""

    @wraps(view)
    def explained(request: HttpRequest) -> HttpResponse:
        if not settings.SIGN_ON:
            raise Http404
        try:
            return view(request)
        except InputError as error:
            return render(request, "frontend/sign_on_refused.html", {"message": error}, status=status_of(error))

    return login_not_required(require_GET(never_cache(explained)))


@_step
def begin(request: HttpRequest) -> HttpResponse:
    """A link leads here, and not a form: the CSP lets no form end up at another site."""
    from frontend.sign_on import issuer

    path = request.GET.get("next", "")
    is_ours = path.startswith("/") and path.isprintable() and url_has_allowed_host_and_scheme(path, None)
    return issuer.begin(request, path if is_ours and len(path) <= MAX_NEXT_LENGTH else "")


@_step
def callback(request: HttpRequest) -> HttpResponse:
    from frontend.sign_on import issuer

    claims, path = issuer.complete(request)
    login(request, user := user_for(claims, issuer.configured()))
    request.session.pop(BY_LINK, None)
    response = HttpResponseRedirect(path or resolve_url(settings.LOGIN_REDIRECT_URL))
    remember_browser(response, user)
    return response

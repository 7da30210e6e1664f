"""Signing in, a user's own password and tokens, and the health check."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.views import LoginView, LogoutView
from django.core.exceptions import NON_FIELD_ERRORS
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from evalhub.accounts.models import Role
from evalhub.accounts.services import redeem_link
from evalhub.accounts.throttle import THROTTLED, ChangePasswordForm, SignInForm, remember_browser
from evalhub.operations.accounts import CreateToken
from frontend.middleware import viewers_may_post
from frontend.views.common import caller_of, user_of
from runs.admin.accounts import create_token, token_result
from runs.admin.tables import execute
from runs.http import whole_number

BY_LINK = "by_link"
"""A session key, set for whoever signs in by a link. They may have forgotten their password, and can set one once."""


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    try:
        execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "the database cannot be reached"}, status=503)
    return JsonResponse({"status": "ok"})


class SignIn(LoginView):
    form_class = SignInForm
    template_name = "frontend/sign_in.html"

    def get_context_data(self, **given: Any) -> dict[str, Any]:
        return super().get_context_data(sign_on=settings.SIGN_ON and settings.SIGN_ON.name, **given)

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        remember_browser(response, form.get_user())
        return response

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, THROTTLED):
            response.status_code = 429
        return response


sign_out = viewers_may_post(LogoutView.as_view())


@login_not_required
@require_GET  # a HEAD from a link preview must not use the link up
def follow_link(request: HttpRequest, secret: str) -> HttpResponse:
    response = redirect("home")
    if user := redeem_link(secret):
        login(request, user)
        request.session[BY_LINK] = True
        remember_browser(response, user)
    elif not request.user.is_authenticated:
        messages.error(request, "That link has been used, or has expired.")
        return redirect("sign-in")
    return response


def admin_sign_in(request: HttpRequest) -> HttpResponse:
    """The admin site's login, where it sends whomever it does not let in. It says which role is missing."""
    user_of(request).require(Role.CURATOR, "The admin")
    return redirect("admin:index")


@viewers_may_post
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    action = request.POST.get("action")
    must_know_old = user.has_usable_password() and not request.session.get(BY_LINK)
    form_class = ChangePasswordForm if must_know_old else SetPasswordForm
    form = form_class(user, request.POST if action == "password" else None)
    for field in form.fields.values():
        field.help_text = ""
        field.widget.attrs.pop("autofocus", None)
    fields = {"name": request.POST.get("name", ""), "read_only": "read_only" in request.POST}
    fields["project"] = request.POST.get("limit", "")
    secret = create_token(CreateToken.parse(fields), caller_of(request)).token if action == "token" else None
    if action == "revoke":
        user.tokens.filter(pk=whole_number(request.POST, "token") or 0).delete()
        return redirect("account")
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        request.session.pop(BY_LINK, None)
        messages.success(request, "Your password is set.")
        return redirect("account")
    tokens = list(map(token_result(), user.tokens.select_related("user")))
    return render(request, "frontend/account.html", {"form": form, "secret": secret, "tokens": tokens})

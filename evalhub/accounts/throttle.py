"""The forms that check a password, and their limits on guesses, across all the processes that share the database.

A stranger cannot lock a user out: a browser that has signed in before has a limit of its own, a sign-in link has
none, and a try that is refused does not make the wait longer.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from evalhub.accounts.models import FailedSignIn, User
from evalhub.engine.core.text import clean_text, plural

WINDOW = timedelta(minutes=15)
MAX_TRIES_PER_USER, MAX_TRIES_PER_ADDRESS = 10, 50
THROTTLED = "throttled"
COOKIE, COOKIE_LIFETIME = "evalhub_browser", timedelta(days=365)
Limits = dict[str, int]


def remember_browser(response: HttpResponse, user: User) -> None:
    response.set_signed_cookie(
        COOKIE,
        _hashed(user.username),
        max_age=COOKIE_LIFETIME,
        path="/sign-in/",
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )


def sign_in_limits(request: HttpRequest, username: str) -> Limits:
    if request.get_signed_cookie(COOKIE, default=None, max_age=COOKIE_LIFETIME) == _hashed(username):
        return {f"browser {username}": MAX_TRIES_PER_USER}
    return {f"user {username}": MAX_TRIES_PER_USER, f"address {request.META.get('REMOTE_ADDR')}": MAX_TRIES_PER_ADDRESS}


@contextmanager
def guess(limits: Limits) -> Iterator[None]:
    """A block that checks a password. The try counts against the limits unless the block ends without an error."""
    now, keys = timezone.now(), {_hashed(name): most for name, most in limits.items()}
    _require_tries_left(keys)  # so that a flood of refused tries writes nothing
    FailedSignIn.objects.filter(at__lte=now - WINDOW).delete()
    # Stored first and counted again, so that tries made at the same moment cannot all slip under the limit.
    made = FailedSignIn.objects.bulk_create(FailedSignIn(limit=key, at=now) for key in keys)
    own = FailedSignIn.objects.filter(pk__in=[row.pk for row in made])
    try:
        _require_tries_left({key: most + 1 for key, most in keys.items()})
    except ValidationError:
        own.delete()
        raise
    yield
    own.delete()


def _require_tries_left(keys: Limits) -> None:
    since = timezone.now() - WINDOW
    for key, most in keys.items():
        recent = FailedSignIn.objects.filter(limit=key, at__gt=since).order_by("-at")
        for oldest in recent[most - 1 : most]:
            wait = plural(math.ceil((oldest.at - since).total_seconds() / 60), "minute")
            raise ValidationError(f"There have been too many wrong passwords. Try again in {wait}.", THROTTLED)


def _hashed(text: str) -> str:
    return salted_hmac(__name__, clean_text(text), algorithm="sha256").hexdigest()


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if self.errors or self.request is None:  # a field is missing, so no password is checked
            return self.cleaned_data
        with guess(sign_in_limits(self.request, self.cleaned_data["username"])):
            return super().clean()


class ChangePasswordForm(PasswordChangeForm):
    def clean_old_password(self) -> str:
        with guess({f"session {self.user.pk}": MAX_TRIES_PER_USER}):
            return super().clean_old_password()

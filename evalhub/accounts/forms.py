"""The forms that check a password."""

from typing import Any

from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm

from evalhub.accounts import throttle


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if self.errors or self.request is None:  # a field is missing, so no password is checked
            return self.cleaned_data
        with throttle.guess(throttle.sign_in_limits(self.request, self.cleaned_data["username"])):
            return super().clean()


class ChangePasswordForm(PasswordChangeForm):
    def clean_old_password(self) -> str:
        with throttle.guess({f"session {self.user.pk}": throttle.MAX_TRIES_PER_USER}):
            return super().clean_old_password()

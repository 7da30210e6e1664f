from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest

from evalhub.accounts.models import Identity, Token, User
from evalhub.engine.core.errors import ConflictError
from runs.admin import users


class UserForm(UserChangeForm):
    def clean(self) -> dict[str, Any]:
        super().clean()
        if not self.errors:
            try:
                users.check_change(self.instance, *(self.cleaned_data[n] for n in ("username", "role", "is_active")))
            except ConflictError as error:
                raise ValidationError(str(error)) from None
        return self.cleaned_data


class Identities(admin.TabularInline):
    model = Identity
    fields = ["email", "subject", "issuer"]
    readonly_fields = ["issuer"]
    extra = 0


@admin.register(User)
class Users(UserAdmin):
    form = UserForm
    list_display = ["username", "role", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    fieldsets = [(None, {"fields": ["username", "password", "role", "is_active", "email"]})]
    add_fieldsets = ((None, {"fields": ["username", "role", "usable_password", "password1", "password2"]}),)

    def get_inlines(self, request: HttpRequest, obj: User | None) -> list[Any]:
        return [Identities] if settings.SIGN_ON or (obj and obj.identities.exists()) else []

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if change:
            users.save_change(obj)
        else:
            obj.save()

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        users.require_another_admin([user.pk for user in objs])  # before the page that asks to confirm
        return super().get_deleted_objects(objs, request)

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        users.delete_users([obj.pk])

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        users.delete_users([user.pk for user in queryset])


@admin.register(Token)
class Tokens(admin.ModelAdmin):
    """API tokens, listed so that an admin can revoke one. Users make their own, on their account page."""

    list_display = ["name", "user", "read_only", "project", "created_at"]
    readonly_fields = ["name", "user", "read_only", "project", "created_at"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

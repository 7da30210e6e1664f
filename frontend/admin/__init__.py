import django.contrib.auth.admin  # noqa: F401  (registers Group, which roles replace)
from django.contrib import admin
from django.contrib.auth.models import Group
from django.http import HttpRequest

from evalhub.accounts.models import User
from frontend.admin import accounts, endpoints, rubrics, suites

__all__ = ["accounts", "endpoints", "rubrics", "suites"]

admin.site.site_header = admin.site.site_title = "EvalHub admin"
admin.site.index_title = "Rubrics, models and users"
admin.site.unregister(Group)


def _is_let_in(request: HttpRequest) -> bool:
    """A curator of the project that is meant may edit its rubrics, whatever their own role."""
    return isinstance(request.user, User) and request.user.can_curate


admin.site.has_permission = _is_let_in  # type: ignore[method-assign]

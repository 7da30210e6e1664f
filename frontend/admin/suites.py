from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from runs.execution.suite_deletion import why_kept
from runs.models import Run, Suite, Training


@admin.register(Suite)
class Suites(admin.ModelAdmin):
    """Suites can be described here, and deleted if no run uses them. Their rows never change."""

    view_on_site = False
    list_display = ["name", "version", "project", "size", "grader", "created_at"]
    readonly_fields = ["name", "version", "project", "size", "source", "format", "grader"]
    fields = [*readonly_fields, "description"]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("upload-suite")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[list[str], dict[str, int], set[str], Any]:
        """What a deletion removes, and what prevents it. Django's own would list every row and every rollout."""
        users = [
            f"{model.__name__} {each.pk}: {each}"
            for model in (Run, Training)
            for each in model._base_manager.filter(suite__in=objs).order_by("-id")[:20]
        ]
        users = users or list(filter(None, map(why_kept, objs)))
        return list(map(str, objs)), {"suites": len(objs), "rows": sum(suite.size for suite in objs)}, set(), users

"""Asks before a suite that is made from another, or from a run, takes a name that is in use."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from runs.suites.derived import NameTakenError

_ASKED_AGAIN = ("csrfmiddlewaretoken", "name", "new_version")


def confirms_name(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Make a view ask about a name in use. The answer posts the form again, with another `name` or `new_version`."""

    @wraps(view)
    def asking(request: HttpRequest, **ids: Any) -> HttpResponse:
        try:
            return view(request, **ids)
        except NameTakenError as error:
            fields = [(name, text) for name, texts in request.POST.lists() for text in texts]
            context = {"taken": error, "fields": [each for each in fields if each[0] not in _ASKED_AGAIN]}
            return render(request, "frontend/name_taken.html", context)

    return asking

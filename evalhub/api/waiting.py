"""Holds a request until some work is over."""

from collections.abc import Callable

from rest_framework.request import Request

from runs.http import whole_number
from runs.jobs import waiting


def wait_until(request: Request, is_over: Callable[[], bool]) -> None:
    seconds = whole_number(request.query_params, "timeout")
    waiting.wait_until(is_over, 30 if seconds is None else seconds)

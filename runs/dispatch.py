"""Carries out an operation in this process, by calling the handler that its route names."""

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import Any

from evalhub.operations.base import Operation
from runs.jobs.caller import Caller


@cache
def handler_of(kind: type[Operation[Any]]) -> Callable[[Any, Caller], Any]:
    return resolve_name(kind.route.handler)


def dispatch(request: Operation[Any], caller: Caller) -> Any:
    """The handler's own return value, which for a listing is `Rows`."""
    caller.require(request.route.least_role)
    return handler_of(type(request))(request, caller)

"""Every route that Django knows."""

import re

import pytest
from django.db import connection
from django.urls import get_resolver

PARAMETER = re.compile(r"\(\?P<\w+>[^)]*\)|<[\w:]+>")
on_one_database = pytest.mark.skipif(connection.vendor != "sqlite", reason="it is slow, and the same on both databases")


def every_route(patterns=None, prefix="/"):
    """(route, view), with "{}" for each parameter."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + PARAMETER.sub("{}", str(pattern.pattern)).strip("^$")
        if hasattr(pattern, "url_patterns"):
            yield from every_route(pattern.url_patterns, route)
        else:
            yield route, pattern.callback


def body_of(response):
    return (b"".join(response.streaming_content) if response.streaming else response.content).decode(errors="replace")

"""Reads an HTTP API's error body, in the shapes that vendors and gateways give it."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any

from evalhub.engine.core.text import as_text, loads

_WAIT = re.compile(r"(?:retry|try again) in (\d{1,9}(?:\.\d+)?) ?(ms|s|seconds?)\b", re.IGNORECASE)
_DURATION = re.compile(r"(\d{1,9}(?:\.\d+)?)s")


@dataclass
class ErrorBody:
    message: str
    codes: list[str] = field(default_factory=list)
    """Every name that the body has for the error: its code, type, parameter, reason and exceeded quotas."""
    status: int | None = None
    """An HTTP status inside the body. It is the only one for an error that follows the headers."""
    wait: float | None = None
    """Seconds, where the body says when to come back."""
    is_relayed: bool = False
    """A gateway passed on the error of the service behind it."""
    failed_generation: str = ""
    """The model's output, where the server rejected it as a tool call."""
    usual_status: int | None = None
    """The status that other servers give this error, where a cloud's own would put it in the wrong class."""


def read_error(body: Any) -> ErrorBody:
    if isinstance(body, list) and body:  # Gemini
        body = body[0]
    if isinstance(body, dict) and body.get("error"):
        body = body["error"]
    if not isinstance(body, dict):
        return ErrorBody(as_text(body))
    metadata = _objects([body.get("metadata")])
    details = _objects(body.get("details"))
    violations = [violation for detail in details for violation in _objects(detail.get("violations"))]
    names = [
        *(body.get(key) for key in ("code", "type", "param", "status")),
        *(each.get(key) for each in metadata for key in ("error_type", "limit_source")),
        *(detail.get("reason") for detail in details),
        *(violation.get("quotaId") for violation in violations),
        "moderation" if any(each.get("flagged_input") for each in metadata) else None,
    ]
    message = as_text(body.get("message") or body.get("detail") or body)
    statuses = (str(body.get(key)) for key in ("code", "status_code", "status"))
    error = ErrorBody(
        message,
        codes=[name for name in names if isinstance(name, str) and name],
        status=next((int(status) for status in statuses if re.fullmatch("[45][0-9][0-9]", status)), None),
        wait=_wait_in(message, details),
        failed_generation=as_text(body.get("failed_generation")),
    )
    if metadata and metadata[0].get("raw"):
        _add_cause(error, metadata[0]["raw"], as_text(metadata[0].get("provider_name")))
    error.codes = list(dict.fromkeys(error.codes))
    return error


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _wait_in(message: str, details: list[dict[str, Any]]) -> float | None:
    waits = [float(found[1]) for each in details if (found := _DURATION.fullmatch(str(each.get("retryDelay"))))]
    if found := _WAIT.search(message):
        waits.append(float(found[1]) / (1000 if found[2] == "ms" else 1))
    return max(waits, default=None)


def _add_cause(error: ErrorBody, raw: Any, service: str) -> None:
    """Add the error body `raw` of the provider behind OpenRouter, whose own message says only that one failed."""
    if isinstance(raw, str):
        with suppress(ValueError):
            raw = loads(raw)
    cause = read_error(raw)
    error.message = f"{error.message.rstrip('. ')}{f' ({service})' if service else ''}: {cause.message}"
    error.codes += cause.codes
    error.wait = error.wait or cause.wait
    error.failed_generation = error.failed_generation or cause.failed_generation
    error.is_relayed = True


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds to wait, from either header, given as a number or as a date."""
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if not (value := headers.get(name)):
            continue
        try:
            seconds = float(value) * scale
        except ValueError:
            try:
                seconds = parsedate_to_datetime(value).timestamp() - time.time()
            except ValueError:
                continue
        if math.isfinite(seconds):
            return max(seconds, 0.0)
    return None

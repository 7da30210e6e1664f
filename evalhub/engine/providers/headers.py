"""Extra request headers, as gateways ask for. A value names its secret as `$VARIABLE`, so that none is stored."""

import os
import re
from string import Template
from typing import Any, NamedTuple

from evalhub.engine.core.credentials import holds_key, is_variable_name
from evalhub.engine.core.errors import InputError

MAX_HEADERS, MAX_VALUE_LENGTH = 50, 4096
NAME_A_VARIABLE = "Put it in an environment variable, and name that in single quotes: --header 'Name: $VARIABLE'."
_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,99}", re.ASCII)
_SET_BY_THE_CLIENT = ("host", "connection", "content-length", "content-type", "content-encoding", "transfer-encoding")
_SECRET_NAME = re.compile(
    r"(key|token|secret|auth|authorization|password|cookie|credentials?|signature|jwt|assertion)$", re.IGNORECASE
)


class Headers(NamedTuple):
    values: dict[str, str]
    secrets: list[str]
    """The values of the variables that were filled in."""


def checked_headers(headers: dict[str, str]) -> dict[str, str]:
    """Headers that can be sent. The `ValueError` for a bad one does not repeat its value."""
    if len(headers) > MAX_HEADERS:
        raise ValueError(f"has {len(headers):,} headers, over the limit of {MAX_HEADERS}")
    if not all(map(_NAME.fullmatch, headers)):
        raise ValueError("a header's name should be letters, digits and hyphens, such as X-Team")
    if len({name.lower() for name in headers}) < len(headers):
        raise ValueError("a header is given twice, in upper and lower case")
    for name, value in headers.items():
        if name.lower() in _SET_BY_THE_CLIENT:
            raise ValueError(f"{name} is set for each request, and cannot be given")
        if not _is_sendable(value):
            raise ValueError(f"the value of {name} should be one line of 1 to {MAX_VALUE_LENGTH:,} ASCII characters")
        if not Template(value).is_valid():
            raise ValueError(f"the value of {name} has a $ that names no variable. Write $$ for the sign itself")
    return {name: value.strip() for name, value in headers.items()}


def _is_sendable(value: str) -> bool:
    return value.isascii() and value.isprintable() and 0 < len(value.strip()) <= MAX_VALUE_LENGTH


def refuse_pasted_headers(headers: Any) -> None:
    """Refuse headers, as the user gave them, with a secret written out. The error does not repeat it."""
    for name, value in headers.items() if isinstance(headers, dict) else ():
        if not (isinstance(value, str) and _NAME.fullmatch(name)):
            continue  # `checked_headers` refuses it
        variables = Template(value).get_identifiers()
        written = Template(value).safe_substitute(dict.fromkeys(variables, ""))
        is_secret = _SECRET_NAME.search(name) and not (variables and re.fullmatch(r"[A-Za-z_ =:;-]{0,20}", written))
        if is_secret or holds_key(written) or not all(map(is_variable_name, variables)):
            raise InputError(f"The header {name} holds a key, which would be stored and exported. {NAME_A_VARIABLE}")


def read_headers(headers: dict[str, str], label: str) -> Headers:
    """The headers of the model `label`, with their variables filled in from this process's environment."""
    found: dict[str, str] = {}
    for name, value in headers.items():
        for variable in Template(value).get_identifiers():
            found[variable] = os.environ.get(variable, "").strip()
            if not found[variable]:
                raise InputError(f"{label} needs the header {name}, but its variable {variable} is not set.")
            if not _is_sendable(found[variable]):
                raise InputError(f"{variable} has a line break or a character that no header has. Copy it again.")
    return Headers({name: Template(value).substitute(found) for name, value in headers.items()}, [*found.values()])

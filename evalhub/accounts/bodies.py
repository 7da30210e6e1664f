"""Refuses a large request with no valid token or session, as soon as its headers have come.

waitress stores a whole body on disk before Django sees any of it, and an import's may be gigabytes.
"""

import json
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error as DatabaseError
from django.db import close_old_connections
from django.http.cookie import parse_cookie
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from evalhub.accounts.services import find_token

MAX_ANONYMOUS_BYTES = 2**20


class Refusal(Error):
    """An error response of waitress, with the body that the REST API gives its errors."""

    def __init__(self, code: int, reason: str, name: str, message: str) -> None:
        super().__init__(json.dumps({"error": {"code": name, "message": message}}))
        self.code, self.reason = code, reason

    def to_response(self, ident: str | None = None) -> Any:
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], self.body.encode()


class Parser(HTTPRequestParser):
    is_checked = False

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        # A chunked body declares no length, so it is checked once that much has come.
        if (
            not (self.error or self.is_checked)
            and max(self.content_length, self.body_bytes_received) > MAX_ANONYMOUS_BYTES
        ):
            self.is_checked = True
            if refusal := self._refusal():
                self.error, self.completed, self.expect_continue = refusal, True, False
        return consumed

    def _refusal(self) -> Refusal | None:
        scheme, _, secret = self.headers.get("AUTHORIZATION", "").partition(" ")
        session = parse_cookie(self.headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME)
        try:
            close_old_connections()  # this is the server's own thread, where no request does it
            if (scheme.lower() == "bearer" and find_token(secret.strip())) or SESSION_KEY in SessionStore(session):
                return None
        except DatabaseError:
            return Refusal(503, "Service Unavailable", "unavailable", "The database is busy or down.")
        message = "Sign in, or send a token that is not revoked. Make one with: evalhub token create NAME"
        return Refusal(401, "Unauthorized", "unauthenticated", message)


class Channel(HTTPChannel):
    parser_class = Parser

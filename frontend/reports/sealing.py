"""Makes HTML from the dashboard's templates stand alone: nothing in it is secret, folded, or leads to a server."""

import re
from collections.abc import Callable
from functools import cache
from html import escape, unescape

from frontend.reports.redaction import Redactor

# Templates escape every < and " in users' text, so these find exactly the markup that the templates wrote.
_TAG_OR_TEXT = re.compile(r"<(/?)([a-zA-Z0-9]+)([^<>]*)>|[^<]+")
_ATTRIBUTE = re.compile(r'\s+([\w:-]+)(?:="([^"]*)")?')
_DROPPED = ("hx-", "data-key", "data-row", "data-cites")
_READABLE = ("title", "alt", "aria-label")


def sealed(html: str, redactor: Redactor) -> str:
    """The HTML with its text redacted, every <details> open, and no link but those within the file."""

    @cache
    def safe(escaped: str) -> str:
        text = unescape(escaped)
        return escaped if len(text) < 4 or (hidden := redactor.text(text)) == text else escape(hidden)

    def piece(found: re.Match[str]) -> str:
        if found[2] is None:
            return safe(found[0])
        if found[1]:
            return found[0]
        attributes = _ATTRIBUTE.sub(lambda each: _attribute(each, safe), found[3])
        is_folded = found[2] == "details" and " open" not in attributes
        return f"<{found[2]}{' open' * is_folded}{attributes}>"

    return _TAG_OR_TEXT.sub(piece, html)


def _attribute(found: re.Match[str], safe: Callable[[str], str]) -> str:
    name, value = found[1], found[2] or ""
    if name.startswith(_DROPPED) or (name == "href" and not value.startswith("#")):
        return ""
    return f' {name}="{safe(value)}"' if name in _READABLE else found[0]

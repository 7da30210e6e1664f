"""A user's own documents, as text: plain text, Markdown, HTML, and mail."""

import email
import email.policy
import html
import re
from pathlib import PurePath
from typing import Any

import nh3

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import clean_text
from evalhub.engine.formats.tables import Source
from evalhub.engine.formats.tables.decoding import decode, other_format, unicode_encoding
from evalhub.engine.formats.tables.table import TableError

SUFFIXES = (".txt", ".md", ".markdown", ".rst", ".html", ".htm", ".eml", ".mbox")
"""Of the files that are taken from a folder."""


def read_documents(source: Source, encoding: str = "") -> list[dict[str, str]]:
    """Each has a name and a text. A mailbox has one for each message."""
    data, suffix = source.data, PurePath(source.name).suffix.lower()
    is_binary = data.startswith((b"PK\x03\x04", b"\x1f\x8b")) or (
        b"\x00" in data[:1024].rstrip(b"\x00") and not unicode_encoding(data)
    )
    if (what := other_format(data)) or is_binary:
        raise InputError(f"{source.name}: this is {what or 'not text'}. Save it as plain text, Markdown, HTML or mail.")
    if suffix in (".eml", ".mbox"):
        mails = re.split(rb"(?m)^From \S+ .*\d{4}.*\n", data.removeprefix(b"\xef\xbb\xbf"))
        texts = [_mail_text(mail) for mail in mails if mail.strip()]
    else:
        try:
            text = decode(data, encoding, [])
        except TableError as error:
            raise error.naming(source.name) from None
        texts = [_without_tags(text) if suffix in (".html", ".htm") else text]
    if not any(map(str.strip, texts)):
        raise InputError(f"{source.name}: there is no text in it.")
    names = [f"{source.name}, message {n}" if len(texts) > 1 else source.name for n in range(1, len(texts) + 1)]
    return [
        {"name": clean_text(name), "text": clean_text(text).strip()}
        for name, text in zip(names, texts, strict=True)
        if text.strip()
    ]


def _without_tags(text: str) -> str:
    broken = re.sub(r"(?i)<(?=br|/(?:p|div|li|tr|h\d|title)>)", "\n<", re.sub(r"(?i)</(?=t[dh]>)", " </", text))
    return re.sub(r"\n\s*\n", "\n\n", html.unescape(nh3.clean(broken, tags=set())))


def _mail_text(data: bytes) -> str:
    mail: Any = email.message_from_bytes(data, policy=email.policy.default)
    head = [f"{name}: {mail[name]}" for name in ("From", "To", "Date", "Subject") if name in mail]
    body = mail.get_body(("plain", "html"))
    payload = (body.get_payload(decode=True) if body else None) or b""
    try:
        text = payload.decode(body.get_content_charset() or "utf-8", "replace") if body else ""
    except LookupError:
        text = payload.decode(errors="replace")
    text = _without_tags(text) if body and body.get_content_subtype() == "html" else text
    return "\n".join([*head, "", text.replace("\r\n", "\n")])

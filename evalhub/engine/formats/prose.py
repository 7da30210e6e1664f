"""A user's own documents, as text: plain text, Markdown, HTML, and mail."""

import email
import email.policy
import html
import re
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from pathlib import PurePath
from typing import Any

import nh3

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import clean_text
from evalhub.engine.formats.tables import Source
from evalhub.engine.formats.tables.decoding import decode, other_format, unicode_encoding
from evalhub.engine.formats.tables.table import TableError

SUFFIXES = (".txt", ".md", ".markdown", ".rst", ".html", ".htm", ".eml", ".mbox")
"""The suffixes of the files that are taken from a folder."""
_SEPARATOR = re.compile(rb"(?m)^From(?: |\xc2\xa0)\S+ .*\d\d:\d\d.*\n(?=[\w-]+:)")
# Addresses are read as plain text, since their parser fails on some that mailers write.
_HEADERS = HeaderRegistry()
_HEADERS.registry |= dict.fromkeys(("from", "to", "date"), UnstructuredHeader)
_POLICY = email.policy.default.clone(header_factory=_HEADERS)
_BLOCK = re.compile(r"(?i)<(?=/?(?:br|p|div|li|tr|h\d|title|d[td]|section|blockquote|pre)\b)")
_PICTURE = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]+")


def read_documents(source: Source, encoding: str = "") -> list[dict[str, str]]:
    """A file's documents, each with a name and a text. A mailbox has one for each message."""
    data, suffix = source.data, PurePath(source.name).suffix.lower()
    is_binary = data.startswith((b"PK\x03\x04", b"\x1f\x8b", b"{\\rtf")) or (
        b"\x00" in data[:1024].rstrip(b"\x00") and not unicode_encoding(data)
    )
    if (what := other_format(data)) or is_binary:
        raise InputError(f"{source.name}: this is {what or 'not text'}. Save it as plain text, Markdown, HTML or mail.")
    try:
        if suffix in (".eml", ".mbox", ".mht") or _SEPARATOR.match(data):
            data = re.sub(rb"\r\n?", b"\n", data.removeprefix(b"\xef\xbb\xbf"))
            mails = filter(bytes.strip, [data] if suffix in (".eml", ".mht") else _SEPARATOR.split(data))
            texts = [_mail_text(mail, number, encoding) for number, mail in enumerate(mails, 1)]
        else:
            text = decode(data, encoding, [])
            texts = [_without_tags(text) if suffix in (".html", ".htm") else _PICTURE.sub("", text)]
    except TableError as error:
        raise error.naming(source.name) from None
    if not any(map(str.strip, texts)):
        raise InputError(f"{source.name}: there is no text in it.")
    names = [f"{source.name}, message {n}" if len(texts) > 1 else source.name for n in range(1, len(texts) + 1)]
    return [
        {"name": clean_text(name), "text": clean_text(text).strip()}
        for name, text in zip(names, texts, strict=True)
        if text.strip()
    ]


def _without_tags(text: str) -> str:
    broken = _BLOCK.sub("\n<", re.sub(r"(?i)<(?=t[dh]\b)", " <", text))
    return re.sub(r"\n\s*\n", "\n\n", html.unescape(nh3.clean(broken, tags=set())))


def _mail_text(data: bytes, number: int, encoding: str) -> str:
    mail: Any = email.message_from_bytes(data, policy=_POLICY)
    head = [f"{name}: {mail[name]}" for name in ("From", "To", "Date", "Subject") if name in mail]
    bodies = (_body_text(part, encoding) for kind in ("plain", "html") if (part := mail.get_body((kind,))) is not None)
    try:
        return "\n".join([*head, "", next(filter(str.strip, bodies), "")])
    except TableError as error:
        raise TableError(f"message {number}", error.cause) from None


def _body_text(part: Any, encoding: str) -> str:
    """A body's text. One that names no charset, or a wrong one, is decoded as a file is."""
    payload = part.get_payload(decode=True) or b""
    try:
        text = decode(payload, part.get_content_charset() or "utf-8", [])
    except TableError:
        text = decode(payload, encoding, [])
    return _without_tags(text) if part.get_content_subtype() == "html" else text

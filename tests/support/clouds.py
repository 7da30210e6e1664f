"""Stand-ins for the clouds: replies in the API that was called, Bedrock's binary stream, and sign-ins."""

import base64
import json
import socket
import struct
import zlib

import pytest

from tests.support.scripted import Raw, chat
from tests.support.wire import events_for, messages_body, responses_body

AWS_KEYS = {
    "AWS_ACCESS_KEY_ID": "AKIDPLANTED",
    "AWS_SECRET_ACCESS_KEY": "planted/secret",
    "AWS_SESSION_TOKEN": "planted-session",
}


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """Fails a test that looks up any other host, and stops it from connecting."""
    resolve, others = socket.getaddrinfo, []

    def guarded(host, *args, **options):
        if host not in ("127.0.0.1", "localhost"):
            others.append(host)
            raise socket.gaierror
        return resolve(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    yield
    assert others == []


def root_of(server):
    return server.url.removesuffix("/v1")


def answer_at(path, text="5"):
    """A reply in the API that is served at this path."""
    path = path.partition("?")[0]
    if path.endswith("/chat/completions"):
        return chat(text)
    if path.endswith("/invoke-with-response-stream"):
        return aws_stream(*map(aws_chunk, events_for({}, messages_body(text))))
    return Raw(responses_body(text) if path.endswith("/responses") else messages_body(text))


def aws_stream(*frames):
    return Raw(b"".join(frames), headers={"Content-Type": "application/vnd.amazon.eventstream"})


def aws_chunk(event):
    payload = {"bytes": base64.b64encode(json.dumps(event).encode()).decode()}
    return _frame({":message-type": "event", ":event-type": "chunk"}, payload)


def aws_exception(kind, message):
    return _frame({":message-type": "exception", ":exception-type": kind}, {"message": message})


def _frame(headers, payload):
    head = b"".join(
        bytes([len(name)]) + name.encode() + b"\x07" + struct.pack(">H", len(value)) + value.encode()
        for name, value in headers.items()
    )
    body = json.dumps(payload).encode()
    prelude = struct.pack(">II", len(head) + len(body) + 16, len(head))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + head + body
    return frame + struct.pack(">I", zlib.crc32(frame))


def aws_error(status, kind, message):
    return Raw({"message": message}, status, {"x-amzn-ErrorType": f"{kind}:http://internal.amazon.com/coral/"})


def service_account(folder, token_server):
    """A file of Google's default credentials, whose tokens come from a scripted server."""
    from cryptography.hazmat.primitives import serialization as form
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(65537, 1024).private_bytes(
        form.Encoding.PEM, form.PrivateFormat.PKCS8, form.NoEncryption()
    )
    account = {"type": "service_account", "project_id": "from-the-file", "client_email": "tests@example.com"}
    path = folder / "account.json"
    path.write_text(json.dumps(account | {"private_key": key.decode(), "token_uri": f"{token_server.url}/token"}))
    return str(path)

"""A scripted model on loopback, which the real SDKs talk to."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.wire import events_for, messages_body, responses_body


@dataclass
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        """The last message of a Chat Completions call."""
        return self.body["messages"][-1]["content"]


@dataclass
class Raw:
    """A response as it goes on the wire. A list as `body` is a stream of events."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    breaks_off: str = ""
    """After half of the body, the server does this: "close" or "hang"."""


def error(status, message="No.", headers=None, **fields):
    return Raw({"error": {"message": message, **fields}}, status, headers or {})


def chat(content, finish="stop", usage=(60, 40), **message):
    if isinstance(usage, tuple):
        usage = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    return Raw({"model": "scripted-1", "choices": [choice], "usage": usage})


def saying(provider, text):
    """A plain reply in the provider's own API."""
    bodies = {"openai": responses_body, "anthropic": messages_body}
    return Raw(bodies[provider](text)) if provider in bodies else chat(text)


def gemini_error(status, name, message, *details):
    return Raw(
        json.dumps([{"error": {"code": status, "status": name, "message": message, "details": details}}]), status
    )


def calling(name, arguments):
    call = {"id": "c1", "type": "function", "function": {"name": name, "arguments": arguments}}
    return chat(None, "tool_calls", tool_calls=[call])


def verdict(word, events=()):
    return json.dumps({"reason": f"It is {word}.", "verdict": word, "events": list(events)})


def by_criterion(**words):
    """A judge. Each criterion's text names its verdict, a reply, or a function from the call to either."""

    def script(call):
        word = words[call.prompt.rpartition("Criterion: ")[2]]
        word = word(call) if callable(word) else word
        return verdict(word, [2]) if isinstance(word, str) else word

    return script


def add_up(call):
    """Right on "What is 2 + 3?", except that it is one out when the sum is a multiple of 4."""
    total = sum(map(int, re.findall(r"\d+", call.prompt)))
    return f"It is {total + (total % 4 == 0)}."


def sums(count):
    """Rows on which `add_up` gets three in four right."""
    return [{"id": f"s{n}", "input": f"What is {n} + 100?", "target": str(n + 100)} for n in range(1, count + 1)]


class ScriptedModel:
    def __init__(self):
        self.calls = []
        self.script = add_up
        """Takes a `Call`. Returns a `Raw`, or the text of a Chat Completions reply."""
        self.streams = False
        """Whether a request to stream gets events. Otherwise it gets one JSON body, as from some gateways."""
        self.released = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def replies(self, *answers):
        """Give these in turn, and then the last for ever."""
        queue = list(answers)
        self.script = lambda call: queue.pop(0) if len(queue) > 1 else queue[0]

    def hold_after(self, count):
        """Answer this many calls, and keep the others waiting until `released` is set."""
        script, numbers = self.script, iter(range(10**9))

        def holding(call):
            if next(numbers) >= count:
                self.released.wait()
            return script(call)

        self.script = holding

    def close(self):
        self.released.set()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        pass  # tests kill their clients


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        body = json.loads(sent) if sent.startswith(b"{") else {}  # a request for a token is a form
        call = Call(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.model.calls.append(call)
        answer = self.server.model.script(call)
        answer = chat(answer) if isinstance(answer, str) else answer
        if self.server.model.streams and body.get("stream") and answer.status == 200 and isinstance(answer.body, dict):
            answer = replace(answer, body=events_for(body, answer.body))
        kind, text = "application/json", answer.body
        if isinstance(text, list):
            kind, text = "text/event-stream", "".join(map(_event, text))
        elif not isinstance(text, str | bytes):
            text = json.dumps(text)
        data = text.encode() if isinstance(text, str) else text
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in {"Content-Type": kind, "Content-Length": len(data), **answer.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data[: len(data) // 2 if answer.breaks_off else None])
        if answer.breaks_off == "hang":
            self.server.model.released.wait()
        self.close_connection |= bool(answer.breaks_off)

    def log_message(self, *args):
        pass


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"

"""A Chat Completions server on loopback that answers "4". It prints its port. Arguments: SECONDS TOOL_CALLS.

A model that is given tools first calls one so many times. GET /arrivals gives the time of each call since the last.
A request to stream gets an event for every two characters, and one with the token counts.
"""

import asyncio
import json
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from aiohttp import web


def reply(finish: str, **message: Any) -> str:
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", **message}}
    usage = {"prompt_tokens": 20, "completion_tokens": 4, "total_tokens": 24}
    head = {"id": "scripted", "object": "chat.completion", "created": 0, "model": "scripted"}
    return json.dumps(head | {"choices": [choice], "usage": usage})


def as_stream(whole: str) -> str:
    body = json.loads(whole)
    [choice], usage = body.pop("choices"), body.pop("usage")
    deltas: list[dict[str, Any]] = [{"role": "assistant", "content": ""}]
    deltas += [{"content": piece} for piece in re.findall("..?", choice["message"]["content"] or "")]
    for call in choice["message"].get("tool_calls", ()):
        pieces = [{"function": {"arguments": piece}} for piece in re.findall("..?", call["function"]["arguments"])]
        first = call | {"function": call["function"] | {"arguments": ""}}
        deltas += [{"tool_calls": [{"index": 0} | piece]} for piece in (first, *pieces)]
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]})
    events = [*(body | {"choices": [each]} for each in choices), body | {"choices": [], "usage": usage}]
    return "".join(f"data: {data}\n\n" for data in [*map(json.dumps, events), "[DONE]"])


def looking_up(page: int) -> str:
    function = {"name": "look_up", "arguments": json.dumps({"page": page})}
    return reply(
        "tool_calls", content=None, tool_calls=[{"id": f"call_{page}", "type": "function", "function": function}]
    )


def application(seconds: float, tool_calls: int) -> web.Application:
    replies = [*map(looking_up, range(tool_calls)), reply("stop", content="It is 4.")]
    streams = [as_stream(each) for each in replies]
    arrivals: list[float] = []

    async def complete(request: web.Request) -> web.Response:
        arrivals.append(time.time())
        body = await request.read()
        if seconds:
            await asyncio.sleep(seconds)
        step = body.count(b'"tool_call_id"')
        if re.search(rb'"stream": ?true', body):
            return web.Response(text=streams[step], content_type="text/event-stream")
        return web.Response(text=replies[step], content_type="application/json")

    async def take_arrivals(request: web.Request) -> web.Response:
        response = web.json_response(arrivals)
        arrivals.clear()
        return response

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", complete), web.get("/v1/arrivals", take_arrivals)])
    return app


@contextmanager
def scripted_model(seconds: float = 0, tool_calls: int = 0) -> Iterator[str]:
    """Start the server in a process of its own, and yield its base URL."""
    command = [sys.executable, "-m", "benchmarks.scripted_server", str(seconds), str(tool_calls)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            yield f"http://127.0.0.1:{int(server.stdout.readline())}/v1"
        finally:
            server.terminate()


def main() -> None:
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    print(listener.getsockname()[1], flush=True)
    app = application(float(sys.argv[1]), int(sys.argv[2]))
    web.run_app(app, sock=listener, backlog=1024, print=None, access_log=None)


if __name__ == "__main__":
    main()

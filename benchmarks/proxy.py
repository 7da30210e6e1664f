"""The CPU time that the recording proxy adds to a model call, against the same call made straight to the model.

    python -m benchmarks.proxy [--kilobytes 50] [--steps 20]

An agent whose conversation has this size and this many tool calls goes on for 40 more. Its requests are written
beforehand, and sent from this process over a bare socket. Both sides call a scripted server in another process.
Events are recorded in memory: storing them costs what it does for EvalHub's own agent.
"""

import asyncio
import gc
import json
import re
import statistics
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from benchmarks.processes import median_and_range, parser_for
from benchmarks.scripted_server import scripted_model
from evalhub.cli.app import GC_THRESHOLD
from evalhub.engine.core.events import is_model_call
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.providers.client import ModelClient
from evalhub.engine.providers.spec import ModelSpec, Params
from evalhub.engine.proxy.recording import Recording
from evalhub.engine.proxy.server import WIRES, serving
from evalhub.engine.proxy.wire import Memory
from evalhub.engine.rollouts.agent import Agent
from evalhub.engine.rollouts.episode import Episode
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.worlds.declared import DeclaredTools

Item = TypeVar("Item")
CALLS, TARGET_MS = 40, 5
PATHS = ("/chat/completions", "/responses", "/messages")
SCHEMA = {"type": "object", "properties": {"page": {"type": "integer"}}}


def step_items(path: str, page: int, result: str) -> list[dict[str, Any]]:
    """The scripted server's tool call and its result, as a format has them."""
    call_id, function = f"call_{page}", {"name": "look_up", "arguments": json.dumps({"page": page})}
    if path == "/responses":
        output = {"type": "function_call_output", "call_id": call_id, "output": result}
        return [{"type": "function_call", "call_id": call_id, **function}, output]
    if path == "/messages":
        use = {"type": "tool_use", "id": call_id, "name": "look_up", "input": {"page": page}}
        block = {"type": "tool_result", "tool_use_id": call_id, "content": result}
        return [{"role": "assistant", "content": [use]}, {"role": "user", "content": [block]}]
    calls = [{"id": call_id, "type": "function", "function": function}]
    return [{"role": "assistant", "tool_calls": calls}, {"role": "tool", "tool_call_id": call_id, "content": result}]


def bodies_for(path: str, streams: bool, size: int, steps: int) -> list[bytes]:
    """An agent's requests. The first has about `size` bytes, and each later one adds a step."""
    function = {"name": "look_up", "parameters": SCHEMA}
    tool = {
        "/chat/completions": {"type": "function", "function": function},
        "/responses": {"type": "function", **function},
        "/messages": {"name": "look_up", "input_schema": SCHEMA},
    }[path]
    length = max(size // steps - len(json.dumps(step_items(path, steps, ""))), 0)
    items, bodies = [{"role": "user", "content": "Read the whole book."}], []
    for page in range(steps + CALLS):
        text = f'Page {page} says "nothing new", and then goes on at some length about it.\n'
        items += step_items(path, page, (text * length)[:length] if page < steps else "Blank.")
        if page >= steps - 1:
            body = {"model": "m", "input" if path == "/responses" else "messages": items, "tools": [tool]}
            bodies.append(json.dumps(body | {"stream": streams}).encode())
    return bodies


async def milliseconds_each(send: Callable[[Item], Awaitable[object]], items: Sequence[Item]) -> float:
    """The CPU time of each call after the first, which brings the history."""
    await send(items[0])
    gc.collect()  # of what the benchmark itself has made
    began = time.process_time()
    for item in items[1:]:
        await send(item)
    return (time.process_time() - began) * 1000 / (len(items) - 1)


async def straight(client: ModelClient, path: str, bodies: list[bytes]) -> float:
    requests = [WIRES[path](json.loads(body), Memory()).call.request(Params()) for body in bodies]
    return await milliseconds_each(client.complete, requests)


async def proxied(client: ModelClient, path: str, bodies: list[bytes]) -> float:
    episode = Episode(DeclaredTools(Scenario([])), Recorder())
    recording = Recording(episode, Agent(client, Params(), episode.environment, episode.recorder), ())
    recording.open(len(bodies), None)
    async with serving(recording.answer) as access:
        reader, writer = await asyncio.open_connection("127.0.0.1", access.port)

        async def send(body: bytes) -> None:
            head = f"POST /v1{path} HTTP/1.1\r\nHost: a\r\nx-api-key: {access.key}\r\nContent-Length: {len(body)}"
            writer.write(f"{head}\r\n\r\n".encode() + body)
            length = re.match(rb"(?s)HTTP/1.1 200 .*Content-Length: (\d+)", await reader.readuntil(b"\r\n\r\n"))
            assert length, "The proxy refused a call."
            await reader.readexactly(int(length[1]))

        spent = await milliseconds_each(send, bodies)
        writer.close()
    assert sum(map(is_model_call, episode.recorder.events)) == len(bodies)
    return spent


async def compare(url: str, size: int, steps: int, repeats: int) -> None:
    client = ModelClient(ModelSpec.parse({"provider": "openai-compatible", "model": "scripted", "base_url": url}))
    for path in PATHS:
        for streams in (False, True):
            bodies = bodies_for(path, streams, size, steps)
            pairs = [
                (await straight(client, path, bodies), await proxied(client, path, bodies)) for _ in range(repeats)
            ]
            print(
                f"{path}, {'streamed' if streams else 'whole'}, {statistics.mean(map(len, bodies)) / 1000:.0f} KB:",
                f"straight {statistics.median(plain for plain, _ in pairs):.2f} ms,",
                f"added {median_and_range([through - plain for plain, through in pairs], 2)} ms,",
                f"ratio {median_and_range([through / plain for plain, through in pairs], 2)}",
            )

    async def open_and_close(_: int) -> None:
        async with serving(lambda call: client.complete(call.request(Params()))):
            pass

    await client.aclose()
    print(f"Starting and stopping a rollout's server: {await milliseconds_each(open_and_close, range(500)):.2f} ms")
    print(f"The target is under {TARGET_MS} ms added at 50 KB.")


def main() -> None:
    options = parser_for(__doc__, kilobytes=50, steps=20, repeats=5).parse_args()
    gc.set_threshold(GC_THRESHOLD)  # as in every command
    with scripted_model(tool_calls=options.steps + CALLS + 1) as url:
        asyncio.run(compare(url, options.kilobytes * 1000, options.steps, options.repeats))


if __name__ == "__main__":
    main()

"""A request's `ToolUse` for a local model, which is made to call a tool by binding its reply to a JSON schema."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from evalhub.engine.core.messages import Tool
from evalhub.engine.core.usage import add_usages
from evalhub.engine.providers.local.tool_calls import read_calls
from evalhub.engine.providers.provider import Reply, Request


async def with_tool_use(request: Request, generate: Callable[[Request], Awaitable[Reply]]) -> Reply:
    use = request.tool_use
    if use.choice == "none":
        return await generate(replace(request, tools=[]))
    if use.choice == "required":
        tools = [tool for tool in request.tools if use.name in ("", tool.name)]
        reply = await generate(_bound(request, _call_schema(tools)))
        if reply.stop_reason == "stop":
            said, reply.stop_reason = reply.message, "tool_call"
            said.content, said.tool_calls = read_calls(f"<tool_call>{said.content}", f"call_{len(request.messages)}")
        return reply
    # A reply that is bound to a schema could call no tool, so it is bound only once the model has chosen to answer.
    reply = await generate(_bound(request, None))
    if request.params.json_schema is not None and not reply.message.tool_calls:
        unbound, reply = reply, await generate(request)
        reply.usage = add_usages([unbound.usage, reply.usage])
        reply.latency = (unbound.latency or 0.0) + (reply.latency or 0.0)
    if not use.parallel:
        del reply.message.tool_calls[1:]
    return reply


def _bound(request: Request, schema: dict[str, Any] | None) -> Request:
    return replace(request, params=request.params.model_copy(update={"json_schema": schema}))


def _call_schema(tools: list[Tool]) -> dict[str, Any]:
    # An $id makes each tool's schema the root of its own references.
    calls = [
        {
            "type": "object",
            "properties": {"name": {"const": tool.name}, "arguments": tool.parameters | {"$id": f"urn:tool:{index}"}},
            "required": ["name", "arguments"],
            "additionalProperties": False,
        }
        for index, tool in enumerate(tools)
    ]
    return {"anyOf": calls}

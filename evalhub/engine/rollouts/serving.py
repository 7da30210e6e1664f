"""A task as an MCP server, for an agent in another process."""

import asyncio
import secrets
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from typing import Any

import uvicorn
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from evalhub import __version__
from evalhub.engine.core.messages import Part
from evalhub.engine.core.text import as_text
from evalhub.engine.rollouts.task import Task
from evalhub.engine.worlds.apps.core import TO_USER

GET_TASK = types.Tool(
    name="get_task",
    description="What you are to do. Call this first.",
    input_schema={"type": "object", "properties": {}},
)
SUBMIT = types.Tool(
    name="submit_answer",
    description="Hand in your answer to the user. Returns what they say next, if anything.",
    input_schema={"type": "object", "properties": {"answer": {"type": "string"}}, "required": ["answer"]},
)


def _content(part: Part) -> types.ContentBlock:
    if isinstance(part, str):
        return types.TextContent(type="text", text=part)
    return types.ImageContent(type="image", data=part.base64, mime_type=part.media_type)


def server_for(task: Task, on_call: Callable[[], object]) -> Server[Any]:
    brief = f"{task.instructions}\n\n{task.prompt}".strip()
    opening: list[Part] = [task.instructions, *task.parts] if task.images else [brief]
    own = [types.Tool(name=t["name"], description=t["description"], input_schema=t["parameters"]) for t in task.tools]
    tools = [GET_TASK, *own, *([] if any(tool.name.endswith(TO_USER) for tool in own) else [SUBMIT])]

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        on_call()
        arguments, text, failed = params.arguments or {}, brief, False
        if params.name == SUBMIT.name:
            failed = "answer" not in arguments
            text = 'The argument "answer" is missing.' if failed else await task.answer(as_text(arguments["answer"]))
        elif params.name != GET_TASK.name:
            text, failed = await task.use(params.name, arguments)
        parts = [text] if params.name != GET_TASK.name else [part for part in opening if part] or [""]
        return types.CallToolResult(content=list(map(_content, parts)), is_error=failed)

    return Server("evalhub", version=__version__, instructions=brief, on_list_tools=list_tools, on_call_tool=call_tool)


async def over_stdio(task: Task, on_call: Callable[[], object]) -> None:
    """Serve a task over standard input and output until the client disconnects."""
    server = server_for(task, on_call)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


@asynccontextmanager
async def over_http(task: Task, port: int = 0, on_call: Callable[[], object] = bool) -> AsyncIterator[str]:
    """Serve a task over HTTP and yield its address: on loopback, with a secret path that other users cannot guess."""
    path = f"/{secrets.token_urlsafe(16)}/mcp"
    app = server_for(task, on_call).streamable_http_app(
        streamable_http_path=path, json_response=True, stateless_http=True
    )
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=2))
    vars(server)["capture_signals"] = nullcontext
    with socket.create_server(("127.0.0.1", port)) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}{path}"
        finally:
            server.should_exit = True
            await serving

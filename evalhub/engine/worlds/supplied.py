"""Tools that the user supplies to a run, beside the scenario's own: Python functions, and an MCP server."""

import asyncio
import inspect
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from evalhub.engine.core.credentials import MIN_KEY_LENGTH, without_keys
from evalhub.engine.core.errors import HaltError, InputError, ToolError
from evalhub.engine.core.messages import Tool
from evalhub.engine.core.programs import call_function, client_functions, in_thread, restricted_environment, words_of
from evalhub.engine.core.python_files import PythonFile, load_python
from evalhub.engine.core.text import as_text, shorten
from evalhub.engine.worlds.environment import Environment, Setting
from evalhub.engine.worlds.functions import Function, result_text
from evalhub.engine.worlds.module_state import ModuleState

STARTING_SECONDS = 60
_REFERENCE = re.compile(r"\$\{([A-Za-z_]\w*)\}")


def _functions_in(names: dict[str, Any]) -> dict[str, Function]:
    """A tools file's functions: those in its list `tools`, or else the public ones that it defines."""
    own = (each for each in names.values() if inspect.isfunction(each) and each.__module__ == names["__name__"])
    listed = names["tools"] if isinstance(names.get("tools"), list) else [f for f in own if f.__name__[0] != "_"]
    return {each.__name__: Function(each) for each in listed}


@cache
def tools_in(path: str) -> list[Tool]:
    names = load_python(path)
    try:
        tools = [function.as_tool(name) for name, function in _functions_in(names).items()]
    except Exception as error:
        raise InputError(
            f"{path}: a tool's arguments should be of types that JSON has. {shorten(str(error))}"
        ) from None
    if not tools:
        raise InputError(f"{path} defines no function to use as a tool.")
    return tools


class PythonTools(Environment):
    """The functions of a Python file. Each rollout runs its own copy of the file, so none sees what another did."""

    def __init__(self, path: str, timeout: float) -> None:
        self._path, self._timeout = path, timeout
        self.tools = list(tools_in(path))
        self.has_effects = load_python(path).get("replayable") is not True

    async def open(self, setting: Setting) -> None:
        self._file = await in_thread(PythonFile, self._path)
        self._functions = _functions_in(self._file.names)
        self._state = ModuleState(self._file.names, load_python(self._path)) if self.has_effects else None

    def has_state(self) -> bool:
        if self._state and self._state.has_changed():
            self._state = None
        return self._state is None

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        function = self._functions[name]
        bound = function.bind(arguments)
        try:
            async with asyncio.timeout(self._timeout):
                result = await call_function(function.function, **bound)
            return without_keys(result_text(result))
        except ToolError:
            raise
        except Exception as error:
            raise ToolError(without_keys(f"{type(error).__name__}: {error}")) from None


class McpTools(Environment):
    """The tools of an MCP server. A command is started for each rollout, so that none sees what another did."""

    has_effects = True

    def __init__(self, server: str, timeout: float, pass_env: Sequence[str] = ()) -> None:
        self._server, self._timeout = server, timeout
        self._words = [] if server.startswith(("http://", "https://")) else words_of(server)
        self._environment = restricted_environment(pass_env)
        self._secrets = {} if self._words else _named_in(server)
        self._read_only: set[str] = set()
        self._may_have_written = False
        self.tools = []

    async def open(self, setting: Setting) -> None:
        self._closing, ready = asyncio.Event(), asyncio.get_running_loop().create_future()
        # The client must be left in the task that entered it, and its failures must not cancel the rollout's.
        self._holder = asyncio.create_task(self._hold(ready))
        try:
            await asyncio.wait([ready, self._holder], timeout=STARTING_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        finally:
            if not ready.done():
                self._holder.cancel()
        if not ready.done():
            cause: Any = self._holder.exception() if self._holder.done() else "it did not answer"
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            raise HaltError(f"The MCP server {self._server} cannot be used: {shorten(self._keyless(str(cause)))}.")

    def _keyless(self, text: str) -> str:
        for reference, value in self._secrets.items():
            text = text.replace(value, reference) if len(value) >= MIN_KEY_LENGTH else text
        return without_keys(text)

    def has_state(self) -> bool:
        """A command's memory cannot be seen, and ends with the rollout's worker. A server at an address lives on."""
        return bool(self._words) and self._may_have_written

    async def _hold(self, ready: asyncio.Future[None]) -> None:
        from mcp import Client, StdioServerParameters

        words, address = self._words, _REFERENCE.sub(lambda found: self._secrets.get(found[0], ""), self._server)
        server = StdioServerParameters(command=words[0], args=words[1:], env=self._environment) if words else address
        async with Client(server, read_timeout_seconds=self._timeout) as self._client:
            cursor = None
            while True:
                page = await self._client.list_tools(cursor=cursor)
                self.tools += [Tool(tool.name, tool.description or "", tool.input_schema) for tool in page.tools]
                self._read_only |= {t.name for t in page.tools if t.annotations and t.annotations.read_only_hint}
                if not (cursor := page.next_cursor):
                    break
            ready.set_result(None)
            await self._closing.wait()

    async def aclose(self) -> None:
        self._closing.set()
        with suppress(Exception):
            await self._holder

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        from mcp import MCPError
        from mcp.types import INVALID_PARAMS

        self._may_have_written |= name not in self._read_only
        try:
            result = await self._client.call_tool(name, arguments)
        except MCPError as error:
            if error.code == INVALID_PARAMS:
                raise ToolError(str(error)) from None
            raise
        parts = [getattr(part, "text", None) or f"[{part.type}]" for part in result.content]
        text = self._keyless("\n".join(parts) or as_text(result.structured_content))
        if result.is_error:
            raise ToolError(text)
        return text


def _named_in(address: str) -> dict[str, str]:
    """The value of each ${VAR} in an address, which keeps a key out of the run's stored settings."""
    try:
        return {found[0]: os.environ[found[1]] for found in _REFERENCE.finditer(address)}
    except KeyError as error:
        raise InputError(f"The MCP server's address names the variable {error.args[0]}, which is not set.") from None


def supplied_tools(path: str, server: str, timeout: float, pass_env: Sequence[str] = ()) -> list[Environment]:
    tools: list[Environment] = [PythonTools(path, timeout)] if path and not client_functions(path) else []
    return [*tools, McpTools(server, timeout, pass_env)] if server else tools

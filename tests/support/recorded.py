"""The real SDKs as an outside agent, in front of the proxy's server."""

from contextlib import asynccontextmanager
from functools import cached_property

import anthropic
import httpx2
import openai

from evalhub.engine.core.messages import Message
from evalhub.engine.core.usage import Usage
from evalhub.engine.providers.provider import Reply
from evalhub.engine.proxy.server import serving

FORMATS = ("chat", "responses", "messages")
PATHS = {"chat": "/v1/chat/completions", "responses": "/v1/responses", "messages": "/v1/messages"}
HELLO = [{"role": "user", "content": "Hello"}]
CITY = {"type": "object", "properties": {"city": {"type": "string"}}}
STATUS_ERRORS = (openai.APIStatusError, anthropic.APIStatusError)


def said(text="Hi", calls=(), stop_reason="stop", reasoning="", **fields):
    message = Message("assistant", text, list(calls), reasoning=reasoning)
    return Reply(message, stop_reason, fields.pop("usage", Usage(100, 30, 20, 9, 4)), **fields)


def tool(kind, name="weather", schema=CITY, **more):
    """A function tool as a format declares it."""
    if kind == "messages":
        return {"name": name, "input_schema": schema, **more}
    function = {"name": name, "parameters": schema, **more}
    return {"type": "function", **({"function": function} if kind == "chat" else function)}


class Outside:
    """`reply` answers each call: a `Reply`, an exception, or an async function of the call."""

    def __init__(self, http):
        self.http, self.calls, self.reply, self.access = http, [], said(), None

    async def answer(self, call):
        self.calls.append(call)
        if isinstance(self.reply, Exception):
            raise self.reply
        return await self.reply(call) if callable(self.reply) else self.reply

    def _client(self, kind):
        settings = {"api_key": self.access.key, "http_client": self.http, "_strict_response_validation": True}
        return kind(base_url=f"{self.access.url}/v1", **settings)

    @cached_property
    def openai(self):
        return self._client(openai.AsyncOpenAI)

    @cached_property
    def anthropic(self):
        return self._client(anthropic.AsyncAnthropic)

    async def ask(self, kind, messages=HELLO, streams=False, **settings):
        """The SDK's own result. A stream is put together by the SDK's helper."""
        if kind == "chat":
            api, final = self.openai.chat.completions, "get_final_completion"
            settings = {"messages": messages, **settings} | (
                {"stream_options": {"include_usage": True}} if streams else {}
            )
        elif kind == "responses":
            api, final, settings = self.openai.responses, "get_final_response", {"input": messages, **settings}
        else:
            api, final = self.anthropic.messages, "get_final_message"
            settings = {"messages": messages, "max_tokens": 500, **settings}
        if not streams:
            return await api.create(model="their-model", **settings)
        async with api.stream(model="their-model", **settings) as stream:
            return await getattr(stream, final)()

    async def post(self, kind, headers=(), **body):
        """A request without an SDK."""
        body = {"input" if kind == "responses" else "messages": HELLO} | body
        return await self.send(PATHS[kind], headers, json=body)

    async def send(self, path, headers=(), **content):
        headers = {"x-api-key": self.access.key} | dict(headers)
        return await self.http.post(self.access.url + path, headers=headers, **content)


def text_of(result):
    if hasattr(result, "choices"):
        return result.choices[0].message.content
    return result.output_text if hasattr(result, "output") else result.content[0].text


@asynccontextmanager
async def outside_agent():
    async with httpx2.AsyncClient(verify=False, trust_env=False, timeout=60) as http:
        outside = Outside(http)
        async with serving(outside.answer, "local/ours") as outside.access:
            yield outside

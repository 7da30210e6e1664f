"""The baseline: the `openai` SDK on its default transport, storing nothing. Arguments: SUITE BASE_URL CONNECTIONS."""

import asyncio
import json
import sys
from typing import Any

from openai import AsyncOpenAI, omit


async def converse(client: AsyncOpenAI, row: dict[str, Any]) -> None:
    messages: list[Any] = [{"role": "user", "content": row["input"]}]
    results = {tool["name"]: tool.pop("result") for tool in row.get("tools", ())}
    tools: Any = [{"type": "function", "function": tool} for tool in row.get("tools", ())] or omit
    while True:
        reply = await client.chat.completions.create(model="scripted", messages=messages, tools=tools)
        said: Any = reply.choices[0].message
        if not said.tool_calls:
            return
        messages.append(said)
        for call in said.tool_calls:
            messages.append({"role": "tool", "tool_call_id": call.id, "content": results[call.function.name]})


async def main(lines: list[str], base_url: str, connections: int) -> None:
    slots = asyncio.Semaphore(connections)
    async with AsyncOpenAI(base_url=base_url, api_key="none") as client:

        async def ask(line: str) -> None:
            async with slots:
                await converse(client, json.loads(line))

        await asyncio.gather(*map(ask, lines))


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as suite:  # noqa: PTH123
        asyncio.run(main(suite.readlines(), sys.argv[2], int(sys.argv[3])))

"""Prints what the official Python client sees. Arguments: an MCP URL, and Callsheet's path."""

import asyncio
import json
import sys
from typing import Any

from mcp import Client, StdioServerParameters


async def look(server: Any, mode: str) -> dict[str, Any]:
    async with Client(server, mode=mode) as client:
        return {
            "version": client.protocol_version,
            "tools": [tool.name for tool in (await client.list_tools()).tools],
            "text": (await client.call_tool("ping", {})).content[0].model_dump()["text"],
            "error": (await client.call_tool("note_add", {"text": 1})).is_error,
        }


stdio = StdioServerParameters(command=sys.argv[2], args=["serve", ".", "--case", "A", "--stdio"])
seen = {
    name: [asyncio.run(look(server, mode)) for mode in ("legacy", "auto")]
    for name, server in {"http": sys.argv[1], "stdio": stdio}.items()
}
print(json.dumps(seen))

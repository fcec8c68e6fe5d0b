"""The model for commands.py: two tool calls, then a reply. Usage: scripted_model.py DELAY_MS"""

import asyncio
import json
import sys

DELAY = int(sys.argv[1]) / 1000


def call(name: str, arguments: dict[str, str]) -> dict[str, object]:
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"tool_calls": [{"id": name, "type": "function", "function": function}]}


def answer(head: bytes, body: bytes) -> dict[str, object]:
    if b"/hello" in head:
        return {"reply": "Hello"}
    messages = json.loads(body)["messages"]
    results = [json.loads(said["content"]) for said in messages if said["role"] == "tool"]
    if not results:
        message = call("member_get", {"name": messages[-1]["content"].split()[-1]})
    elif len(results) == 1:
        message = call("loan_create", {"memberId": results[0]["id"]})
    else:
        message = {"content": f"Loan {results[1]['id']} is open. Joined {results[0]['joined']}."}
    return {"model": "scripted", "choices": [{"message": message, "finish_reason": "stop"}]}


async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while True:
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            if not head.startswith(b"post "):
                raise ConnectionError
            length = int(head.split(b"content-length:")[1].split()[0])
            body = json.dumps(answer(head, await reader.readexactly(length))).encode()
            await asyncio.sleep(DELAY)
            start = (
                b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"
            )
            writer.write(start % len(body) + body)
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


async def main() -> None:
    server = await asyncio.start_server(serve, "127.0.0.1", 0, backlog=4096)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", flush=True)
    await server.serve_forever()


asyncio.run(main())

"""A model server on loopback that replies after a fixed delay. It answers the question `N` with a query for N."""

import asyncio
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def stub(delay: float) -> Iterator[list[str]]:
    """In a process of its own. Yields the flags that name it."""
    with subprocess.Popen([sys.executable, "-P", __file__, str(delay)], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield ["--model", "openai/stub", "--base-url", f"http://127.0.0.1:{int(process.stdout.readline())}/v1"]
        finally:
            process.kill()


def query_for(number: str) -> str:
    return f"SELECT {number}, count(*) FROM orders o JOIN customers c ON c.id = o.customer_id WHERE c.city = 'Lyon'"


async def read_message(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    head = await reader.readuntil(b"\r\n\r\n")
    length = re.search(rb"(?i)content-length: (\d+)", head)
    return head, await reader.readexactly(int(length[1]) if length else 0)


async def _serve(delay: float) -> None:
    async def handle(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                number = re.findall(r"Question: (\d+)", (await read_message(reader))[1].decode())[-1]
                await asyncio.sleep(delay)
                body = json.dumps({"choices": [{"message": {"content": query_for(number)}}]})
                writer.write(f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        writer.close()

    server = await asyncio.start_server(handle, "127.0.0.1", 0, backlog=512)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve(float(sys.argv[1])))

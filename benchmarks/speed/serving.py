"""`serve` under load, and `bench run` on workers. The clients are bare sockets, which leave the cores to the server."""

import asyncio
import json
import re
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from text2sql.errors import Text2SQLError

from .commands import COMMAND
from .stub import query_for, read_message, stub

CLIENTS = 100


@contextmanager
def started(*arguments: str) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """With the line by which it says that it is ready."""
    with subprocess.Popen([COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            yield process, process.stderr.readline()
        finally:
            process.kill()


async def ask_all(
    port: int, numbers: range, counts: Sequence[int] = (), delivered: list[str] | None = None
) -> Counter[str]:
    """With `counts`, question N comes from user N modulo their number, who must get the count at that position."""
    todo, outcomes = iter(numbers), Counter[str]()

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number in todo:
            body = json.dumps({"question": str(number)})
            head = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
            if counts:
                head += f"\r\nAuthorization: Bearer token{number % len(counts)}"
            writer.write(f"POST /api/v1/ask HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
            answer = json.loads((await read_message(reader))[1])
            is_sound = answer.get("status") == "answered" and not answer["warnings"]
            if is_sound:
                asked, count = answer["rows"][0]
                is_own = asked == number and (not counts or count == counts[number % len(counts)])
                outcomes["own answers" if is_own else "mixed up"] += 1
                if delivered is not None:
                    delivered.append(answer["run_id"])
            else:
                outcomes["errors"] += 1
        writer.close()

    await asyncio.gather(*(client() for _ in range(min(CLIENTS, len(numbers)))))
    return outcomes


def load(questions: int, delay: float, readings: int) -> dict[str, float]:
    found: dict[str, float] = {}
    outcomes = Counter({"errors": 0, "mixed up": 0})
    with stub(delay) as flags, started("serve", "--db", "demo", "--port", "0", *flags) as (process, line):
        port, size = int(re.findall(r":(\d+)", line)[0]), questions // readings
        asyncio.run(ask_all(port, range(1)))
        before = time.perf_counter()
        for first in range(0, questions, size):
            outcomes.update(asyncio.run(ask_all(port, range(first, first + size))))
            resident = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0]
            found[f"MB after {first + size:,}"] = int(resident) / 1024
        return {**outcomes, "questions a second": questions / (time.perf_counter() - before), **found}


def on_workers(broker: str, questions: int, folder: Path) -> dict[str, float]:
    """Every third gold query differs from the stub's, so that the verdicts do too."""
    lines = (
        json.dumps({"question": str(n), "gold_sql": query_for(str(n if n % 3 else n + 1))}) for n in range(questions)
    )
    (data := folder / "questions.jsonl").write_text("\n".join(lines))

    def results(name: str) -> list[tuple[str, ...]]:
        log = folder / name / "results.jsonl"
        whole = log.read_text().split("\n")[:-1] if log.exists() else []
        return sorted((one["id"], one["sql"], one["verdict"]) for one in map(json.loads, whole))

    with stub(0.1) as flags, ExitStack() as stack:
        run = [COMMAND, "bench", "run", "--data", str(data), "--db", "demo", "--no-cache", *flags, "--out"]

        def start(name: str, *more: str) -> subprocess.Popen[bytes]:
            return subprocess.Popen([*run, folder / name, *more], stdout=subprocess.DEVNULL)

        if start("local").wait():
            raise Text2SQLError("The local run failed.")
        doomed, _ = (stack.enter_context(started("worker", "--broker", broker))[0] for _ in range(2))
        before = time.perf_counter()
        remote = start("remote", "--runner", "celery", "--broker", broker)
        while len(results("remote")) < questions // 2 and remote.poll() is None:
            time.sleep(0.05)
        doomed.send_signal(signal.SIGKILL)
        if remote.wait():
            raise Text2SQLError("The run on workers failed.")
    same = len(set(results("local")) & set(results("remote")))
    return {"results": len(results("remote")), "the same as locally": same, "s": time.perf_counter() - before}

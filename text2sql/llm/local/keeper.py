"""A process that keeps a model loaded between commands, and ends when nobody has asked for a while.

It listens on a socket in a folder that only its user can open. A call is one connection: the request goes in. Events
and then the outcome come back, each as JSON.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import astuple, dataclass
from multiprocessing import connection
from pathlib import Path

from filelock import FileLock, Timeout

from text2sql.base.events import Event, Listener
from text2sql.base.files import cache_dir, stamp
from text2sql.errors import ModelError, PromptTooLong
from text2sql.llm.local.cores import Threads
from text2sql.llm.local.engine import Engine
from text2sql.llm.model import Reply, Request

SECONDS_BETWEEN_LOOKS = 0.05


@dataclass(frozen=True)
class Load:
    """All that decides how a model is loaded."""

    path: Path
    context_tokens: int
    threads: int | None

    def engine(self) -> Engine:
        from text2sql.llm.local.llama import Llama

        threads = Threads(self.threads)
        return Engine(Llama(self.path, self.context_tokens, threads.count), threads)

    def address(self) -> Path:
        """A socket's path must be short. Another file or another installation gets another one. Raises OSError."""
        folder = Path(tempfile.gettempdir()) / f"text2sql-{os.getuid()}"
        folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
        if found.st_uid != os.getuid() or found.st_mode & 0o077:
            raise PermissionError(f"Others can open {folder}.")
        decisive = self, stamp(self.path), cache_dir(), __file__, stamp(Path(__file__))
        return folder / hashlib.sha256(repr(decisive).encode()).hexdigest()[:16]


class KeptEngine:
    def __init__(self, load: Load, seconds: float) -> None:
        """Starts the keeper if there is none, and waits for it. Raises OSError."""
        self._load, self._seconds = load, seconds
        self._connect().close()

    def complete(self, request: Request, listener: Listener, cancelled: threading.Event) -> Reply:
        try:
            with self._connect() as keeper:
                keeper.send_bytes(request.model_dump_json().encode())
                while not cancelled.is_set():
                    message = json.loads(keeper.recv_bytes()) if keeper.poll(SECONDS_BETWEEN_LOOKS) else {}
                    if "event" in message:
                        listener(Event(*message["event"]))
                    elif "reply" in message:
                        return Reply(**message["reply"])
                    elif message:
                        raise (PromptTooLong if message["is_too_long"] else ModelError)(message["error"])
        except (OSError, EOFError) as error:
            raise ModelError("The process that kept the model loaded has ended. Ask again.") from error
        raise ModelError("The call was cancelled.")

    def _connect(self) -> connection.Connection:
        address, started = self._load.address(), None
        while True:
            has_failed = started is not None and bool(started.poll())
            try:
                return connection.Client(str(address))
            except OSError:
                if has_failed:
                    raise
            if started is None or started.poll() == 0:  # With 0, another keeper was starting or ending.
                arguments = json.dumps([*astuple(self._load), self._seconds], default=str)
                quiet = subprocess.DEVNULL
                command = [sys.executable, "-P", "-m", __name__, arguments]
                started = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
            time.sleep(SECONDS_BETWEEN_LOOKS)


def keep(load: Load, seconds: float) -> None:
    address = load.address()
    with suppress(Timeout), FileLock(address.with_suffix(".lock"), timeout=1):
        engine = load.engine()
        address.unlink(missing_ok=True)
        calls: list[threading.Thread] = []
        with connection.Listener(str(address), backlog=16) as listening:

            def accept() -> None:
                with suppress(OSError):
                    while True:
                        call = threading.Thread(target=_serve, args=(engine, listening.accept()))
                        call.start()
                        calls.append(call)

            threading.Thread(target=accept, daemon=True).start()
            idle_since = time.monotonic()
            while time.monotonic() - idle_since < seconds:
                time.sleep(min(1, seconds))
                while calls:
                    calls.pop().join()
                    idle_since = time.monotonic()


def _serve(engine: Engine, caller: connection.Connection) -> None:
    has_left = threading.Event()

    def send(**message: object) -> None:
        try:
            caller.send_bytes(json.dumps(message).encode())
        except OSError:
            has_left.set()

    with caller, suppress(EOFError, OSError):
        request = Request.model_validate_json(caller.recv_bytes())
        try:
            send(reply=engine.complete(request, lambda event: send(event=astuple(event)), has_left).model_dump())
        except ModelError as error:
            send(error=str(error), is_too_long=isinstance(error, PromptTooLong))


if __name__ == "__main__":
    file, context_tokens, fixed_threads, idle_seconds = json.loads(sys.argv[1])
    keep(Load(Path(file), context_tokens, fixed_threads), idle_seconds)

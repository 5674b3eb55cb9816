"""Writing to the terminal. Whatever comes from a user, a model or a database is shown as plain text."""

import json
import re
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from text2sql.base.events import Event, Listener

UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def console(stderr: bool = False) -> Console:
    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=200 if piped else None)


def safe(text: str) -> str:
    """Control characters as escapes, so that no cell can move the cursor or reverse the line."""
    return UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def say(text: str, style: str = "", stderr: bool = False) -> None:
    console(stderr).print(Text(safe(text), style), soft_wrap=True)


def print_json(data: Any) -> None:
    is_utf8 = (sys.stdout.encoding or "").lower().replace("-", "") == "utf8"
    text = json.dumps(data, ensure_ascii=not is_utf8, allow_nan=False)
    print(UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text), flush=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]], right: Sequence[int] = ()) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for position, name in enumerate(columns):
        table.add_column(Text(safe(name)), justify="right" if position in right else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(safe(cell)) for cell in row))
    console().print(table)


@contextmanager
def live_status() -> Iterator[Listener]:
    """Shows the current step on standard error. Without a terminal, it prints only notices and slow work."""
    screen = console(stderr=True)
    if not screen.is_terminal:
        yield ProgressLines()
        return
    columns = (
        SpinnerColumn("line"),
        TextColumn("{task.description}", markup=False),
        BarColumn(20),
        TaskProgressColumn(),
    )
    # A lively spinner would take time from a local model.
    with Progress(*columns, TimeElapsedColumn(), console=screen, transient=True, refresh_per_second=4) as progress:
        task, step, pace = progress.add_task("Starting", total=None), "", Pace()

        def listen(event: Event) -> None:
            nonlocal step
            if event.kind == "notice":
                screen.print(Text(safe(event.text)))
            if event.kind not in ("step", "progress"):
                return
            step = event.text if event.kind == "step" else step
            progress.tasks[0].total = event.total or None
            label = step if event.kind == "step" else f"{step}: {event.text}".lstrip(": ")
            progress.update(task, description=safe(label + pace.time_left(event)), completed=event.done)

        yield listen


class Pace:
    def __init__(self) -> None:
        self._starts: dict[str, tuple[float, int]] = {}

    def time_left(self, event: Event) -> str:
        """By the pace of this stage so far. It is empty until there is one."""
        now = time.monotonic()
        started, first = self._starts.setdefault(event.text, (now, event.done))
        if not first < event.done < event.total or now - started < 1:
            return ""
        seconds = (now - started) * (event.total - event.done) / (event.done - first)
        return f", about {round(seconds / 60)} min left" if seconds > 90 else f", about {round(seconds)} s left"


class ProgressLines:
    def __init__(self) -> None:
        self._shown: set[tuple[str, int]] = set()
        self._lock = threading.Lock()
        self._pace = Pace()

    def __call__(self, event: Event) -> None:
        if event.kind == "notice":
            say(event.text, stderr=True)
        elif event.total:
            with self._lock:
                left = self._pace.time_left(event)
                if (mark := (event.text, 4 * event.done // event.total)) not in self._shown:
                    self._shown.add(mark)
                    say(f"{event.text}: {25 * mark[1]}%{left}", stderr=True)

"""Interrupts a query at its deadline, or once nobody waits for it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SECONDS_BETWEEN_LOOKS = 0.02


class _Watch:
    def __init__(self, interrupt: Callable[[], object], deadline: float, cancelled: threading.Event | None) -> None:
        self._interrupt, self._deadline, self._cancelled = interrupt, deadline, cancelled
        self._interrupting = threading.Lock()
        self._is_over = False

    def look(self) -> None:
        is_due = time.monotonic() >= self._deadline or (self._cancelled and self._cancelled.is_set())
        if is_due and self._interrupting.acquire(blocking=False):  # A server may be slow to hear it.
            threading.Thread(target=self._stop, daemon=True).start()

    def end(self) -> None:
        """After this, the connection may serve another query."""
        self._is_over = True
        with self._interrupting:
            pass

    def _stop(self) -> None:
        try:
            if not self._is_over:
                self._interrupt()
        finally:
            self._interrupting.release()


_watches: set[_Watch] = set()
_lock = threading.Lock()
_looking: threading.Thread | None = None


@contextmanager
def watched(interrupt: Callable[[], object], deadline: float, cancelled: threading.Event | None) -> Iterator[None]:
    """One thread watches all queries, since starting one costs more than a small query."""
    global _looking
    watch = _Watch(interrupt, deadline, cancelled)
    with _lock:
        _watches.add(watch)
        if not (_looking and _looking.is_alive()):
            _looking = threading.Thread(target=_look, daemon=True)
            _looking.start()
    try:
        yield
    finally:
        with _lock:
            _watches.remove(watch)
        watch.end()


def _look() -> None:
    """An interrupt that comes before the engine has started is lost, so it is repeated."""
    global _looking
    while True:
        time.sleep(SECONDS_BETWEEN_LOOKS)
        with _lock:
            if not _watches:
                _looking = None
                return
            for watch in _watches:
                watch.look()

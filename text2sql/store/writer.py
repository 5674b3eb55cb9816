"""Keeps the writes of runs in order, and from queueing for SQLite's lock."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import NamedTuple

from text2sql.store.storage import StorageError


class _Write(NamedTuple):
    work: Callable[[], None]
    failed: Callable[[str], None]
    done: Future[None]


class Writer:
    """Writes that queue up share a transaction, since a commit costs more than a small write."""

    def __init__(self, transaction: Callable[[], AbstractContextManager[object]]) -> None:
        self._transaction = transaction
        self._thread = ThreadPoolExecutor(1, "store")
        self._waiting: list[_Write] = []
        self._lock = threading.Lock()

    def submit(self, work: Callable[[], None], failed: Callable[[str], None]) -> Future[None]:
        """Done once committed, or once `failed` has the cause. `work` runs again if a shared transaction fails."""
        write = _Write(work, failed, Future())
        write.done.set_running_or_notify_cancel()
        with self._lock:
            if not self._waiting:
                self._thread.submit(self._write_waiting)
            self._waiting.append(write)
        return write.done

    def _write_waiting(self) -> None:
        with self._lock:
            writes, self._waiting = self._waiting, []
        is_written = len(writes) > 1 and self._together(writes)
        for write in writes:
            try:
                if not is_written:
                    write.work()
            except (StorageError, ValueError) as error:
                write.failed(str(error))
            except Exception as error:
                write.done.set_exception(error)
                continue
            write.done.set_result(None)

    def _together(self, writes: list[_Write]) -> bool:
        try:
            with self._transaction():
                for write in writes:
                    write.work()
        except Exception:  # One run's fault must not cost the others their writes.
            return False
        return True

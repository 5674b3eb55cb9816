"""Shares a server's connections, so that slow queries cannot keep quick ones waiting.

Nobody knows beforehand which query is slow. So once the ordinary places are taken, a query gets a short trial on a
reserved one. If that is too short, it is stopped and waits for an ordinary place.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from text2sql.errors import QueryTimeout

SECONDS_BETWEEN_LOOKS = 0.05


class Lanes:
    def __init__(self, ordinary: int, reserved: int) -> None:
        self._ordinary, self._reserved = ordinary, reserved
        self._waiting: list[object] = []
        self._untried: list[object] = []
        self._changed = threading.Condition()

    @contextmanager
    def place(self, may_try: bool, deadline: float, cancelled: threading.Event | None) -> Iterator[bool]:
        """Yields whether it is only a trial. Raises QueryTimeout."""
        is_trial = self._wait(may_try, deadline, cancelled)
        try:
            yield is_trial
        finally:
            with self._changed:
                self._take(is_trial, -1)
                self._changed.notify_all()

    def _wait(self, may_try: bool, deadline: float, cancelled: threading.Event | None) -> bool:
        """Ordinary places go to the oldest query. Trials go to the newest, which then need not wait out a burst."""
        me, queues = object(), [self._waiting, self._untried] if may_try else [self._waiting]
        with self._changed:
            for queue in queues:
                queue.append(me)
            try:
                while time.monotonic() < deadline and not (cancelled and cancelled.is_set()):
                    if self._ordinary and self._waiting[0] is me:
                        return self._take(False)
                    if may_try and self._reserved and self._untried[-1] is me:
                        return self._take(True)
                    self._changed.wait(SECONDS_BETWEEN_LOOKS)
                raise QueryTimeout("The query was stopped at its time limit, while slow ones held every connection.")
            finally:
                for queue in queues:
                    queue.remove(me)
                self._changed.notify_all()

    def _take(self, is_trial: bool, count: int = 1) -> bool:
        if is_trial:
            self._reserved -= count
        else:
            self._ordinary -= count
        return is_trial

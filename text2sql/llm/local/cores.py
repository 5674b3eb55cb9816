"""How many threads the local model should use.

llama.cpp's threads wait for each other many times a token. If one must share its core, all stand still for most of
the time, and fewer threads are faster.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
SECONDS_TO_JUDGE = 1.0
"""The system takes a moment to spread threads over idle cores."""
FIRST_WAIT, LONGEST_WAIT = 1.0, 16.0
"""Seconds of work before all threads are tried again. Most disturbances are brief."""
MOST_LOST = 0.45
"""Of a core. A thread that shares one with a busy process loses half, or more."""


def usable_cores(cgroup: Path = CGROUP) -> int:
    """Those that the process may run on, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # With no limit, the quota is `max` or -1.
            quota, period = map(int, " ".join((cgroup / name).read_text() for name in names).split())
            if quota > 0:
                return max(1, min(cores, quota // period))
    return cores


class Threads:
    """Gives up threads while other processes are busy, and now and then tries them again."""

    def __init__(self, fixed: int | None) -> None:
        cores = usable_cores()
        self.count = self._most = fixed or (cores if cores <= 4 else max(4, cores // 2))
        self._is_fixed = bool(fixed)
        self._seconds = self._used = self._since_change = self._wait = 0.0

    @contextmanager
    def working(self) -> Iterator[int]:
        started, used = time.monotonic(), time.process_time()
        yield self.count
        self.note(time.monotonic() - started, time.process_time() - used)

    def note(self, seconds: float, used: float) -> None:
        """`used` is the processor's time that those seconds of work got."""
        self._seconds, self._used = self._seconds + seconds, self._used + used
        if self._is_fixed or self._seconds < SECONDS_TO_JUDGE:
            return
        cores = self._used / self._seconds
        self._since_change += self._seconds
        self._seconds = self._used = 0.0
        if self.count > 1 and cores < self.count - MOST_LOST:
            self.count, self._since_change = max(1, min(self.count - 1, round(cores))), 0.0
            self._wait = min(4 * self._wait or FIRST_WAIT, LONGEST_WAIT)
        elif self.count == self._most:
            self._wait = 0.0
        elif self._since_change >= self._wait:
            self.count, self._since_change = self._most, 0.0

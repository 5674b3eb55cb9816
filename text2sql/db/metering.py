"""Adds up the bytes that the queries of one run read, on engines that charge for them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_scans: ContextVar[list[int] | None] = ContextVar("text2sql_scans", default=None)


@contextmanager
def metered(scans: list[int]) -> Iterator[None]:
    """Each query within it, in any task or `in_thread`, adds its bytes to `scans`."""
    token = _scans.set(scans)
    try:
        yield
    finally:
        _scans.reset(token)


def record_scan(size: int) -> None:
    if (scans := _scans.get()) is not None:
        scans.append(size)


def in_units(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:,.1f} TB"

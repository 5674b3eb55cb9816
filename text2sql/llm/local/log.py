"""llama.cpp's log: kept off the terminal, and read for progress and for the cause of a failure."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import llama_cpp

GGML_LOG_LEVEL_ERROR = 4

_listeners: list[Callable[[int, str], None]] = []


def _dispatch(level: int, text: bytes, _: object) -> None:
    for listener in _listeners:
        listener(level, text.decode(errors="replace"))


_callback = llama_cpp.llama_log_callback(_dispatch)
llama_cpp.llama_log_set(_callback, ctypes.c_void_p(0))


@contextmanager
def listening(on_line: Callable[[str], None] | None = None) -> Iterator[list[str]]:
    """Yields a list that collects the errors logged inside the block."""
    errors: list[str] = []

    def listener(level: int, line: str) -> None:
        if level == GGML_LOG_LEVEL_ERROR:
            errors.append(line.strip())
        if on_line:
            on_line(line)

    _listeners.append(listener)
    try:
        yield errors
    finally:
        _listeners.remove(listener)

"""OpenTelemetry spans, open while the work goes on. They hold names and counts, and no question, query or cell."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class LiveSpan:
    """It does nothing if no tracer is set up."""

    def __init__(self, live: Any = None) -> None:
        self._live = live

    def set(self, attributes: dict[str, Any]) -> None:
        if self._live:
            self._live.set_attributes(attributes)

    def fail(self) -> None:
        if self._live:
            self._live.set_status(sys.modules["opentelemetry.trace"].StatusCode.ERROR)


@contextmanager
def span(name: str, attributes: dict[str, Any]) -> Iterator[LiveSpan]:
    # Whoever set up a tracer has imported this module. Nobody else should wait for it.
    trace = sys.modules.get("opentelemetry.trace")
    if trace is None or isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        yield LiveSpan()
        return
    # An exception's message may quote a cell, so it is not recorded.
    with trace.get_tracer("text2sql").start_as_current_span(
        name, attributes=attributes, record_exception=False, set_status_on_exception=False
    ) as live:
        try:
            yield LiveSpan(live)
        except BaseException:
            LiveSpan(live).fail()
            raise

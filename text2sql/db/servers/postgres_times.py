"""The times that Python's types cannot hold stay as PostgreSQL writes them."""

from typing import Any

import psycopg
from psycopg.abc import AdaptContext, Buffer
from psycopg.adapt import Loader
from psycopg.pq import Format

TYPES = ("date", "timestamp", "timestamptz", "time", "timetz", "interval")


class TimeOrText(Loader):
    """Such as `infinity`, a year BC, or an interval of months, which psycopg would count as 30 days each."""

    def __init__(self, oid: int, context: AdaptContext | None = None) -> None:
        super().__init__(oid, context)
        usual = psycopg.adapters.get_loader(oid, Format.TEXT)
        assert usual
        self._usual = usual(oid, context)

    def load(self, data: Buffer) -> Any:
        text = bytes(data)
        try:
            return text.decode() if b"mon" in text or b"year" in text else self._usual.load(text)
        except (psycopg.DataError, NotImplementedError):  # The second is for another DateStyle or IntervalStyle.
            return text.decode()

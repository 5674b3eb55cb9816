"""The times that Python's types cannot hold stay as PostgreSQL writes them."""

from typing import Any

import psycopg
from psycopg.abc import AdaptContext, Buffer
from psycopg.adapt import Loader
from psycopg.pq import Format

from text2sql.db.durations import from_iso

TYPES = ("date", "timestamp", "timestamptz", "time", "timetz")


class TimeOrText(Loader):
    """Such as `infinity`, or a year BC."""

    def __init__(self, oid: int, context: AdaptContext | None = None) -> None:
        super().__init__(oid, context)
        usual = psycopg.adapters.get_loader(oid, Format.TEXT)
        assert usual
        self._usual = usual(oid, context)

    def load(self, data: Buffer) -> Any:
        try:
            return self._usual.load(data)
        except (psycopg.DataError, NotImplementedError):  # The second is for another DateStyle or IntervalStyle.
            return bytes(data).decode()


class Interval(TimeOrText):
    """psycopg would count a month as 30 days. Redshift has no ISO style."""

    def load(self, data: Buffer) -> Any:
        text = bytes(data).decode()
        if text.startswith("P"):
            return from_iso(text)
        return text if "mon" in text or "year" in text else super().load(data)


def with_loaders(cursor: Any) -> Any:
    for name in TYPES:
        cursor.adapters.register_loader(name, TimeOrText)
    cursor.adapters.register_loader("interval", Interval)
    return cursor

"""Notices that rows have changed on a server whose schema has not."""

import time
from collections.abc import Mapping
from typing import Any

from text2sql.db.database import Database, FileDatabase, TableStats
from text2sql.errors import QueryError

LEAST_WAIT = 1.0
LONGEST_WAIT = 600.0


class DataCaches:
    """What was read from the rows, with the engine's statistics of that time."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._stats: Mapping[str, TableStats] | None = None
        self._wait, self._read_at = LEAST_WAIT, 0.0
        self.caches: dict[object, Any] = {}

    @property
    def stats(self) -> Mapping[str, TableStats]:
        if self._stats is None:
            self._stats = self._read()
        return self._stats

    def refresh(self) -> None:
        """Empties the caches if rows have changed. Rows that change all the time are looked at ever less often."""
        if self._stats is None or isinstance(self._database, FileDatabase):  # A changed file gets a new catalog.
            return
        if time.monotonic() - self._read_at < self._wait:
            return
        before, self._stats = self._stats, self._read()
        if _stamps(before) == _stamps(self._stats):
            self._wait = LEAST_WAIT
        else:
            self.caches, self._wait = {}, min(2 * self._wait, LONGEST_WAIT)

    def _read(self) -> Mapping[str, TableStats]:
        self._read_at = time.monotonic()
        try:
            return self._database.table_stats()
        except QueryError:  # The account may not read them.
            return Database.table_stats(self._database)


def _stamps(stats: Mapping[str, TableStats]) -> dict[str, object]:
    return {name: one.stamp for name, one in stats.items()}

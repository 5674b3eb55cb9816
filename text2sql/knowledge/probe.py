"""Answers the questions of checks and repairs, from the profile, or else through the guard within a few seconds."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from text2sql.db.reader import DataReader
from text2sql.errors import DatabaseUnavailable, QueryError, QueryRefused, QueryTimeout
from text2sql.knowledge.profile.profile import Profile
from text2sql.sql.catalog import Catalog, Column, Table
from text2sql.sql.describe import exact, standard
from text2sql.sql.keys import Keys
from text2sql.sql.probe import Rows, loosely

SECONDS_A_QUERY = 1.0
SECONDS_IN_ALL = 3.0
MAX_VALUES = 20_000
MAX_LENGTH = 200
MAX_COLUMNS_KEPT = 200

Values = Mapping[str, Sequence[str]] | None


def _values_by_column(catalog: Catalog) -> dict[tuple[str, str], Values]:
    return {}


def _by_loose_spelling(texts: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for text in texts:
        found[loosely(text)].append(text)
    return dict(found)


class DatabaseProbe:
    """For one query's checks."""

    def __init__(
        self, db: DataReader, seconds: float = SECONDS_IN_ALL, cancelled: threading.Event | None = None
    ) -> None:
        self.catalog = db.catalog
        self._db, self._cancelled = db, cancelled
        self._profile = Profile.of(db)
        self._seconds = min(seconds, SECONDS_IN_ALL)
        self._rejections: dict[str, str | None] = {}
        self._rows: dict[tuple[str, int], Rows | None] = {}

    @property
    def keys(self) -> Keys:
        return self._db.cached(self.catalog, Keys)

    def rejection(self, sql: str) -> str | None:
        if sql not in self._rejections:
            try:
                self._db.prepare(sql, SECONDS_IN_ALL)
                self._rejections[sql] = None
            except (QueryRefused, DatabaseUnavailable):
                raise
            except QueryError as error:
                self._rejections[sql] = None if isinstance(error, QueryTimeout) else str(error)
        return self._rejections[sql]

    def rows(self, sql: str, limit: int = 1) -> Rows | None:
        is_wanted = not (self._cancelled and self._cancelled.is_set())
        if (sql, limit) not in self._rows and self._seconds > 0 and is_wanted:
            started, seconds = time.monotonic(), min(self._seconds, SECONDS_A_QUERY)
            try:
                self._rows[sql, limit] = self._db.query(sql, limit, seconds, self._cancelled).rows
            except QueryError:
                self._rows[sql, limit] = None
            self._seconds -= time.monotonic() - started
        return self._rows.get((sql, limit))

    def is_known(self, table: Table, column: Column, text: str) -> bool:
        texts = self._profile.texts(table, column)
        return bool(texts and text in texts.counts)

    def values(self, table: Table, column: Column) -> Values:
        kept, key = self._db.cached(self.catalog, _values_by_column), (table.full_name, column.name)
        with suppress(KeyError):
            return kept[key]
        if (texts := self._profile.texts(table, column)) and texts.is_complete:
            return _keep(kept, key, _by_loose_spelling(texts.counts))
        name, source = exact(column), exact(table)
        text = f"CAST({name} AS TEXT)"
        sql = f"SELECT DISTINCT {text} FROM {source} WHERE length({text}) <= {MAX_LENGTH} LIMIT {MAX_VALUES}"
        rows = self.rows(standard(sql, self._db.dialect), MAX_VALUES)
        if rows is None:
            return None
        return _keep(kept, key, _by_loose_spelling(value for (value,) in rows) if len(rows) < MAX_VALUES else None)


def _keep(kept: dict[tuple[str, str], Values], key: tuple[str, str], values: Values) -> Values:
    if len(kept) >= MAX_COLUMNS_KEPT:
        kept.clear()
    kept[key] = values
    return values

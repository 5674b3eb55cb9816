"""Answers the questions of checks and repairs, from the profile, or else through the guard within a few seconds."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from text2sql.db.reader import DataReader
from text2sql.errors import DatabaseUnavailable, QueryError, QueryRefused, QueryTimeout
from text2sql.knowledge.profile.copies import fresher_twin, twins
from text2sql.knowledge.profile.profile import Profile
from text2sql.sql.catalog import Catalog, Column, Table
from text2sql.sql.describe import exact, standard
from text2sql.sql.functions import IN_PROCESS
from text2sql.sql.keys import Keys
from text2sql.sql.probe import Rows, loosely
from text2sql.sql.profile import JoinProfile, TableProfile
from text2sql.sql.rules import report_failure

SECONDS_A_QUERY = 1.0
SECONDS_IN_ALL = 5.0
SECONDS_PAUSED = 3600
"""A rule that was too slow on some tables does not read those again for so long."""
TOO_SLOW = "it takes too long on this data"
OUT_OF_TIME = "the time for checks was used up"
BILLED = "this database charges for what is read; `text2sql learn` allows it"
MAX_VALUES = 20_000
MAX_LENGTH = 200
MAX_COLUMNS_KEPT = 200

Values = Mapping[str, Sequence[str]] | None


def _values_by_column(catalog: Catalog) -> dict[tuple[str, str], Values]:
    return {}


def _pauses(catalog: Catalog) -> dict[object, float]:
    """When each rule may read certain tables again."""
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
        self._rows: dict[tuple[str, int], Rows] = {}
        self._failures: dict[str, str] = {}
        self._rule: tuple[str, frozenset[str]] | None = None
        self.unchecked: dict[str, str] = {}

    @contextmanager
    def for_rule(self, rule: str, tables: Iterable[str]) -> Iterator[None]:
        outer, self._rule = self._rule, (rule, frozenset(tables))
        try:
            yield
        except (QueryRefused, DatabaseUnavailable):
            raise
        except Exception as error:  # A query that defeats one rule must not cost the answer.
            report_failure(rule, error)
            self.unchecked[rule] = "it failed on this query"
        finally:
            self._rule = outer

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
        if (sql, limit) not in self._rows:
            reason = self._failures.get(sql) or self._reason_to_skip() or self._read(sql, limit)
            if reason and self._rule:
                self.unchecked.setdefault(self._rule[0], reason)
            if self._failures.get(sql) == TOO_SLOW and self._rule:
                self._db.cached(self.catalog, _pauses)[self._rule] = time.monotonic() + SECONDS_PAUSED
        return self._rows.get((sql, limit))

    def profile(self, table: Table) -> TableProfile | None:
        return self._profile.table(table)

    def join_profile(self, child: Table, own: str, parent: Table, other: str) -> JoinProfile | None:
        return self._profile.join(self._db, child, own, parent, other, seconds=0)

    def fresher_twin(self, table: Table) -> Table | None:
        return fresher_twin(table, self._db.cached(self.catalog, twins).get(table.full_name, []), self._profile)

    def profiled_texts(self, table: Table, column: Column) -> Mapping[str, int]:
        texts = self._profile.texts(table, column)
        return texts.counts if texts else {}

    def values(self, table: Table, column: Column) -> Values:
        self.read_values(table, [column])
        return self._kept().get((table.full_name, column.name))

    def read_values(self, table: Table, columns: Sequence[Column]) -> None:
        kept, unread = self._kept(), []
        if len(kept) >= MAX_COLUMNS_KEPT and any((table.full_name, one.name) not in kept for one in columns):
            kept.clear()
        for column in columns:
            if (table.full_name, column.name) in kept:
                continue
            if (texts := self._profile.texts(table, column)) and texts.is_complete:
                kept[table.full_name, column.name] = _by_loose_spelling(texts.counts)
            else:
                unread.append(column)
        at_once = 1 if self._db.dialect in IN_PROCESS else max(len(unread), 1)
        for start in range(0, len(unread), at_once):
            self._read_distinct(table, unread[start : start + at_once])

    def _kept(self) -> dict[tuple[str, str], Values]:
        return self._db.cached_until_data_changes(self.catalog, _values_by_column)

    def _read_distinct(self, table: Table, columns: Sequence[Column]) -> None:
        parts = [
            f"SELECT * FROM (SELECT DISTINCT {place} AS place, {text} AS v FROM {exact(table)} "
            f"WHERE length({text}) <= {MAX_LENGTH} LIMIT {MAX_VALUES}) AS part_{place}"
            for place, text in enumerate(f"CAST({exact(column)} AS TEXT)" for column in columns)
        ]
        sql = standard(" UNION ALL ".join(parts), self._db.dialect)
        if (rows := self.rows(sql, MAX_VALUES * len(columns))) is None:
            return
        found = defaultdict(list)
        for place, value in rows:
            found[place].append(value)
        for place, column in enumerate(columns):
            is_whole = len(found[place]) < MAX_VALUES
            self._kept()[table.full_name, column.name] = _by_loose_spelling(found[place]) if is_whole else None

    def _reason_to_skip(self) -> str | None:
        if not self._db.may_scan:
            return BILLED
        if self._db.cached(self.catalog, _pauses).get(self._rule, 0) > time.monotonic():
            return TOO_SLOW
        is_cancelled = self._cancelled and self._cancelled.is_set()
        return OUT_OF_TIME if self._seconds <= 0 or is_cancelled else None

    def _read(self, sql: str, limit: int) -> str | None:
        """Gives the reason if it fails."""
        started, seconds = time.monotonic(), min(self._seconds, SECONDS_A_QUERY)
        try:
            self._rows[sql, limit] = self._db.query(sql, limit, seconds, self._cancelled).rows
        except QueryTimeout:
            self._failures[sql] = TOO_SLOW if seconds == SECONDS_A_QUERY else OUT_OF_TIME
        except QueryError:
            self._failures[sql] = "the database could not run its test"
        self._seconds -= time.monotonic() - started
        return self._failures.get(sql)

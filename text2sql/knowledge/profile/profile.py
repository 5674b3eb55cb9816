"""The profile of one view of a source. A table is read when it is first needed, or by `learn`, and then kept."""

import hashlib
import threading
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TypeVar

from pydantic import RootModel, ValidationError

from text2sql.base.events import Event, Listener, ignore
from text2sql.db.database import TableStats
from text2sql.db.reader import DataReader
from text2sql.errors import DatabaseUnavailable, QueryError
from text2sql.knowledge.profile.reading import Effort, TableReader, read_join
from text2sql.knowledge.profile.store import ProfileStore
from text2sql.sql.catalog import Catalog, Column, Table
from text2sql.sql.profile import JoinProfile, TableProfile, Texts

T = TypeVar("T")

QUIET_SECONDS = 1.0
"""Shorter work shows no progress."""
CELLS_SAMPLED = 2_000_000
"""In all tables together. It sets the size of each table's sample."""
SAMPLE_ROWS = range(1000, 20_000)
TEXTS_SCANNED = 3_000_000
"""A source with no more cells of text has all of its distinct texts read."""

_TableTexts = RootModel[dict[str, Texts]]
_Table = RootModel[TableProfile | None]
_Join = RootModel[JoinProfile | None]


class Profile:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._items: dict[str, object] = {}
        self._stats: Mapping[str, TableStats] = {}
        self._stored: dict[str, str] = {}
        self._store: ProfileStore | None = None
        self._lock = threading.RLock()
        self.progress = 0
        """It grows with each table that is read."""

    @classmethod
    def of(cls, db: DataReader) -> "Profile":
        profile = db.cached_until_data_changes(db.catalog, cls)
        profile.open(db)
        return profile

    @property
    def was_learnt(self) -> bool:
        """Whether `learn` has been run on this source, which is also the consent to read a source that is billed."""
        return "learnt" in self._stored

    def mark_learnt(self) -> None:
        self._keep({"learnt": "true"}, "")

    def has(self, table: Table) -> bool:
        return self._stored.get(f"table:{table.full_name}") == self._version(table)

    def table(self, table: Table) -> TableProfile | None:
        """None if it has not been read since it last changed, or cannot be."""
        return self._item(f"table:{table.full_name}", self._version(table), _Table)

    def texts(self, table: Table, column: Column) -> Texts | None:
        return (self._item(f"texts:{table.full_name}", self._version(table), _TableTexts) or {}).get(column.name)

    def read_tables(
        self,
        db: DataReader,
        tables: Iterable[Table],
        seconds: float,
        seconds_a_query: float,
        listener: Listener = ignore,
        at_once: int = 1,
    ) -> int:
        """Those that are new or have changed, first to last, for about `seconds`. Returns how many."""
        todo = [table for table in tables if not self.has(table)]
        if not todo or not db.may_scan:
            return 0
        effort, started, stopped = self._effort(seconds_a_query), time.monotonic(), threading.Event()

        def read(table: Table) -> bool:
            if stopped.is_set() or time.monotonic() - started > seconds:
                return False
            try:
                if not self.has(table):  # Another question may have read it meanwhile.
                    self._read_table(db, table, effort)
            except DatabaseUnavailable:
                stopped.set()
            return not stopped.is_set()

        count = 0
        with self._lock, db.kept_open(), ThreadPoolExecutor(at_once) as threads:
            try:
                for is_read in threads.map(read, todo) if at_once > 1 else map(read, todo):
                    count += is_read
                    if is_read and time.monotonic() - started > QUIET_SECONDS:
                        listener(Event("progress", "Profiling the tables", count, len(todo)))
            finally:
                stopped.set()
        return count

    def join(
        self, db: DataReader, child: Table, own: str, parent: Table, other: str, seconds: float
    ) -> JoinProfile | None:
        """It is read if `seconds` allow. None if that cannot be done, or if the child has no value."""
        key = f"join:{child.full_name}.{own}={parent.full_name}.{other}"
        version = self._version(child) + self._version(parent)
        if self._stored.get(key) != version and seconds > 0 and db.may_scan:
            try:
                found = read_join(db, child, own, parent, other, seconds)
            except DatabaseUnavailable:
                return None
            except QueryError:
                found = None  # It is stored as unknown, so that no question waits for it again.
            self._items[key] = found
            self._keep({key: _Join(found).model_dump_json()}, version)
        return self._item(key, version, _Join)

    def open(self, db: DataReader) -> None:
        """Reads, once, which items are stored and how the tables stand now."""
        if self._store is None:
            with self._lock:
                if self._store is None:
                    store = ProfileStore(db.identity)
                    self._stats, self._stored = db.table_stats(), store.versions()
                    self._store = store

    def _read_table(self, db: DataReader, table: Table, effort: Effort) -> None:
        name, stats = table.full_name, self._stats.get(table.full_name)
        try:
            found, texts = TableReader(db, self._catalog.table(name) or table, effort).read(
                stats.rows if stats else None
            )
        except DatabaseUnavailable:
            raise
        except (QueryError, ArithmeticError, TypeError, ValueError):  # One odd table must not cost the others.
            found, texts = None, {}
        self._items |= {f"table:{name}": found, f"texts:{name}": texts}
        items = {
            f"table:{name}": _Table(found).model_dump_json(exclude_defaults=True),
            f"texts:{name}": _TableTexts(texts).model_dump_json(),
        }
        self._keep(items, self._version(table))
        self.progress += 1

    def _effort(self, seconds: float) -> Effort:
        rows = min(max(CELLS_SAMPLED // max(self._column_count, 1), SAMPLE_ROWS.start), SAMPLE_ROWS.stop)
        return Effort(rows, seconds, reads_all_texts=self._text_cell_count <= TEXTS_SCANNED)

    @cached_property
    def _column_count(self) -> int:
        return sum(len(table.columns) for table in self._catalog)

    @cached_property
    def _text_cell_count(self) -> int:
        count = 0
        for table in self._catalog:
            if stats := self._stats.get(table.full_name):
                count += (stats.rows or 0) * sum(one.is_text for one in table.columns)
        return count

    def _item(self, key: str, version: str, kind: type[RootModel[T]]) -> T | None:
        if self._stored.get(key) != version or self._store is None:
            return None
        if key not in self._items:
            try:
                self._items[key] = kind.model_validate_json(self._store.read(key) or "").root
            except ValidationError:
                self._stored.pop(key, None)
                return None
        return self._items[key]  # type: ignore[return-value]

    def _keep(self, items: Mapping[str, str], version: str) -> None:
        if self._store:
            self._store.write(items, version)
        self._stored |= dict.fromkeys(items, version)

    def _version(self, table: Table) -> str:
        return self._versions.get(table.full_name, "")

    @cached_property
    def _versions(self) -> dict[str, str]:
        """Each changes with the table's columns and rows. A view's changes with any table's."""
        of_all = _digest(sorted((name, stats.stamp) for name, stats in self._stats.items()))
        versions = {}
        for table in self._catalog:
            stats = None if table.is_view else self._stats.get(table.full_name)
            shape = [(column.name, column.type) for column in table.columns]
            stamp = stats.stamp if stats else of_all
            versions[table.full_name] = _digest((shape, table.primary_key, table.definition, stamp))
        return versions


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:16]

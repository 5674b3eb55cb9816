"""Reads one table or one join for the profile. A table takes at most five queries, and a join one."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from text2sql.db.reader import DataReader
from text2sql.db.result import Row
from text2sql.errors import DatabaseUnavailable, QueryError
from text2sql.knowledge.profile.columns import FEW_NUMBERS, MAX_TEXTS, ColumnReading, as_literal
from text2sql.knowledge.profile.records import JoinProfile, TableProfile, Texts
from text2sql.language.english.tables import IS_KEY
from text2sql.sql.catalog import Column, Table
from text2sql.sql.describe import exact, standard

MOST_ROWS_SCANNED = 2_000_000
"""Of a larger table, only the first rows are read."""
MAX_COLUMNS = 300
JOIN_VALUES = 200
UNREAD_TYPES = ("BLOB", "BYTEA", "BINARY", "GEOMETRY", "GEOGRAPHY", "VECTOR")


@dataclass(frozen=True)
class Effort:
    """How much of a table to read."""

    sample_rows: int
    seconds: float
    """For one query."""
    reads_all_texts: bool
    """Also for columns such as names, in which most rows have their own."""


class TableReader:
    def __init__(self, db: DataReader, table: Table, effort: Effort) -> None:
        self._db, self._table, self._effort = db, table, effort
        self._name = exact(table)
        readable = [one for one in table.columns if not any(kind in one.type.upper() for kind in UNREAD_TYPES)]
        self._columns = readable[:MAX_COLUMNS]

    def read(self, estimated_rows: int | None) -> tuple[TableProfile, dict[str, Texts]]:
        """Raises QueryError if not even its first rows can be had."""
        size = self._size(estimated_rows)
        sample, may_scan = self._sample(size)
        is_whole = len(sample) < self._effort.sample_rows if size is None else len(sample) == size
        cells = list(zip(*sample, strict=True)) or [()] * len(self._columns)
        readings = [ColumnReading(one, own, is_whole) for one, own in zip(self._columns, cells, strict=True)]
        by_name = {one.name: own for one, own in zip(self._columns, cells, strict=True)}
        key = self._key(readings)
        rows = len(sample) if is_whole else size or estimated_rows
        distinct_keys = len(key.counts) if key and is_whole else None
        is_exact = is_whole
        if may_scan and not is_whole:
            with suppress(_TooSlow):
                distinct_keys = self._scan(readings, key)
                is_exact = True
                self._count_values(readings)
        grain = self._grain(key, distinct_keys, rows, readings, by_name, is_whole) if key and is_exact else ()
        profile = TableProfile(
            rows=rows,
            is_exact=is_exact,
            columns={one.column.name: one.profile() for one in readings},
            key=key.column.name if key else "",
            distinct_keys=distinct_keys,
            grain=grain,
            is_snapshot=any(one.is_time and _is_dense(one, distinct_keys, rows) for one in readings if one.column.name in grain[1:]),
        )
        return profile, {one.column.name: texts for one in readings if (texts := one.texts())}

    def _size(self, estimated_rows: int | None) -> int | None:
        """None if the engine's statistics say that counting would take long, or if it does."""
        if (estimated_rows or 0) <= MOST_ROWS_SCANNED:
            with suppress(_TooSlow):
                bounded = f"SELECT 1 AS one FROM {self._name} LIMIT {MOST_ROWS_SCANNED + 1}"
                count = int(self._rows(f"SELECT count(*) FROM ({bounded}) AS t")[0][0])
                return count if count <= MOST_ROWS_SCANNED else None
        return None

    def _sample(self, size: int | None) -> tuple[Sequence[Row], bool]:
        """Every so-manyth row, which is the same on every run; or else the first rows. With whether to go on."""
        names, limit = ", ".join(map(exact, self._columns)), self._effort.sample_rows
        if size is not None and size > limit:
            numbered = f"SELECT {names}, row_number() OVER () AS profiled_row FROM {self._name}"
            stride = _prime_from(size // limit + 1)  # A prime does not fall in step with a cycle in the rows.
            with suppress(_TooSlow):
                return self._rows(f"SELECT {names} FROM ({numbered}) AS t WHERE profiled_row % {stride} = 0"), True
        first = standard(f"SELECT {names} FROM {self._name} LIMIT {limit}", self._db.dialect)
        return self._db.query(first, limit, self._effort.seconds).rows, False

    def _key(self, readings: list[ColumnReading]) -> ColumnReading | None:
        """The declared key, or else the first column if it is named like one."""
        declared = self._table.primary_key
        if len(declared) > 1 or not readings:
            return None
        named = [one for one in readings if one.column.name in declared]
        first = [one for one in readings[:2] if IS_KEY.search(one.column.name) and not one.is_time]
        return next((one for one in named or first if one.counts), None)

    def _scan(self, readings: list[ColumnReading], key: ColumnReading | None) -> int | None:
        """Sets each column's share of NULLs and its ends. Gives the number of distinct keys."""
        items = ["count(*)", f"count(DISTINCT {exact(key.column)})" if key else "NULL"]
        for one in readings:
            name = value = exact(one.column)
            if one.sentinels:
                value = f"CASE WHEN {name} NOT IN ({', '.join(map(as_literal, one.sentinels))}) THEN {name} END"
            items += [f"count({name})", *((f"min({value})", f"max({value})") if one.is_ordered else ("NULL", "NULL"))]
        total, distinct, *rest = self._rows(f"SELECT {', '.join(items)} FROM {self._name}")[0]
        for one, present, low, high in zip(readings, rest[::3], rest[1::3], rest[2::3], strict=True):
            one.null_share = 1 - present / total if total else 0.0
            one.ends = None if low is None else (low, high)
        return None if distinct is None else int(distinct)

    def _count_values(self, readings: list[ColumnReading]) -> None:
        """A sample misses rare values, and a list of all values must have them."""
        wanted = [one for one in readings if self._is_worth_counting(one)]
        parts = [
            f"SELECT * FROM (SELECT {place} AS place, CAST({name} AS TEXT) AS value, count(*) AS n FROM {self._name} "
            f"WHERE {name} IS NOT NULL GROUP BY {name} LIMIT {MAX_TEXTS + 1}) AS part_{place}"
            for place, name in enumerate(exact(one.column) for one in wanted)
        ]
        counts: defaultdict[int, dict[str, int]] = defaultdict(dict)
        for place, value, count in self._rows(" UNION ALL ".join(parts)) if parts else ():
            counts[place][value] = count
        for place, one in enumerate(wanted):
            if len(counts[place]) <= MAX_TEXTS:
                with suppress(ValueError):  # SQLite lets any column hold anything.
                    one.take_counts({value if one.is_text else int(value): n for value, n in counts[place].items()})

    def _is_worth_counting(self, one: ColumnReading) -> bool:
        if one.is_text:
            return self._effort.reads_all_texts or 4 * len(one.counts) <= one.counts.total()
        return 0 < len(one.counts) <= FEW_NUMBERS and all(type(value) is int for value in one.counts)

    def _grain(
        self,
        key: ColumnReading,
        distinct_keys: int | None,
        rows: int | None,
        readings: list[ColumnReading],
        cells: dict[str, Sequence[Any]],
        is_whole: bool,
    ) -> tuple[str, ...]:
        """The key alone, or with the first column of times, or failing that of other keys, that completes it."""
        name = key.column.name
        if distinct_keys == rows:
            return (name,)
        others = [one for one in readings if one is not key and one.counts and not one.null_share]
        likely = [one for one in others if one.is_time] + [one for one in others[:3] if IS_KEY.search(one.column.name)]
        for one in likely:
            pairs = set(zip(cells[name], cells[one.column.name], strict=True))
            if len(pairs) == len(cells[name]):
                return (name, one.column.name) if is_whole or self._are_distinct(key.column, one.column, rows) else ()
        return ()

    def _are_distinct(self, first: Column, second: Column, rows: int | None) -> bool:
        with suppress(_TooSlow):
            pairs = f"SELECT DISTINCT {exact(first)}, {exact(second)} FROM {self._name}"
            return bool(self._rows(f"SELECT count(*) FROM ({pairs}) AS t")[0][0] == rows)
        return False

    def _rows(self, sql: str) -> Sequence[Row]:
        try:
            return self._db.query(standard(sql, self._db.dialect), None, self._effort.seconds).rows
        except DatabaseUnavailable:
            raise
        except QueryError as error:
            raise _TooSlow from error


class _TooSlow(Exception):
    """Or the engine cannot run the query. The profile then says less."""


def read_join(db: DataReader, child: Table, own: str, parent: Table, other: str, seconds: float) -> JoinProfile | None:
    """From the child's first values. None if it has none. Raises QueryError."""
    own, other = exact(Column(name=own)), exact(Column(name=other))
    sample = f"SELECT {own} AS v FROM {exact(child)} WHERE {own} IS NOT NULL LIMIT {JOIN_VALUES}"
    counts = f"SELECT count(DISTINCT s.v), count(DISTINCT p.{other}), count(p.{other})"
    joined = f"(SELECT DISTINCT v FROM ({sample}) AS r) AS s LEFT JOIN {exact(parent)} AS p ON p.{other} = s.v"
    sampled, found, matches = db.query(standard(f"{counts} FROM {joined}", db.dialect), 1, seconds).rows[0]
    return JoinProfile(matched=round(found / sampled, 4), multiplies=matches > found) if sampled else None


def _is_dense(days: ColumnReading, distinct_keys: int | None, rows: int | None) -> bool:
    """Most things have a row for most of the days, as in a snapshot."""
    return len(days.counts) > 2 and 2 * (rows or 0) >= len(days.counts) * (distinct_keys or 0) > 0


def _prime_from(number: int) -> int:
    while any(number % divisor == 0 for divisor in range(2, int(number**0.5) + 1)):
        number += 1
    return number

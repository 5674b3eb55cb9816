"""Reads one table or one join for the profile. A table takes at most five queries, and a join one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from text2sql.db.reader import DataReader
from text2sql.db.result import Row
from text2sql.errors import DatabaseUnavailable, QueryError
from text2sql.knowledge.profile.columns import FEW_NUMBERS, MAX_TEXTS, ColumnReading, as_literal
from text2sql.language.english.tables import IS_KEY
from text2sql.sql.catalog import Column, Table
from text2sql.sql.describe import exact, standard
from text2sql.sql.profile import JoinProfile, TableProfile, Texts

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
        grain: tuple[ColumnReading, ...] = ()
        if key and is_exact:
            grain = (key,) if distinct_keys == rows else self._compound_grain(key, readings, by_name, rows)
        profile = TableProfile(
            rows=rows,
            is_exact=is_exact,
            columns={one.column.name: one.profile() for one in readings},
            key=key.column.name if key else "",
            distinct_keys=distinct_keys,
            grain=tuple(one.column.name for one in grain),
            is_snapshot=_is_snapshot(grain, by_name, distinct_keys or 0, rows or 0),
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

    def _compound_grain(
        self, key: ColumnReading, readings: list[ColumnReading], cells: Mapping[str, Sequence[Any]], rows: int | None
    ) -> tuple[ColumnReading, ...]:
        """The key with one or two other keys or times that complete it. A time comes last."""
        others = [one for one in readings if one is not key and one.counts and not one.null_share]
        times = [one for one in others if one.is_time][:3]
        keys = [one for one in others[:3] if IS_KEY.search(one.column.name) and not one.is_time]
        for more in (*((one,) for one in times + keys), *combinations(keys + times[:1], 2)):
            grain, sampled = (key, *more), len(cells[key.column.name])
            if _count_distinct(grain, cells) == sampled:
                return grain if sampled == rows or self._are_distinct(grain, rows) else ()
        return ()

    def _are_distinct(self, columns: Sequence[ColumnReading], rows: int | None) -> bool:
        with suppress(_TooSlow):
            distinct = f"SELECT DISTINCT {', '.join(exact(one.column) for one in columns)} FROM {self._name}"
            return bool(self._rows(f"SELECT count(*) FROM ({distinct}) AS t")[0][0] == rows)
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


def _is_snapshot(grain: Sequence[ColumnReading], cells: Mapping[str, Sequence[Any]], keys: int, rows: int) -> bool:
    """Most things have a row for most of the days."""
    if len(grain) < 2 or not grain[-1].is_time:
        return False
    days, things = len(grain[-1].counts), max(keys, _count_distinct(grain[:-1], cells))
    return days > 2 and 2 * rows >= days * things


def _count_distinct(columns: Sequence[ColumnReading], cells: Mapping[str, Sequence[Any]]) -> int:
    return len(set(zip(*(cells[one.column.name] for one in columns), strict=True)))


def _prime_from(number: int) -> int:
    while any(number % divisor == 0 for divisor in range(2, int(number**0.5) + 1)):
        number += 1
    return number

"""Makes each time dimension a local time, however it is stored.

MetricFlow takes it for one. An instant with a zone would fall into the day of the connection's zone, and on SQLite an
epoch number into no day at all.
"""

import datetime as dt
import re
from bisect import bisect_left
from collections.abc import Callable
from typing import Any
from zoneinfo import ZoneInfo

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from text2sql.db.reader import DataReader
from text2sql.errors import QueryError
from text2sql.metrics.sources import ModelSource
from text2sql.sql.describe import dialect_name, literal

PROBE_SECONDS = 1.0
SAMPLE_ROWS = 1000
DAY_SECONDS = 86400

EPOCH_UNITS = (1, 10**3, 10**6, 10**9)
"""Seconds to nanoseconds."""
EPOCH_SECONDS = (10**8, 10**11)
"""From 1973 on. A number in this range in one unit is outside it in all others."""
JULIAN_DAYS = (2_300_000, 2_600_000)
ISO = re.compile(r"\d{4}-\d\d-\d\d")
ISO_WITH_ZONE = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]+ ?(?:Z|[+-]\d\d:\d\d)")
COMPACT_DAY = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d")
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e\+\d+)?")

ZONED_TYPE = re.compile(r"(?i)timestamp_?l?tz|timestamp.* with time zone")
NAMES_A_ZONE = re.compile(r"(?i)time ?zone|convert_tz")
AT_TIME_ZONE = "CAST({time} AT TIME ZONE {zone} AS TIMESTAMP)"
TO_LOCAL = {
    "duckdb": AT_TIME_ZONE,
    "postgres": AT_TIME_ZONE,
    "redshift": AT_TIME_ZONE,
    "trino": AT_TIME_ZONE,
    "snowflake": "CAST(CONVERT_TIMEZONE({zone}, {time}) AS TIMESTAMP_NTZ)",
}
TYPE_OF = {"duckdb": "typeof({})", "trino": "typeof({})", "postgres": "CAST(pg_typeof({}) AS TEXT)"}


class UnreadableTime(Exception):
    """Its message says how the times are stored, and quotes none."""


def local_time(expression: str, source: ModelSource, db: DataReader, timezone: str | None) -> str:
    """SQL for the time on the team's clock. With no `timezone`, an epoch is read in UTC. Raises UnreadableTime."""
    if db.dialect == "sqlite":
        return _on_sqlite(expression, source, db, timezone)
    column = source.table.column(expression) if source.table else None
    if column and column.is_number:
        return _from_number(expression, source, db, timezone)
    if not timezone or db.dialect not in TO_LOCAL or NAMES_A_ZONE.search(expression):
        return expression
    try:
        tree = exp.Paren(this=parse_one(expression, db.dialect))
    except SqlglotError:
        return expression
    # Each column is converted, since CAST(paid_at AS DATE) has lost the hour.
    zoned = [one for one in tree.find_all(exp.Column) if ZONED_TYPE.match(_type_of(one, source, db))]
    for one in zoned:
        one.replace(exp.var(TO_LOCAL[db.dialect].format(time=one.sql(db.dialect), zone=literal(timezone))))
    return tree.this.sql(db.dialect) if zoned else expression


def _type_of(column: exp.Column, source: ModelSource, db: DataReader) -> str:
    if source.table:
        known = source.table.column(column.name)
        return known.type if known else ""
    if db.dialect not in TYPE_OF:
        return ""
    empty = f"(SELECT {column.sql(db.dialect)} FROM {source.sql} LIMIT 0)"
    row = _first_row(f"SELECT {TYPE_OF[db.dialect].format(empty)}", db)
    return str(row[0]) if row else ""


def _from_number(column: str, source: ModelSource, db: DataReader, timezone: str | None) -> str:
    ends = _ends(column, source, db)
    if not ends:
        return column
    unit = _epoch_unit(ends)
    if unit is None or db.dialect not in ("duckdb", "postgres"):
        raise UnreadableTime(f"numbers, which are not read as times on {dialect_name(db.dialect)}")
    return AT_TIME_ZONE.format(time=f"to_timestamp({column} / {unit}.0)", zone=literal(timezone or "UTC"))


def _on_sqlite(time: str, source: ModelSource, db: DataReader, timezone: str | None) -> str:
    """SQLite sorts numbers before texts, so the two ends also show a column that holds both."""
    ends = _ends(time, source, db)
    texts = [end for end in ends if ISO.match(end)]
    numbers = [end for end in ends if NUMBER.fullmatch(end)]
    unit = _epoch_unit(numbers)
    if unit:
        seconds = f"CAST({time} AS INTEGER) / {unit}"
        years = [dt.datetime.fromtimestamp(max(float(one) / unit, 0), dt.UTC).year for one in numbers]
        epoch = _sqlite_local(seconds, timezone, min(years))
        if texts:
            return f"CASE WHEN ({time}) LIKE '____-__-__%' THEN {time} WHEN ({time}) <> '' THEN {epoch} END"
        return f"CASE WHEN ({time}) NOT IN ('', 0) THEN {epoch} END"
    if timezone and any(ISO_WITH_ZONE.fullmatch(text) for text in texts):
        local = _sqlite_local(f"CAST(strftime('%s', {time}) AS INTEGER)", timezone, int(texts[0][:4]))
        return f"CASE WHEN ({time}) LIKE '%Z' OR ({time}) GLOB '*:*[+-]??:??' THEN {local} ELSE {time} END"
    if texts or not ends or (numbers and all(JULIAN_DAYS[0] < float(one) < JULIAN_DAYS[1] for one in numbers)):
        return time
    if all(COMPACT_DAY.fullmatch(end) for end in ends):
        return f"date(substr({time}, 1, 4) || '-' || substr({time}, 5, 2) || '-' || substr({time}, 7, 2))"
    raise UnreadableTime("neither ISO text, such as 2025-03-31, nor epoch numbers of one unit")


def _epoch_unit(ends: list[str]) -> int | None:
    """How many of the numbers make a second. None if they are no epochs, or may be of two units."""
    if not ends:
        return None
    low, high = float(ends[0]), float(ends[-1])
    least, most = EPOCH_SECONDS
    unit = next((unit for unit in EPOCH_UNITS if least <= high / unit < most), None)
    if unit is None or least <= low < least * unit:
        return None
    # 202503311200 and 20250331120000 are dates written without signs.
    if all(COMPACT_DAY.match(end) and len(end) in (12, 14) for end in ends):
        return None
    return unit


def _sqlite_local(seconds: str, timezone: str | None, first_year: int) -> str:
    """SQLite knows no zones, so the query lists the moments at which the zone's offset changes."""
    if not timezone:
        return f"datetime({seconds}, 'unixepoch')"
    zone = ZoneInfo(timezone)

    def offset(moment: int) -> int:
        return int((dt.datetime.fromtimestamp(moment, zone).utcoffset() or dt.timedelta()).total_seconds())

    years = max(first_year, 1970), max(first_year, dt.date.today().year) + 2
    start, stop = (int(dt.datetime(min(year, 2100), 1, 1, tzinfo=dt.UTC).timestamp()) for year in years)
    cases = []
    for day in range(start, stop, DAY_SECONDS):
        if (before := offset(day)) != (after := offset(day + DAY_SECONDS)):
            moments = range(day, day + DAY_SECONDS + 1)
            change = _first_with(moments, after, offset)
            cases.append(f"WHEN {seconds} < {change} THEN {before}")
    shift = f"CASE {' '.join(cases)} ELSE {offset(stop)} END" if cases else str(offset(stop))
    return f"datetime({seconds} + {shift}, 'unixepoch')"


def _first_with(moments: range, wanted: int, offset: Callable[[int], int]) -> int:
    return moments[bisect_left(moments, True, key=lambda moment: offset(moment) == wanted)]


def _ends(time: str, source: ModelSource, db: DataReader) -> list[str]:
    """The least and the greatest value, of the first rows if the table is too large. Empty if there is none."""
    blanks = "('', 0)" if db.dialect == "sqlite" else "(0)"
    values = f"SELECT {time} AS moment FROM {source.sql} WHERE ({time}) NOT IN {blanks}"
    for rows in (values, f"{values} LIMIT {SAMPLE_ROWS}"):
        if row := _first_row(f"SELECT min(moment), max(moment) FROM ({rows}) AS moments", db):
            return [str(end) for end in row if end is not None]
    return []


def _first_row(sql: str, db: DataReader) -> tuple[Any, ...]:
    try:
        return next(iter(db.query(sql, 1, PROBE_SECONDS).rows), ())
    except QueryError:
        return ()

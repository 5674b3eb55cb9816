"""Parts of dates, and arithmetic on them."""

import re
from typing import NamedTuple

from sqlglot import exp

from text2sql.sql import sqlite_dates
from text2sql.sql.dialects.engines import DUCKDB, MYSQL, POSTGRES, SQLITE, TSQL, Untranslatable
from text2sql.sql.dialects.kinds import DAYS, INTEGERS, TIMES, Kind, kind_of_time
from text2sql.sql.dialects.neutral import UNIT, constant
from text2sql.sql.dialects.numbers import as_float, as_integer, integer, quotient
from text2sql.sql.dialects.writer import Value, Writer

SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}
SQLITE_PARTS = sqlite_dates.PARTS | {
    "isodow": sqlite_dates.PARTS["dow"],
    "dow": "CAST(strftime('%w', {0}) AS INTEGER)",
    "hour": "CAST(strftime('%H', {0}) AS INTEGER)",
    "minute": "CAST(strftime('%M', {0}) AS INTEGER)",
}
MYSQL_PARTS = {"dow": "(DAYOFWEEK({0}) - 1)", "isodow": "(WEEKDAY({0}) + 1)", "doy": "DAYOFYEAR({0})"}
MYSQL_TRUNCATED = {
    "minute": "CAST(DATE_FORMAT({0}, '%Y-%m-%d %H:%i:00') AS DATETIME)",
    "hour": "CAST(DATE_FORMAT({0}, '%Y-%m-%d %H:00:00') AS DATETIME)",
    "day": "DATE({0})",
    "week": "DATE_SUB(DATE({0}), INTERVAL WEEKDAY({0}) DAY)",
    "month": "CAST(DATE_FORMAT({0}, '%Y-%m-01') AS DATE)",
    "quarter": "DATE_ADD(MAKEDATE(YEAR({0}), 1), INTERVAL QUARTER({0}) - 1 QUARTER)",
    "year": "MAKEDATE(YEAR({0}), 1)",
}


class Time(NamedTuple):
    kind: Kind
    """TEXT for a column of SQLite that may hold days or times."""
    sql: str


def read_time(writer: Writer, node: exp.Expr) -> Time:
    if node.is_string:
        return time_literal(writer, node.name, kind_of_time(node.name))
    is_stored_as_text = writer.target.name == SQLITE and isinstance(node, exp.Column | exp.Anonymous)
    kind = writer.kind(node, *TIMES, Kind.TEXT) if is_stored_as_text else writer.kind(node, *TIMES)
    return Time(kind, writer.operand(node))


def time_literal(writer: Writer, text: str, kind: Kind) -> Time:
    if kind_of_time(text) == Kind.UNKNOWN:
        raise Untranslatable
    text = text[:10] if kind == Kind.DATE else f"{text} 00:00:00"[:19]
    keyword = "DATE" if kind == Kind.DATE else "TIMESTAMP"
    return Time(kind, f"'{text}'" if writer.target.name == SQLITE else f"{keyword} '{text}'")


def now(writer: Writer) -> Value:
    return Value(Kind.TIMESTAMP, "CURRENT_TIMESTAMP")


def as_day(writer: Writer, time: Time) -> Time:
    if time.kind == Kind.DATE:
        return time
    return Time(Kind.DATE, f"date({time.sql})" if writer.target.name == SQLITE else f"CAST({time.sql} AS DATE)")


def as_timestamp(writer: Writer, time: Time) -> Time:
    name = "DATETIME" if writer.target.name == MYSQL else "TIMESTAMP"
    sql = f"datetime({time.sql})" if writer.target.name == SQLITE else f"CAST({time.sql} AS {name})"
    return Time(Kind.TIMESTAMP, sql)


def part(writer: Writer, unit: str, time: Time) -> str:
    """An integer. Sunday is 0 as `dow`, and 7 as `isodow`. Weeks and seconds are left out: engines disagree."""
    if unit not in SQLITE_PARTS:
        raise Untranslatable
    if writer.target.name == SQLITE:
        return SQLITE_PARTS[unit].format(time.sql)
    if writer.target.name == MYSQL:
        return MYSQL_PARTS.get(unit, f"{unit.upper()}({{0}})").format(time.sql)
    if writer.target.name == DUCKDB:
        return f"EXTRACT({unit.upper()} FROM {time.sql})"
    sql = as_timestamp(writer, time).sql if time.kind == Kind.DATE and unit in SECONDS.keys() - {"day"} else time.sql
    return f"CAST(EXTRACT({unit.upper()} FROM {sql}) AS INTEGER)"


def extract(writer: Writer, node: exp.Extract) -> Value:
    unit = node.name.lower()
    writer.needs(POSTGRES, DUCKDB, *([] if unit in MYSQL_PARTS else [MYSQL]))
    sql = part(writer, unit, read_time(writer, node.expression))
    return Value(Kind.WHOLE if writer.home.name == POSTGRES else Kind.INTEGER, sql)


def date_part(writer: Writer, unit: exp.Expr, time: exp.Expr) -> Value:
    kind = Kind.WHOLE if writer.home.name == POSTGRES else Kind.INTEGER
    if writer.home.name == TSQL and unit.name.lower() in MYSQL_PARTS:
        raise Untranslatable
    return Value(kind, part(writer, unit.name.lower(), read_time(writer, time)))


def day_of_week(writer: Writer, time: exp.Expr) -> Value:
    """Sunday is 1 on MySQL, and 0 on DuckDB."""
    sql = part(writer, "dow", read_time(writer, time))
    return Value(Kind.INTEGER, f"{sql} + 1" if writer.home.name == MYSQL else sql)


def weekday(writer: Writer, time: exp.Expr) -> Value:
    """Monday is 0 on MySQL, and Sunday is 0 on DuckDB."""
    if writer.home.name == MYSQL:
        return Value(Kind.INTEGER, f"{part(writer, 'isodow', read_time(writer, time))} - 1")
    return Value(Kind.INTEGER, part(writer, "dow", read_time(writer, time)))


def truncated(writer: Writer, unit: str, time: Time) -> Time:
    if unit not in MYSQL_TRUNCATED:
        raise Untranslatable
    templates = {SQLITE: sqlite_dates.TRUNCATED[unit], MYSQL: MYSQL_TRUNCATED[unit]}
    template = templates.get(writer.target.name, f"date_trunc('{unit}', {{0}})")
    if writer.target.name == POSTGRES and time.kind == Kind.DATE:  # The result would have a time zone.
        time = as_timestamp(writer, time)
    return Time(Kind.TIMESTAMP if unit in ("minute", "hour") else Kind.MIDNIGHT, template.format(time.sql))


def date_trunc(writer: Writer, unit: exp.Expr, time: exp.Expr) -> Value:
    if not unit.is_string:
        raise Untranslatable
    return Value(*truncated(writer, unit.name.lower(), read_time(writer, time)))


def last_day(writer: Writer, time: exp.Expr) -> Value:
    next_month = moved(writer, truncated(writer, "month", read_time(writer, time)), 1, "month")
    return Value(*as_day(writer, moved(writer, next_month, -1, "day")))


def moved(writer: Writer, time: Time, count: int, unit: str) -> Time:
    """A month after 31 January is the last day of February."""
    if unit == "quarter":
        count, unit = 3 * count, "month"
    if unit not in SECONDS and unit not in sqlite_dates.MONTHS:
        raise Untranslatable
    is_by_days = unit in sqlite_dates.DAYS or unit in sqlite_dates.MONTHS
    kind = Kind.MIDNIGHT if is_by_days and time.kind in DAYS else Kind.TIMESTAMP
    sign = "-" if count < 0 else "+"
    if writer.target.name == MYSQL:
        return Time(kind, f"({time.sql} {sign} INTERVAL {abs(count)} {unit.upper()})")
    if writer.target.name != SQLITE:
        return Time(kind, f"({time.sql} {sign} INTERVAL '{abs(count)} {unit}')")
    if not is_by_days:
        return Time(kind, f"datetime({time.sql}, '{count:+} {unit}s')")
    if unit in sqlite_dates.DAYS:
        day = f"date({time.sql}, '{count * sqlite_dates.DAYS[unit]:+} days')"
    else:
        day = sqlite_dates.moved(time.sql, str(count), unit)
    if time.kind in DAYS:
        return Time(kind, day)
    return Time(time.kind, f"({day} || substr({time.sql}, 11))")


def add_interval(writer: Writer, node: exp.Expr, interval: exp.Expr, *, sign: int = 1) -> Value:
    written = (constant(interval, "interval") or "").lower()
    found = re.fullmatch(rf"'?\s*([-+]?\d+)\s*'?\s*({UNIT})\s*'?", written)
    if not found:
        raise Untranslatable
    if written.endswith("'"):
        writer.needs(POSTGRES, DUCKDB)
    else:
        writer.needs(MYSQL, DUCKDB, *([POSTGRES] if "'" in written else []))
    unit = found[2].removesuffix("s")
    if writer.home.name == POSTGRES and not written.endswith("'") and unit in ("week", "quarter"):
        raise Untranslatable("PostgreSQL takes the unit for an alias, and the count for seconds.")
    start = read_time(writer, node)
    end = moved(writer, start, sign * int(found[1]), unit)
    stays_a_date = writer.home.name == MYSQL and start.kind == Kind.DATE and end.kind == Kind.MIDNIGHT
    return Value(*(as_day(writer, end) if stays_a_date else end))


def dateadd(writer: Writer, unit: exp.Expr, count: exp.Expr, time: exp.Expr) -> Value:
    return Value(*moved(writer, read_time(writer, time), integer(count), unit.name.lower()))


def add_days(writer: Writer, node: exp.Add | exp.Sub) -> Value:
    """`day + 7` and `day - other_day`. SQLite and MySQL accept both, and compute with the digits of the date."""
    if writer.home.name not in (POSTGRES, DUCKDB):
        raise Untranslatable
    writer.kind(node.left, Kind.DATE)
    day, sign = read_time(writer, node.left), "-" if isinstance(node, exp.Sub) else "+"
    if sign == "-" and writer.kind(node.right) == Kind.DATE:
        return Value(Kind.INTEGER, days_between(writer, read_time(writer, node.right), day))
    writer.kind(node.right, *INTEGERS)
    count = writer.operand(node.right)
    modifier = f"'{sign}{count} days'" if count.isdigit() else f"({sign}{count}) || ' days'"
    sql = writer.pick(
        sqlite=f"date({day.sql}, {modifier})", mysql=f"({day.sql} {sign} INTERVAL {count} DAY)", others=None
    )
    return Value(Kind.DATE, sql)


def days_between(writer: Writer, start: Time, end: Time) -> str:
    """The midnights that are passed."""
    first, last = as_day(writer, start).sql, as_day(writer, end).sql
    if writer.target.name == SQLITE:
        return f"CAST(julianday({last}) - julianday({first}) AS INTEGER)"
    return f"DATEDIFF({last}, {first})" if writer.target.name == MYSQL else f"({last} - {first})"


def datediff(writer: Writer, first: exp.Expr, second: exp.Expr, third: exp.Expr | None = None) -> Value:
    """MySQL's `datediff(end, start)`, or the `datediff(unit, start, end)` that counts the boundaries passed."""
    if not third:
        writer.needs(MYSQL)
        return Value(Kind.INTEGER, days_between(writer, read_time(writer, second), read_time(writer, first)))
    writer.needs(DUCKDB if first.is_string else TSQL)
    unit, start, end = first.name.lower(), read_time(writer, second), read_time(writer, third)
    if unit == "day":
        return Value(Kind.INTEGER, days_between(writer, start, end))
    years = f"{part(writer, 'year', end)} - {part(writer, 'year', start)}"
    if unit == "year":
        return Value(Kind.INTEGER, years)
    if unit == "month":
        return Value(Kind.INTEGER, f"({years}) * 12 + {part(writer, 'month', end)} - {part(writer, 'month', start)}")
    raise Untranslatable


def timestampdiff(writer: Writer, unit_name: exp.Expr, first: exp.Expr, last: exp.Expr) -> Value:
    """Counts the units that are complete."""
    unit, start, end = unit_name.name.lower(), read_time(writer, first), read_time(writer, last)
    if writer.target.name == MYSQL:
        writer.skip(unit_name)
        return Value(Kind.INTEGER)
    if unit in SECONDS:
        seconds = as_integer(writer, f"{epoch(writer, end)} - {epoch(writer, start)}")
        return Value(Kind.INTEGER, quotient(writer, seconds, str(SECONDS[unit])))
    if unit not in sqlite_dates.MONTHS or start.kind not in DAYS or end.kind not in DAYS:
        raise Untranslatable
    # With 100 to a month, the days decide only whether the last month is complete.
    earlier, later = (
        f"({part(writer, 'year', day)} * 1200 + {part(writer, 'month', day)} * 100 + {part(writer, 'day', day)})"
        for day in (start, end)
    )
    return Value(Kind.INTEGER, quotient(writer, f"({later} - {earlier})", str(100 * sqlite_dates.MONTHS[unit])))


def epoch(writer: Writer, time: Time) -> str:
    if writer.target.name == SQLITE:
        return f"strftime('%s', {time.sql})"
    if writer.target.name == MYSQL:
        return f"TIMESTAMPDIFF(SECOND, '1970-01-01', {time.sql})"
    return f"EXTRACT(EPOCH FROM {time.sql})"


def julianday(writer: Writer, time: exp.Expr, *modifiers: exp.Expr) -> Value:
    seconds = as_float(writer, epoch(writer, modified(writer, time, modifiers)))
    return Value(Kind.FLOAT, writer.pick(sqlite=None, others=f"({seconds} + 210866760000) / 86400"))


def modified(writer: Writer, node: exp.Expr, modifiers: tuple[exp.Expr, ...]) -> Time:
    """The arguments of SQLite's date functions, as in `date('now', 'start of month', '-1 day')`."""
    is_now = node.is_string and node.name == "now"
    if modifiers or is_now:
        writer.needs(SQLITE)
    time = Time(Kind.TIMESTAMP, "CURRENT_TIMESTAMP") if is_now else read_time(writer, node)
    for modifier in modifiers:
        text = modifier.name.lower() if modifier.is_string else ""
        step = re.fullmatch(r"([-+]?\d+) (year|month|day|hour|minute|second)s?", text)
        if text in ("start of day", "start of month", "start of year"):
            time = truncated(writer, text.removeprefix("start of "), time)
        elif not step:
            raise Untranslatable
        elif step[2] in SECONDS:
            time = moved(writer, time, int(step[1]), step[2])
        else:
            time = _overflowing(writer, time, int(step[1]), step[2])
    return time


def _overflowing(writer: Writer, time: Time, count: int, unit: str) -> Time:
    """On SQLite a month after 31 January is in March: the first of the month moves, and the rest is added to it."""
    first = truncated(writer, "month", time)
    days = days_between(writer, first, moved(writer, first, count, unit))
    step = f"INTERVAL {days} DAY" if writer.target.name == MYSQL else f"{days} * INTERVAL '1 day'"
    return Time(Kind.MIDNIGHT if time.kind in DAYS else Kind.TIMESTAMP, f"({time.sql} + {step})")


def date_call(writer: Writer, time: exp.Expr, *modifiers: exp.Expr) -> Value:
    day = as_day(writer, modified(writer, time, modifiers))
    return Value(Kind.DATE, writer.pick(sqlite=None, others=day.sql))


def datetime_call(writer: Writer, time: exp.Expr, *modifiers: exp.Expr) -> Value:
    moment = as_timestamp(writer, modified(writer, time, modifiers))
    return Value(Kind.TIMESTAMP, writer.pick(sqlite=None, others=moment.sql))

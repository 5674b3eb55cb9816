"""Dates as text. A format is translated only if every code in it has an exact counterpart."""

import re
from typing import NamedTuple

from sqlglot import exp

from text2sql.sql.describe import literal
from text2sql.sql.dialects.dates import Time, modified, part, read_time
from text2sql.sql.dialects.engines import DUCKDB, MYSQL, POSTGRES, SQLITE, Untranslatable
from text2sql.sql.dialects.kinds import Kind
from text2sql.sql.dialects.writer import Value, Writer


class Code(NamedTuple):
    sqlite: str | None
    duckdb: str
    mysql: str
    postgres: str


CODES = (
    Code("%Y", "%Y", "%Y", "YYYY"),
    Code(None, "%y", "%y", "YY"),
    Code("%m", "%m", "%m", "MM"),
    Code(None, "%b", "%b", "Mon"),
    Code(None, "%B", "%M", "FMMonth"),
    Code("%j", "%j", "%j", "DDD"),
    Code("%d", "%d", "%d", "DD"),
    Code(None, "%a", "%a", "Dy"),
    Code(None, "%A", "%W", "FMDay"),
    Code("%H", "%H", "%H", "HH24"),
    Code("%M", "%M", "%i", "MI"),
    Code("%S", "%S", "%s", "SS"),
)
SEPARATORS = "-/:. "


def formatted(writer: Writer, time: Time, pattern: str, notation: str) -> Value:
    """`notation` is the engine whose codes the pattern uses."""
    target = writer.target.name
    if pattern == "%w" and notation != POSTGRES and target != SQLITE:
        return Value(Kind.TEXT, f"CAST({part(writer, 'dow', time)} AS {'CHAR' if target == MYSQL else 'TEXT'})")
    is_native = notation == target or (pattern == "%w" and notation != POSTGRES)
    written = literal(pattern if is_native else _translated(pattern, notation, target))
    sql = writer.pick(
        sqlite=f"strftime({written}, {time.sql})",
        duckdb=f"strftime({time.sql}, {written})",
        mysql=f"DATE_FORMAT({time.sql}, {written})",
        postgres=f"to_char({time.sql}, {written})",
    )
    return Value(Kind.TEXT, sql)


def _translated(pattern: str, notation: str, target: str) -> str:
    known = {getattr(code, notation): getattr(code, target) for code in CODES if getattr(code, notation)}
    known |= {separator: separator for separator in SEPARATORS}
    pieces = [known.get(piece) for piece in re.findall("|".join([*map(re.escape, known), "."]), pattern)]
    text = "".join(filter(None, pieces))
    # Two codes side by side may spell a third on PostgreSQL, as SS and SS do.
    if None in pieces or re.search("SSS|DDDD|YYYYY", pattern + " " + text):
        raise Untranslatable
    return text


def _pattern(node: exp.Expr) -> str:
    if not node.is_string:
        raise Untranslatable
    return node.name


def strftime(writer: Writer, first: exp.Expr, second: exp.Expr, *modifiers: exp.Expr) -> Value:
    """SQLite takes the format first. DuckDB takes it first or last."""
    if not (first.is_string and "%" in first.name):
        writer.needs(DUCKDB)
        first, second = second, first
    elif writer.target.name == SQLITE:
        modified(writer, second, modifiers)
        return Value(Kind.TEXT)
    if re.search("%[ybBaA]", _pattern(first)):
        writer.needs(DUCKDB)
    notation = SQLITE if writer.home.name == SQLITE else DUCKDB
    return formatted(writer, modified(writer, second, modifiers), first.name, notation)


def date_format(writer: Writer, time: exp.Expr, pattern: exp.Expr) -> Value:
    return formatted(writer, read_time(writer, time), _pattern(pattern), MYSQL)


def to_char(writer: Writer, time: exp.Expr, pattern: exp.Expr) -> Value:
    return formatted(writer, read_time(writer, time), _pattern(pattern), POSTGRES)


def month_name(writer: Writer, time: exp.Expr) -> Value:
    return formatted(writer, read_time(writer, time), "%B", DUCKDB)


def day_name(writer: Writer, time: exp.Expr) -> Value:
    return formatted(writer, read_time(writer, time), "%A", DUCKDB)

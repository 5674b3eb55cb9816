"""The functions that can be translated, each with the engines that have it. A call of any other is not translated."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import NamedTuple

from sqlglot import exp

from text2sql.sql.dialects import aggregates, conditions, date_formats, dates, numbers, texts
from text2sql.sql.dialects.engines import DUCKDB, ENGINES, MYSQL, POSTGRES, SQLITE, TSQL, Untranslatable
from text2sql.sql.dialects.kinds import NUMBERS, Kind
from text2sql.sql.dialects.writer import Value, Writer


class Function(NamedTuple):
    rule: Callable[..., Value]
    """Takes the writer, and the arguments of the call."""
    homes: tuple[str, ...] = tuple(ENGINES)


def _giving(kind: Kind) -> Function:
    return Function(lambda writer, *arguments: Value(kind))


def _part(unit: str, *homes: str) -> Function:
    def rule(writer: Writer, time: exp.Expr) -> Value:
        return Value(Kind.INTEGER, dates.part(writer, unit, dates.read_time(writer, time)))

    return Function(rule, homes)


def _extreme(name: str) -> Function:
    def rule(writer: Writer, first: exp.Expr, *others: exp.Expr) -> Value:
        if not others:
            return aggregates.extreme(writer, first)
        writer.needs(SQLITE)
        if writer.home.name == DUCKDB:  # There `max(x, 3)` is a list of the three greatest.
            raise Untranslatable
        return conditions.outermost(writer, first, *others, name=name)

    return Function(rule)


def _locate(writer: Writer, sought: exp.Expr, text: exp.Expr) -> Value:
    return texts.position(writer, text, sought)


def _ifnull(writer: Writer, value: exp.Expr, default: exp.Expr) -> Value:
    found = conditions.coalesce(writer, value, default)
    return Value(found.kind, writer.pick(postgres=found.sql, others=None))


def _trim(writer: Writer, text: exp.Expr) -> Value:
    return texts.text_function(writer, text)


FUNCTIONS = {
    # Aggregates and window functions
    "count": Function(aggregates.count),
    "sum": Function(aggregates.sum_call),
    "avg": Function(aggregates.average),
    "min": _extreme("least"),
    "max": _extreme("greatest"),
    "total": Function(aggregates.total, (SQLITE,)),
    "bool_or": Function(partial(aggregates.boolean_extreme, name="max"), (POSTGRES, DUCKDB)),
    "bool_and": Function(partial(aggregates.boolean_extreme, name="min"), (POSTGRES, DUCKDB)),
    "string_agg": Function(aggregates.joined_texts, (POSTGRES, DUCKDB, TSQL)),
    "group_concat": Function(aggregates.joined_texts, (SQLITE, MYSQL, DUCKDB)),
    "row_number": _giving(Kind.BIG),
    "rank": _giving(Kind.BIG),
    "dense_rank": _giving(Kind.BIG),
    "ntile": _giving(Kind.INTEGER),
    "percent_rank": _giving(Kind.FLOAT),
    "cume_dist": _giving(Kind.FLOAT),
    "lag": Function(aggregates.neighbour),
    "lead": Function(aggregates.neighbour),
    "first_value": Function(aggregates.extreme),
    "last_value": Function(aggregates.extreme),
    # Choices
    "coalesce": Function(conditions.one_of),
    "ifnull": Function(_ifnull, (SQLITE, MYSQL, DUCKDB)),
    "nvl": Function(conditions.coalesce, (MYSQL,)),
    "isnull": Function(conditions.is_null),
    "nullif": Function(conditions.nullif),
    "if": Function(conditions.choice, (MYSQL, DUCKDB)),
    "iif": Function(conditions.choice, (SQLITE, TSQL)),
    "greatest": Function(partial(conditions.outermost, name="greatest"), (POSTGRES, MYSQL, DUCKDB, TSQL)),
    "least": Function(partial(conditions.outermost, name="least"), (POSTGRES, MYSQL, DUCKDB, TSQL)),
    # Numbers
    "abs": Function(lambda writer, number: Value(writer.kind(number, *NUMBERS))),
    "round": Function(numbers.round_call),
    "floor": Function(numbers.whole_part),
    "ceil": Function(numbers.whole_part),
    "ceiling": Function(numbers.whole_part),
    "mod": Function(numbers.modulo),
    "log": Function(numbers.logarithm),
    **dict.fromkeys(("ln", "log10", "exp", "sqrt", "power", "pow"), Function(numbers.real_function)),
    # Text
    **{name: Function(partial(texts.change_case, name=name)) for name in ("lower", "upper")},
    "replace": Function(texts.text_function),
    **dict.fromkeys(("trim", "ltrim", "rtrim"), Function(_trim)),
    "concat": Function(texts.concat, (POSTGRES, MYSQL, DUCKDB, TSQL)),
    "length": Function(texts.length, (SQLITE, POSTGRES, MYSQL, DUCKDB)),
    "char_length": Function(texts.character_count, (POSTGRES, MYSQL, DUCKDB)),
    "len": Function(texts.trimmed_length, (DUCKDB, TSQL)),
    "substr": Function(texts.substring, (SQLITE, POSTGRES, MYSQL, DUCKDB)),
    "substring": Function(texts.substring),
    "left": Function(texts.left, (POSTGRES, MYSQL, DUCKDB, TSQL)),
    "right": Function(texts.right, (POSTGRES, MYSQL, DUCKDB, TSQL)),
    "instr": Function(texts.position, (SQLITE, MYSQL, DUCKDB)),
    "strpos": Function(texts.position, (POSTGRES, DUCKDB)),
    "locate": Function(_locate, (MYSQL,)),
    "charindex": Function(_locate, (TSQL,)),
    # Dates
    "now": Function(dates.now, (POSTGRES, MYSQL, DUCKDB)),
    "getdate": Function(dates.now, (TSQL,)),
    "curdate": Function(lambda writer: Value(Kind.DATE, "CURRENT_DATE"), (MYSQL,)),
    "today": Function(lambda writer: Value(Kind.DATE, "CURRENT_DATE"), (DUCKDB,)),
    **{unit: _part(unit, MYSQL, DUCKDB, TSQL) for unit in ("year", "month", "day")},
    **{unit: _part(unit, MYSQL, DUCKDB) for unit in ("quarter", "hour", "minute")},
    "dayofmonth": _part("day", MYSQL, DUCKDB),
    "dayofyear": _part("doy", MYSQL, DUCKDB),
    "isodow": _part("isodow", DUCKDB),
    "dayofweek": Function(dates.day_of_week, (MYSQL, DUCKDB)),
    "weekday": Function(dates.weekday, (MYSQL, DUCKDB)),
    "date_part": Function(dates.date_part, (POSTGRES, DUCKDB)),
    "datepart": Function(dates.date_part, (DUCKDB, TSQL)),
    "date_trunc": Function(dates.date_trunc, (POSTGRES, DUCKDB)),
    "last_day": Function(dates.last_day, (MYSQL, DUCKDB)),
    "date_add": Function(dates.add_interval, (MYSQL, DUCKDB)),
    "date_sub": Function(partial(dates.add_interval, sign=-1), (MYSQL,)),
    "dateadd": Function(dates.dateadd, (TSQL,)),
    "datediff": Function(dates.datediff),
    "date_diff": Function(dates.datediff, (DUCKDB,)),
    "timestampdiff": Function(dates.timestampdiff, (MYSQL,)),
    "date": Function(dates.date_call, (SQLITE, POSTGRES, MYSQL, DUCKDB)),
    "datetime": Function(dates.datetime_call, (SQLITE,)),
    "julianday": Function(dates.julianday, (SQLITE,)),
    "strftime": Function(date_formats.strftime, (SQLITE, DUCKDB)),
    "date_format": Function(date_formats.date_format, (MYSQL,)),
    "to_char": Function(date_formats.to_char, (POSTGRES, MYSQL)),
    "monthname": Function(date_formats.month_name, (MYSQL, DUCKDB)),
    "dayname": Function(date_formats.day_name, (MYSQL, DUCKDB)),
}


def call(writer: Writer, node: exp.Anonymous) -> Value:
    function = FUNCTIONS.get(node.name.lower())
    if not function:
        raise Untranslatable
    writer.needs(*function.homes)
    try:
        signature(function.rule).bind(writer, *node.expressions)
    except TypeError as error:
        raise Untranslatable("The function has other arguments.") from error
    return function.rule(writer, *node.expressions)

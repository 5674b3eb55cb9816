"""Aggregates and window functions."""

from sqlglot import exp

from text2sql.sql.dialects.engines import DUCKDB, MYSQL, POSTGRES, SQLITE, Untranslatable
from text2sql.sql.dialects.kinds import NUMBERS, WHOLES, Kind, common_kind
from text2sql.sql.dialects.neutral import constant
from text2sql.sql.dialects.numbers import as_float
from text2sql.sql.dialects.texts import as_text
from text2sql.sql.dialects.writer import AGGREGATES, Value, Writer


def _values(argument: exp.Expr) -> tuple[str, exp.Expr]:
    """The word DISTINCT if it is there, and the expression."""
    if not isinstance(argument, exp.Distinct):
        return "", argument
    if len(argument.expressions) != 1:
        raise Untranslatable
    return "DISTINCT ", argument.expressions[0]


def _refuse_clauses(argument: exp.Expr) -> None:
    """OVER and FILTER cannot follow a translation that is more than one call."""
    if argument.parent and isinstance(argument.parent.parent, exp.Window | exp.Filter):
        raise Untranslatable


def count(writer: Writer, argument: exp.Expr) -> Value:
    if not (isinstance(argument, exp.Distinct) and len(argument.expressions) > 1):
        return Value(Kind.BIG)
    # MySQL counts the combinations that hold no NULL.
    writer.needs(MYSQL)
    is_whole = " AND ".join(f"{writer.operand(one)} IS NOT NULL" for one in argument.expressions)
    values = ", ".join(map(writer.sql, argument.expressions))
    combined = writer.pick(mysql=None, sqlite=f"json_array({values})", others=f"({values})")
    return Value(Kind.BIG, combined and f"COUNT(DISTINCT CASE WHEN {is_whole} THEN {combined} END)")


def _summed(writer: Writer, name: str, argument: exp.Expr) -> Value:
    distinct, value = _values(argument)
    kind = writer.kind(value, *NUMBERS, Kind.BOOLEAN, *([Kind.UNKNOWN] if writer.target.name == SQLITE else []))
    if kind != Kind.BOOLEAN:
        return Value(kind)
    writer.needs(SQLITE, MYSQL, DUCKDB)
    sql = f"{name}({distinct}CAST({writer.sql(value)} AS INTEGER))"
    return Value(Kind.INTEGER, writer.pick(sqlite=None, mysql=None, others=sql))


def sum_call(writer: Writer, argument: exp.Expr) -> Value:
    kind, sql = _summed(writer, "sum", argument)
    if kind == Kind.BIG and writer.home.name == POSTGRES:
        return Value(Kind.WHOLE, sql)
    if kind == Kind.BIG and writer.target.name == POSTGRES:  # There the sum is a decimal, and is divided as one.
        return Value(Kind.WHOLE if not writer.home.divides_integers else Kind.UNKNOWN, sql)
    return Value(Kind.BIG if kind == Kind.INTEGER else kind, sql)


def average(writer: Writer, argument: exp.Expr) -> Value:
    kind, sql = _summed(writer, "avg", argument)
    if kind in (*WHOLES, Kind.DECIMAL):
        kind = Kind.DECIMAL if writer.home.name in (POSTGRES, MYSQL) else Kind.FLOAT
    return Value(kind, sql)


def total(writer: Writer, argument: exp.Expr) -> Value:
    writer.kind(argument, *NUMBERS)
    if writer.target.name == SQLITE:
        return Value(Kind.FLOAT)
    _refuse_clauses(argument)
    return Value(Kind.FLOAT, as_float(writer, f"COALESCE(sum({writer.sql(argument)}), 0)"))


def extreme(writer: Writer, argument: exp.Expr) -> Value:
    return Value(writer.kind(_values(argument)[1]))


def boolean_extreme(writer: Writer, argument: exp.Expr, *, name: str) -> Value:
    """`bool_or` is the greatest of the truth values, and `bool_and` the least."""
    writer.kind(argument, Kind.BOOLEAN)
    return Value(Kind.BOOLEAN, writer.pick(postgres=None, duckdb=None, others=f"{name}({writer.sql(argument)})"))


def neighbour(writer: Writer, value: exp.Expr, _offset: exp.Expr | None = None, *default: exp.Expr) -> Value:
    """`lag` and `lead`."""
    return Value(common_kind(map(writer.kind, (value, *default))))


def filtered(writer: Writer, node: exp.Filter) -> Value:
    writer.needs(SQLITE, POSTGRES, DUCKDB)
    call, condition = node.this, node.expression.this
    kind = writer.kind(call)
    if writer.target.name != MYSQL:
        return Value(kind)
    if call.name.lower() not in AGGREGATES or len(call.expressions) != 1:
        raise Untranslatable
    distinct, value = _values(call.expressions[0])
    kept = "1" if isinstance(value, exp.Star) else writer.sql(value)
    return Value(kind, f"{call.name}({distinct}CASE WHEN {writer.sql(condition)} THEN {kept} END)")


def joined_texts(writer: Writer, first: exp.Expr, *others: exp.Expr) -> Value:
    """`string_agg(x, ', ' ORDER BY y)`, `group_concat(x, ', ')` and `group_concat(x ORDER BY y SEPARATOR ', ')`."""
    *parts, last = first, *others
    keys = list(last.expressions) if isinstance(last, exp.Order) else []
    parts.append(last.this if keys else last)
    separator = None
    if keys and (separator := constant(keys[-1].this, "separator")):
        keys.pop()
    elif separator := constant(parts[-1], "separator"):
        parts.pop()
    if separator:
        writer.needs(MYSQL)
    elif len(parts) == 2 and parts[1].is_string and writer.home.name != MYSQL:  # MySQL appends it to each value.
        separator = writer.sql(parts.pop())
    # With no ORDER BY, the other engines join the values in the order in which they read them.
    if len(parts) != 1 or (not keys and MYSQL in (writer.home.name, writer.target.name)):
        raise Untranslatable
    distinct, value = _values(parts[0])
    if distinct and not keys:
        raise Untranslatable
    text = writer.sql(value) if writer.kind(value) == Kind.TEXT else as_text(writer, value)
    order = f" ORDER BY {', '.join(map(writer.sql, keys))}" if keys else ""
    separator = separator or "','"
    sql = writer.pick(
        mysql=f"GROUP_CONCAT({distinct}{text}{order} SEPARATOR {separator})",
        sqlite=f"group_concat({distinct}{text}, {separator}{order})",
        others=f"string_agg({distinct}{text}, {separator}{order})",
    )
    return Value(Kind.TEXT, sql)

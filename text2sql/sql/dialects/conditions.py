"""Comparisons, and expressions that choose among values."""

from collections.abc import Sequence

from sqlglot import exp

from text2sql.sql.dialects.dates import as_timestamp, read_time
from text2sql.sql.dialects.engines import DUCKDB, MYSQL, POSTGRES, SQLITE, TSQL, Untranslatable
from text2sql.sql.dialects.kinds import DAYS, NUMBERS, TIMES, Kind, common_kind, kind_of_time
from text2sql.sql.dialects.texts import collated
from text2sql.sql.dialects.writer import Value, Writer

OPERATORS: dict[type, str] = {exp.EQ: "=", exp.NEQ: "<>", exp.GT: ">", exp.GTE: ">=", exp.LT: "<", exp.LTE: "<="}


def _kinds(writer: Writer, values: Sequence[exp.Expr]) -> list[Kind]:
    """Beside a date or a time, a string is one too."""
    kinds = [writer.kind(value) for value in values]
    if not set(kinds) & set(TIMES):
        return kinds
    if any(value.is_string and kind_of_time(value.name) == Kind.UNKNOWN for value in values):
        raise Untranslatable
    return [kind_of_time(value.name) if value.is_string else kind for value, kind in zip(values, kinds, strict=True)]


def _comparable(writer: Writer, values: Sequence[exp.Expr], *, from_midnight: bool = False) -> list[str] | None:
    """The values as the target must have them to compare them as the home does. None if they can stay.

    SQLite compares dates as text, where '2024-01-31' is less than '2024-01-31 00:00:00'. That is harmless in
    `time >= day` and `time < day`, for which `from_midnight` is set.
    """
    if any(
        isinstance(value, exp.Predicate | exp.Not) and not isinstance(value, exp.SubqueryPredicate) for value in values
    ):
        raise Untranslatable("Engines rank comparisons differently.")
    kinds = _kinds(writer, values)
    found = set(kinds) - {Kind.NULL}
    if writer.home == writer.target:
        return None
    if found & set(NUMBERS) and found & {Kind.TEXT, *TIMES}:
        raise Untranslatable("Each engine converts in its own way.")
    if Kind.BOOLEAN in found and Kind.TEXT in found:
        raise Untranslatable
    if not found & set(TIMES) or found <= set(DAYS) or found == {Kind.TIMESTAMP}:
        return None
    if Kind.UNKNOWN in found:
        raise Untranslatable
    if from_midnight and kinds[-1] in DAYS:
        return None
    if writer.home.name == SQLITE:
        raise Untranslatable
    if writer.target.name == SQLITE:
        return [as_timestamp(writer, read_time(writer, value)).sql for value in values]
    if any(value.is_string for value in values) and kinds[0] == Kind.DATE:
        raise Untranslatable("PostgreSQL cuts the string down to a date, and MySQL does not.")
    return None


def comparison(writer: Writer, node: exp.Binary) -> Value:
    if isinstance(node.right, exp.All | exp.Any):
        return _quantified(writer, node, node.right)
    values = [node.left, node.right]
    sides = _comparable(writer, values, from_midnight=isinstance(node, exp.GTE | exp.LT)) or collated(writer, values)
    return Value(Kind.BOOLEAN, f" {OPERATORS[type(node)]} ".join(sides) if sides else None)


def between(writer: Writer, node: exp.Between) -> Value:
    if node.args.get("symmetric"):
        raise Untranslatable
    values = [node.this, node.args["low"], node.args["high"]]
    parts = _comparable(writer, values) or collated(writer, values)
    return Value(Kind.BOOLEAN, "{} BETWEEN {} AND {}".format(*parts) if parts else None)


def membership(writer: Writer, node: exp.In) -> Value:
    query = node.args.get("query")
    if not (query or node.expressions):
        raise Untranslatable
    parts = _comparable(writer, [node.this, *([query] if query else node.expressions)])
    if parts and query:
        raise Untranslatable
    if not query:
        parts = parts or collated(writer, [node.this, *node.expressions])
    return Value(Kind.BOOLEAN, f"{parts[0]} IN ({', '.join(parts[1:])})" if parts else None)


def is_test(writer: Writer, node: exp.Is) -> Value:
    if not isinstance(node.right, exp.Null | exp.Boolean) or isinstance(node.left, exp.Predicate):
        raise Untranslatable
    return Value(Kind.BOOLEAN)


def null_safe(writer: Writer, node: exp.NullSafeEQ | exp.NullSafeNEQ) -> Value:
    """`a IS NOT DISTINCT FROM b` and `a <=> b`, and their opposite."""
    left, right = _comparable(writer, [node.left, node.right]) or map(writer.operand, (node.left, node.right))
    if isinstance(node, exp.NullSafeEQ):
        sql = writer.pick(
            mysql=f"{left} <=> {right}", sqlite=f"{left} IS {right}", others=f"{left} IS NOT DISTINCT FROM {right}"
        )
    else:
        sql = writer.pick(mysql=f"NOT ({left} <=> {right})", sqlite=f"{left} IS NOT {right}", others=None)
    return Value(Kind.BOOLEAN, sql)


def _quantified(writer: Writer, test: exp.Binary, quantifier: exp.Expr) -> Value:
    writer.needs(POSTGRES, MYSQL, DUCKDB, TSQL)
    inner, is_all = quantifier.this.unnest(), isinstance(quantifier, exp.All)
    if not isinstance(inner, exp.Query) or _comparable(writer, [test.left, quantifier]):
        raise Untranslatable
    if writer.target.name != SQLITE:
        return Value(Kind.BOOLEAN)
    value, rows = writer.operand(test.left), writer.sql(inner)
    if isinstance(test, exp.NEQ if is_all else exp.EQ):
        return Value(Kind.BOOLEAN, f"{value} {'NOT IN' if is_all else 'IN'} ({rows})")
    if isinstance(test, exp.EQ | exp.NEQ) or not _is_filter(test):
        raise Untranslatable
    bound = "max(one)" if isinstance(test, exp.GT | exp.GTE) == is_all else "min(one)"
    if is_all:  # With a NULL among the values, the test is never true.
        bound = f"CASE WHEN count(one) = count(*) THEN {bound} END"
    # The value stays outside the subquery, where its names and aggregates mean what they did.
    sql = f"{value} {OPERATORS[type(test)]} (WITH found(one) AS ({rows}) SELECT {bound} FROM found)"
    return Value(Kind.BOOLEAN, f"({sql} OR NOT EXISTS ({rows}))" if is_all else sql)


def _is_filter(test: exp.Expr) -> bool:
    """Whether all that matters is if the test is true, so that false and NULL are alike."""
    while isinstance(test.parent, exp.And | exp.Or | exp.Paren):
        test = test.parent
    is_branch = isinstance(test.parent, exp.If) and test.arg_key == "this"
    return is_branch or isinstance(test.parent, exp.Where | exp.Having | exp.Join)


def one_of(writer: Writer, *values: exp.Expr) -> Value:
    """COALESCE and the like, whose value is one of these."""
    kinds = _kinds(writer, values)
    kind = common_kind(kinds)
    if kind == Kind.UNKNOWN and Kind.UNKNOWN not in kinds and writer.home != writer.target:
        raise Untranslatable("Each engine finds a common type in its own way.")
    if writer.home.name == SQLITE and kind == Kind.FLOAT and set(kinds) - {Kind.FLOAT, Kind.NULL}:
        return Value(Kind.DECIMAL)  # Each value keeps its own type there, as in a decimal column.
    return Value(kind)


def coalesce(writer: Writer, *values: exp.Expr) -> Value:
    return Value(one_of(writer, *values).kind, f"COALESCE({', '.join(map(writer.sql, values))})")


def is_null(writer: Writer, value: exp.Expr, default: exp.Expr | None = None) -> Value:
    writer.needs(TSQL if default else MYSQL)
    return coalesce(writer, value, default) if default else Value(Kind.BOOLEAN, f"({writer.operand(value)} IS NULL)")


def nullif(writer: Writer, value: exp.Expr, other: exp.Expr) -> Value:
    if _comparable(writer, [value, other]):
        raise Untranslatable
    kinds = [writer.kind(value), writer.kind(other)]
    return Value(kinds[0] if kinds[1] == Kind.INTEGER or kinds[0] == kinds[1] else Kind.UNKNOWN)


def case(writer: Writer, node: exp.Case) -> Value:
    branches, default = node.args["ifs"], node.args.get("default")
    if node.this and _comparable(writer, [node.this, *(branch.this for branch in branches)]):
        raise Untranslatable
    return one_of(writer, *(branch.args["true"] for branch in branches), *([default] if default else []))


def choice(writer: Writer, condition: exp.Expr, first: exp.Expr, second: exp.Expr) -> Value:
    """`if` and `iif`."""
    writer.kind(condition, Kind.BOOLEAN)
    sql = f"CASE WHEN {writer.sql(condition)} THEN {writer.sql(first)} ELSE {writer.sql(second)} END"
    return Value(one_of(writer, first, second).kind, sql)


def outermost(writer: Writer, *values: exp.Expr, name: str) -> Value:
    """`greatest` and `least`, which are `max` and `min` on SQLite."""
    kind = one_of(writer, *values).kind
    if len(values) < 2 or kind == Kind.UNKNOWN:
        raise Untranslatable
    parts = [writer.operand(value) for value in values]
    if writer.target.name == SQLITE:
        name = {"greatest": "max", "least": "min"}[name]
    if writer.home.greatest_skips_nulls == writer.target.greatest_skips_nulls:
        return Value(kind, f"{name}({', '.join(parts)})")
    if writer.home.greatest_skips_nulls:
        filled = [f"COALESCE({', '.join([*parts[n:], *parts[:n]])})" for n in range(len(parts))]
        return Value(kind, f"{name}({', '.join(filled)})")
    is_whole = " AND ".join(f"{part} IS NOT NULL" for part in parts)
    return Value(kind, f"CASE WHEN {is_whole} THEN {name}({', '.join(parts)}) END")

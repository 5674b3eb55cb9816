"""A query in some other dialect, as ours. sqlglot does most of it, but leaves SQLite without dates."""

import re
from collections.abc import Iterator

from sqlglot import exp
from sqlglot.errors import SqlglotError

from text2sql.sql.parse import parse_query
from text2sql.sql.render import render
from text2sql.sql.sqlite_dates import DAYS, MONTHS, PARTS, TRUNCATED, moved

# What shows that a query is in a dialect. Without a sign, our own parser comes first: it knows most names.
SIGNS = {
    "tsql": r"\btop\s*\(?\d|\b(getdate|dateadd|datepart|len|charindex)\s*\(|\bdatediff\s*\(\s*(day|month|year)\b",
    "mysql": r"`|\b(curdate|date_format|date_sub|timestampdiff|datediff|str_to_date|locate|separator)\b",
    "postgres": r"::|\b(to_char|to_date|date_part)\s*\(",
    "oracle": r"\b(sysdate|minus|nvl2?|rownum)\b",
    "sqlite": r"\b(julianday|iif|datetime|total)\s*\(|'now'",
}
UNITS: dict[type, str] = {
    exp.Year: "year",
    exp.Quarter: "quarter",
    exp.Month: "month",
    exp.Day: "day",
    exp.DayOfMonth: "day",
    exp.DayOfYear: "doy",
    exp.Hour: "hour",
    exp.Minute: "minute",
}
EXTRACTED = PARTS | {
    "dow": "CAST(strftime('%w', {0}) AS INTEGER)",
    "hour": "CAST(strftime('%H', {0}) AS INTEGER)",
    "minute": "CAST(strftime('%M', {0}) AS INTEGER)",
}
WRAPPERS = (exp.TsOrDsToDate, exp.TsOrDsToTimestamp, exp.TimeStrToTime)
NOW = {
    "now": exp.CurrentTimestamp,
    "getdate": exp.CurrentTimestamp,
    "curdate": exp.CurrentDate,
    "today": exp.CurrentDate,
}


def translations(sql: str, dialect: str) -> Iterator[str]:
    """The likeliest first."""
    signed = [name for name, sign in SIGNS.items() if re.search(sign, sql, re.IGNORECASE)]
    for source in dict.fromkeys([*signed, dialect, "duckdb", "mysql", "postgres"]):
        if tree := parse_query(sql, source):
            try:
                yield render(_translated(tree, source, dialect), dialect, pretty="\n" in sql.strip())
            except (SqlglotError, KeyError, ValueError):
                continue


def _translated(tree: exp.Expr, source: str, dialect: str) -> exp.Expr:
    for node in reversed(list(tree.dfs())):  # Inner nodes first.
        if isinstance(node, exp.Ordered):  # Each dialect's default place for NULLs is noise here.
            node.set("nulls_first", dialect == "sqlite" and not node.args.get("desc"))
        new = _for_any(node) or (_for_sqlite(node) if dialect == "sqlite" else _from_sqlite(node))
        if new is not None and node is not tree:
            node.replace(new)
    return tree


def _for_any(node: exp.Expr) -> exp.Expr | None:
    name = node.name.lower() if isinstance(node, exp.Anonymous) else ""
    if name in NOW and not node.expressions:
        return NOW[name]()
    if name == "isnull" and len(node.expressions) == 2:
        return exp.Coalesce(this=node.expressions[0], expressions=node.expressions[1:])
    return None


def _from_sqlite(node: exp.Expr) -> exp.Expr | None:
    if isinstance(node, exp.Literal) and node.name == "now" and isinstance(node.parent, exp.Func):
        return exp.cast(exp.CurrentTimestamp(), "TIMESTAMP")
    if isinstance(node, exp.Anonymous) and node.name.lower() == "julianday" and len(node.expressions) == 1:
        return exp.Anonymous(this="julian", expressions=[exp.cast(node.expressions[0], "TIMESTAMP")])
    return None


def _for_sqlite(node: exp.Expr) -> exp.Expr | None:
    if text := _date_text(node):
        return exp.Var(this=text)
    if isinstance(node, exp.Left):
        return exp.Anonymous(this="substr", expressions=[node.this, exp.Literal.number(1), node.expression])
    if isinstance(node, exp.Right):
        return exp.Anonymous(this="substr", expressions=[node.this, exp.Neg(this=exp.paren(node.expression))])
    if isinstance(node, exp.Subquery) and isinstance(node.parent, exp.SetOperation):
        return _as_operand(node.this)
    if isinstance(node, exp.Select) and isinstance(node.parent, exp.SetOperation):
        return _as_operand(node.copy()) if node.args.get("order") or node.args.get("limit") else None
    if isinstance(node, exp.Binary) and isinstance(node.expression, exp.All | exp.Any):
        return _unquantified(node, node.expression)
    if isinstance(node, exp.Count) and isinstance(node.this, exp.Distinct) and len(node.this.expressions) > 1:
        return exp.Var(this=f"COUNT(DISTINCT json_array({', '.join(map(_text, node.this.expressions))}))")
    return None


def _as_operand(select: exp.Query) -> exp.Query:
    is_plain = isinstance(select, exp.Select) and not (select.args.get("order") or select.args.get("limit"))
    return select if is_plain else exp.select("*").from_(select.subquery())


def _unquantified(test: exp.Binary, quantifier: exp.Expr) -> exp.Expr | None:
    inner, is_all = quantifier.this.unnest(), isinstance(quantifier, exp.All)
    if not isinstance(inner, exp.Query):
        return None
    if isinstance(test, exp.NEQ if is_all else exp.EQ):
        member: exp.Expr = test.this.isin(query=inner)
        return exp.Not(this=member) if is_all else member
    # The value stays outside the subquery, where its names and aggregates mean what they did.
    extreme = "max" if isinstance(test, exp.GT | exp.GTE) == is_all else "min"
    bound = exp.Var(this=f"(WITH found(one) AS ({_text(inner)}) SELECT {extreme}(one) FROM found)")
    compared = type(test)(this=test.this, expression=bound)
    if isinstance(test, exp.EQ | exp.NEQ):
        return None
    return exp.paren(exp.or_(compared, exp.not_(exp.Exists(this=inner.copy())))) if is_all else compared


def _date_text(node: exp.Expr) -> str | None:
    if type(node) in UNITS:
        return EXTRACTED[UNITS[type(node)]].format(_text(node.this))
    if isinstance(node, exp.Extract):
        return EXTRACTED[node.name.lower()].format(_text(node.expression))
    if isinstance(node, exp.DateTrunc | exp.TimestampTrunc):
        return TRUNCATED[_unit(node)].format(_text(node.this))
    if isinstance(node, exp.Cast) and node.is_type(*exp.DataType.TEMPORAL_TYPES):
        return f"{'date' if node.is_type('date') else 'datetime'}({_text(node.this)})"
    if isinstance(node, exp.Add | exp.Sub | exp.DateAdd | exp.DateSub):
        step = node.expression if isinstance(node.expression, exp.Interval) else node
        if isinstance(step, exp.Add | exp.Sub):
            return None
        count = step.this if isinstance(step, exp.Interval) else node.expression
        return _moved(node.this, count, -1 if isinstance(node, exp.Sub | exp.DateSub) else 1, _unit(step))
    if isinstance(node, exp.DateDiff) and _unit(node) == "day":
        return f"CAST(julianday(date({_text(node.this)})) - julianday(date({_text(node.expression)})) AS INTEGER)"
    if isinstance(node, exp.DateDiff):  # Engines disagree on what a month or a year between two dates is.
        raise ValueError(node.key)
    return None


def _moved(time: exp.Expr, count: exp.Expr, sign: int, unit: str) -> str:
    written = count.name if count.is_string else _text(count)
    if unit in MONTHS or not re.fullmatch(r"-?\d+", written):
        return moved(_text(time), f"{sign} * ({written})", unit)
    function = "date" if unit in DAYS and not isinstance(time, exp.CurrentTimestamp) else "datetime"
    return (
        f"{function}({_text(time)}, '{sign * int(written) * DAYS.get(unit, 1):+} {'day' if unit in DAYS else unit}s')"
    )


def _unit(node: exp.Expr) -> str:
    return node.text("unit").lower().removesuffix("s") or "day"


def _text(node: exp.Expr) -> str:
    while isinstance(node, WRAPPERS):
        node = node.this
    return render(node, "sqlite")

"""A query in some other dialect, as ours. sqlglot does most of it, but leaves SQLite without dates."""

import re
from collections.abc import Iterator

from sqlglot import Dialect, exp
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
MODIFIER = re.compile(r"'(?:(?P<count>[-+]?\d+) (?P<unit>day|month|year|hour|minute)s?|start of \w+|weekday \d)'")
WRAPPERS = (exp.TsOrDsToDate, exp.TsOrDsToTimestamp, exp.TimeStrToTime)
NOW = {
    "now": exp.CurrentTimestamp,
    "getdate": exp.CurrentTimestamp,
    "curdate": exp.CurrentDate,
    "today": exp.CurrentDate,
}


def translations(sql: str, dialect: str) -> Iterator[str]:
    """The likeliest first. What has no sure translation is left out."""
    signed = [name for name, sign in SIGNS.items() if re.search(sign, sql, re.IGNORECASE)]
    # Our own parser keeps our meaning of `/`, `||` and quotes. It misreads these two dialects without a word.
    first = [name for name in signed if name in ("tsql", "sqlite")]
    for source in dict.fromkeys([*first, dialect, *signed, "duckdb", "mysql", "postgres"]):
        is_misread = source == "mysql" != dialect and re.search(r'\|\||"', sql)
        if not is_misread and (tree := parse_query(sql, source)):
            try:
                mended = render(_translated(tree, sql, source, dialect), dialect, pretty="\n" in sql.strip())
            except ValueError:
                return
            except (SqlglotError, KeyError):
                continue
            yield mended


def _translated(tree: exp.Expr, sql: str, source: str, dialect: str) -> exp.Expr:
    for node in reversed(list(tree.dfs())):  # Inner nodes first.
        if isinstance(node, exp.Ordered) and "nulls" not in sql.lower():  # The other dialect's default is noise.
            is_first = ("nulls_are_large" if node.args.get("desc") else "nulls_are_small") == Dialect.get_or_raise(
                dialect
            ).NULL_ORDERING
            node.set("nulls_first", is_first)
        if (new := _for_any(node, "postgres" if "::" in sql and source == "sqlite" else source, dialect)) is not None:
            node = node.replace(new)
        if (
            new := _for_sqlite(node) if dialect == "sqlite" else _from_sqlite(node, sql)
        ) is not None and node is not tree:
            node.replace(new)
    return tree


def _for_any(node: exp.Expr, source: str, dialect: str) -> exp.Expr | None:
    name = node.name.lower() if isinstance(node, exp.Anonymous) else ""
    if name in NOW and not node.expressions:
        return NOW[name]()
    if name == "isnull" and len(node.expressions) == 2:
        return exp.Coalesce(this=node.expressions[0], expressions=node.expressions[1:])
    if name and (home := next((one for one in ("mysql", "postgres") if re.search(SIGNS[one], f"{name}(")), None)):
        return exp.func(name, *node.expressions, dialect=home)
    if isinstance(node, exp.ToChar) and (pattern := node.args.get("format")):
        return exp.func("to_char", node.this, pattern, dialect="postgres")
    if (
        source == "tsql"
        and isinstance(node, exp.Add)
        and any(one.is_string or isinstance(one, exp.DPipe) for one in (node.left, node.right))
    ):
        return exp.DPipe(this=node.left, expression=node.right)
    if isinstance(node, exp.Cast) and source != dialect == "sqlite" and node.to.is_type("decimal"):
        return exp.cast(node.this, "DOUBLE")
    if isinstance(node, exp.DateDiff) and dialect == "postgres" and _unit(node) == "day":  # sqlglot rounds the hours.
        return exp.paren(exp.cast(node.this, "DATE") - exp.cast(node.expression, "DATE"))
    return None


def _from_sqlite(node: exp.Expr, sql: str) -> exp.Expr | None:
    name = node.name.lower() if isinstance(node, exp.Anonymous) else ""
    if isinstance(node, exp.Literal) and node.name == "now" and isinstance(node.parent, exp.Func):
        return exp.cast(exp.CurrentTimestamp(), "TIMESTAMP")
    if name == "julianday" and len(node.expressions) == 1:
        return exp.Anonymous(this="julian", expressions=[exp.cast(node.expressions[0], "TIMESTAMP")])
    if "interval" not in sql.lower() and (modifiers := MODIFIER.findall(sql)):
        step = (
            MODIFIER.fullmatch(node.expressions[-1].sql())
            if name in ("date", "datetime") and len(node.expressions) == 2
            else None
        )
        if step and step["count"]:
            interval = exp.Interval(
                this=exp.Literal.string(step["count"].lstrip("+")), unit=exp.var(step["unit"].upper())
            )
            return exp.cast(
                exp.cast(node.expressions[0], "TIMESTAMP") + interval, "DATE" if name == "date" else "TIMESTAMP"
            )
        if node.parent is None and len(modifiers) != len(list(node.find_all(exp.Interval))):
            raise ValueError("A modifier of a date was lost.")
    return None


def _for_sqlite(node: exp.Expr) -> exp.Expr | None:
    if isinstance(node, exp.TimeToStr) and re.search(r"[^\W\dT]|%", re.sub("%[YmdHMSjwWfs]", "", node.text("format"))):
        raise ValueError("SQLite has no such format.")
    if text := _date_text(node):
        written = exp.Var(this=text)
        written.meta["is_day"] = isinstance(node, exp.Cast) and node.is_type("date")
        return written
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
    if (
        isinstance(node, exp.Sub)
        and (_is_day(node.left) or _is_day(node.right))
        and not isinstance(node.right, exp.Interval)
    ):
        if node.right.is_int:
            return _moved(node.left, node.right, -1, "day")
        return f"CAST(julianday({_text(node.left)}) - julianday({_text(node.right)}) AS INTEGER)"
    if isinstance(node, exp.Extract):
        if isinstance(node.expression.unnest(), exp.Sub):
            raise ValueError("SQLite has no intervals.")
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


def _is_day(node: exp.Expr) -> bool:
    return isinstance(node, exp.CurrentDate) or bool(node.meta.get("is_day"))


def _moved(time: exp.Expr, count: exp.Expr, sign: int, unit: str) -> str:
    written, start = count.name if count.is_string else _text(count), _text(time)
    if unit in DAYS and re.fullmatch(r"-?\d+", written):
        day = f"date({start}, '{sign * int(written) * DAYS[unit]:+} days')"
    else:
        day = moved(start, f"{sign} * ({written})", unit)
    keeps_clock = (unit in DAYS or unit in MONTHS) and not _is_day(time)
    return f"({day} || substr({start}, 11))" if keeps_clock else day


def _unit(node: exp.Expr) -> str:
    return node.text("unit").lower().removesuffix("s") or "day"


def _text(node: exp.Expr) -> str:
    while isinstance(node, WRAPPERS):
        node = node.this
    return render(node, "sqlite")

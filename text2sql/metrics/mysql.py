"""What compiled metrics need on MySQL and MariaDB."""

from sqlglot import exp, parse_one

from text2sql.metrics.rendering import Expressions
from text2sql.metrics.terms import MetricError

TRUNCATED = {
    "second": "CAST({0} AS DATETIME)",
    "minute": "CAST(DATE_FORMAT({0}, '%Y-%m-%d %H:%i:00') AS DATETIME)",
    "hour": "CAST(DATE_FORMAT({0}, '%Y-%m-%d %H:00:00') AS DATETIME)",
    "day": "DATE({0})",
    "week": "DATE_SUB(DATE({0}), INTERVAL WEEKDAY({0}) DAY)",
    "month": "DATE(DATE_FORMAT({0}, '%Y-%m-01'))",
    "quarter": "DATE_ADD(MAKEDATE(YEAR({0}), 1), INTERVAL (QUARTER({0}) - 1) QUARTER)",
    "year": "MAKEDATE(YEAR({0}), 1)",
}
PARTS = {part: f"{part.upper()}({{0}})" for part in ("year", "quarter", "month", "day")}
PARTS |= {"dow": "(WEEKDAY({0}) + 1)", "doy": "DAYOFYEAR({0})"}
MYSQL = Expressions("MySQL", TRUNCATED, PARTS, TRUNCATED["second"], "DATE_ADD({}, INTERVAL ({}) {})".format)


def without_full_joins(sql: str) -> str:
    """MetricFlow lines up metrics with a FULL JOIN, which MySQL lacks. It then groups, so stacking them does too."""
    if "FULL OUTER JOIN" not in sql:
        return sql
    tree = parse_one(sql, "mysql")
    for select in reversed(list(tree.find_all(exp.Select))):
        joins = select.args.get("joins") or []
        if not any(join.side == "FULL" for join in joins):
            continue
        if not select.args.get("group") or not all(join.side == "FULL" for join in joins):
            raise MetricError("This metric needs a FULL JOIN, which MySQL does not have.")
        sources = [select.args["from_"].this, *(join.this for join in joins)]
        columns = [one for part in (*select.expressions, select.args["group"]) for one in part.find_all(exp.Column)]
        names = {(one.table, one.name): f"c{place}" for place, one in enumerate(columns)}
        stacked = exp.union(*(_padded(source, names) for source in sources), distinct=False)
        for column in columns:
            column.replace(exp.column(names[column.table, column.name]))
        select.set("joins", None)
        select.from_(stacked.subquery("stacked"), copy=False)
    return tree.sql("mysql", pretty=True)


def _padded(source: exp.Expr, names: dict[tuple[str, str], str]) -> exp.Select:
    """With NULL for the other sources' columns."""
    own = (exp.column(name) if table == source.alias_or_name else exp.null() for table, name in names)
    return exp.select(*map(exp.alias_, own, names.values())).from_(source)


def spine(name: str, seen: str, grain: str) -> str:
    first, last = (TRUNCATED[grain].format(end) for end in ("min(d)", "max(d)"))
    return (
        f"{name}(date_day, stop) AS (\n  SELECT {first}, DATE_ADD({last}, INTERVAL 1 {grain}) FROM {seen}\n"
        f"  UNION ALL SELECT date_day + INTERVAL 1 DAY, stop FROM {name} WHERE date_day + INTERVAL 1 DAY < stop\n)"
    )

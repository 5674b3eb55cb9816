"""MetricFlow has no renderer for MySQL and MariaDB, so this is one."""

from typing import Any

from metricflow.sql.render.duckdb_renderer import DuckDbSqlExpressionRenderer, DuckDbSqlPlanRenderer
from metricflow.sql.render.expr_renderer import SqlExpressionRenderResult
from sqlglot import exp, parse_one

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
PARTS = {"dow": "(WEEKDAY({0}) + 1)", "doy": "DAYOFYEAR({0})"}


class _Expressions(DuckDbSqlExpressionRenderer):
    def _with(self, node: Any, template: str) -> SqlExpressionRenderResult:
        argument = self.render_sql_expr(node.arg)
        return SqlExpressionRenderResult(template.replace("{0}", argument.sql), argument.bind_parameter_set)

    def visit_date_trunc_expr(self, node: Any) -> SqlExpressionRenderResult:
        if (grain := node.time_granularity.value) not in TRUNCATED:
            raise MetricError(f"MySQL cannot group by the {grain}.")
        return self._with(node, TRUNCATED[grain])

    def visit_extract_expr(self, node: Any) -> SqlExpressionRenderResult:
        return self._with(node, PARTS.get(node.date_part.value, f"{node.date_part.value.upper()}({{0}})"))

    def visit_cast_to_timestamp_expr(self, node: Any) -> SqlExpressionRenderResult:
        return self._with(node, TRUNCATED["second"])

    def visit_subtract_time_interval_expr(self, node: Any) -> SqlExpressionRenderResult:
        return self._with(node, f"DATE_SUB({{0}}, INTERVAL {node.count} {node.granularity.value})")

    def visit_add_time_expr(self, node: Any) -> SqlExpressionRenderResult:
        count = self.render_sql_expr(node.count_expr).sql
        return self._with(node, f"DATE_ADD({{0}}, INTERVAL ({count}) {node.granularity.value})")

    def visit_generate_uuid_expr(self, node: Any) -> SqlExpressionRenderResult:
        raise MetricError("A conversion metric cannot be computed on MySQL.")

    def visit_percentile_expr(self, node: Any) -> SqlExpressionRenderResult:
        raise MetricError("MySQL has no aggregate for a median or a percentile.")


class MySQLPlans(DuckDbSqlPlanRenderer):
    EXPR_RENDERER = _Expressions()


def without_full_joins(sql: str) -> str:
    """MetricFlow lines up metrics with a FULL JOIN, which MySQL lacks. A list of the groups does too."""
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
        keys = list(dict.fromkeys(column.name for column in joins[0].args["on"].find_all(exp.Column)))
        groups = exp.union(*(exp.select(*keys).from_(source.copy()) for source in sources))
        select.set("joins", None)
        select.from_(groups.subquery("every_group"), copy=False)
        for source in sources:
            same = (
                exp.NullSafeEQ(this=exp.column(k, source.alias_or_name), expression=exp.column(k, "every_group"))
                for k in keys
            )
            select.append("joins", exp.Join(this=source, side="LEFT", on=exp.and_(*same)))
    return tree.sql("mysql", pretty=True)


def spine(name: str, seen: str, grain: str) -> str:
    first, last = (TRUNCATED[grain].format(end) for end in ("min(d)", "max(d)"))
    return (
        f"{name}(date_day, stop) AS (\n  SELECT {first}, DATE_ADD({last}, INTERVAL 1 {grain}) FROM {seen}\n"
        f"  UNION ALL SELECT date_day + INTERVAL 1 DAY, stop FROM {name} WHERE date_day + INTERVAL 1 DAY < stop\n)"
    )

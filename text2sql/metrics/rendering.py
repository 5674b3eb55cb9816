"""MetricFlow has no renderer for SQLite or MySQL. This makes one from the way that an engine writes dates."""

from collections.abc import Callable, Mapping
from typing import Any

from metricflow.sql.render.duckdb_renderer import DuckDbSqlExpressionRenderer, DuckDbSqlPlanRenderer
from metricflow.sql.render.expr_renderer import SqlExpressionRenderResult

from text2sql.metrics.terms import MetricError


class Expressions(DuckDbSqlExpressionRenderer):
    """`truncated`, `parts` and `timestamp` are templates of one time. `moved` takes a time, a count and a unit."""

    def __init__(
        self,
        engine: str,
        truncated: Mapping[str, str],
        parts: Mapping[str, str],
        timestamp: str,
        moved: Callable[[str, str, str], str],
    ) -> None:
        super().__init__()
        self._engine, self._truncated, self._parts = engine, truncated, parts
        self._timestamp, self._moved = timestamp, moved

    def plans(self) -> Any:
        return type("Plans", (DuckDbSqlPlanRenderer,), {"EXPR_RENDERER": self})()

    def _with(self, node: Any, write: Callable[[str], str]) -> SqlExpressionRenderResult:
        argument = self.render_sql_expr(node.arg)
        return SqlExpressionRenderResult(write(argument.sql), argument.bind_parameter_set)

    def visit_date_trunc_expr(self, node: Any) -> SqlExpressionRenderResult:
        if (grain := node.time_granularity.value) not in self._truncated:
            raise MetricError(f"{self._engine} cannot group by the {grain}.")
        return self._with(node, self._truncated[grain].format)

    def visit_extract_expr(self, node: Any) -> SqlExpressionRenderResult:
        return self._with(node, self._parts[node.date_part.value].format)

    def visit_cast_to_timestamp_expr(self, node: Any) -> SqlExpressionRenderResult:
        return self._with(node, self._timestamp.format)

    def visit_subtract_time_interval_expr(self, node: Any) -> SqlExpressionRenderResult:
        return self._with(node, lambda time: self._moved(time, str(-node.count), node.granularity.value))

    def visit_add_time_expr(self, node: Any) -> SqlExpressionRenderResult:
        count = self.render_sql_expr(node.count_expr).sql
        return self._with(node, lambda time: self._moved(time, count, node.granularity.value))

    def visit_generate_uuid_expr(self, node: Any) -> SqlExpressionRenderResult:
        # The engine may call a function again for each row of a join, and would then tell no two events apart.
        raise MetricError(f"A conversion metric cannot be computed on {self._engine}.")

    def visit_percentile_expr(self, node: Any) -> SqlExpressionRenderResult:
        raise MetricError(f"{self._engine} has no function for a median or a percentile.")

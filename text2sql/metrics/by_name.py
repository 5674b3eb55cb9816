"""Metrics for a caller that names them, in place of asking a question."""

import datetime as dt
from collections.abc import Sequence
from typing import Any

from sqlglot import exp

from text2sql.dates.calendar import Calendar
from text2sql.dates.reader import read_dates
from text2sql.metrics.layer import MetricLayer
from text2sql.metrics.terms import MetricError, MetricQuery
from text2sql.sql.clauses import filters
from text2sql.sql.parse import parse_query


def listed(layer: MetricLayer) -> list[dict[str, Any]]:
    return [
        {"name": name, "description": metric.description, "dimensions": sorted(layer.dimensions([name]))}
        for name, metric in layer.metrics.items()
    ]


def compiled(
    layer: MetricLayer,
    metrics: Sequence[str],
    group_by: Sequence[str],
    where: str,
    dates: str,
    today: dt.date,
    calendar: Calendar,
) -> str:
    """Raises MetricError."""
    found = read_dates(dates, today, calendar)
    if dates.strip() and (len(found.ranges) != 1 or found.unread):
        raise MetricError(f"'{dates}' is not one range of dates. Write it as 'from 2025-01-01 to 2025-03-31'.")
    tree = parse_query(f"SELECT 1 WHERE {where}" if where.strip() else "SELECT 1", layer.db.dialect)
    if not isinstance(tree, exp.Select) or {key for key, part in tree.args.items() if part} - {"expressions", "where"}:
        raise MetricError(f"'{where}' is not an SQL condition, such as region = 'North'.")
    query = MetricQuery(tuple(metrics), tuple(group_by), tuple(filters(tree)), next(iter(found.ranges), None))
    return layer.compile(query, today)

"""A model's way to choose a metric query: it writes SQL on one table that has a column for each metric and
dimension. Each SELECT on that table is then given the compiled definitions to read from."""

from __future__ import annotations

import datetime as dt
from typing import TYPE_CHECKING

from sqlglot import exp

from text2sql.dates.calendar import DateRange
from text2sql.metrics.ranges import check_dates, places_dates, take_range
from text2sql.metrics.terms import GRAINS, PLACEHOLDER, Compiled, Match, MetricError, MetricQuery
from text2sql.sql.clauses import filters, own, set_filters
from text2sql.sql.division import exact_division
from text2sql.sql.parse import parse_query

if TYPE_CHECKING:
    from text2sql.metrics.layer import MetricLayer


def table_name(layer: MetricLayer) -> str:
    return "all_metrics" if layer.db.catalog.table("metrics") else "metrics"


def expand(sql: str, layer: MetricLayer, match: Match, today: dt.date, is_undated: bool = False) -> Compiled | None:
    """Real SQL, or None if `sql` does not read the table. Raises MetricError.

    `is_undated` says that the model was not shown the question's dates, so its own filters on them are made up.
    The question's range is given to every SELECT only if the query does not say itself where it applies.
    """
    dialect = layer.db.dialect
    tree = parse_query(exact_division(sql, dialect) if parse_query(sql, dialect) else "", dialect)
    tables = [one for one in tree.find_all(exp.Table) if one.name.lower() == table_name(layer)] if tree else []
    if not tree or not tables or any(cte.alias.lower() == table_name(layer) for cte in tree.find_all(exp.CTE)):
        return None
    for table in tables:
        _use_definitions(table.parent_select, layer)
    if match.named and not any(column.name in match.named for column in tree.find_all(exp.Column)):
        raise MetricError(f"The question names the metric {match.named[0]}, so select SUM({match.named[0]}).")
    if any(map(_divides_by_itself, tree.find_all(exp.Div))):
        raise MetricError(
            "The query divides a metric by itself. For a share, use CASE WHEN in the first SUM, and no WHERE."
        )
    dates = _dates_for_all(tree, layer, match, is_undated)
    queries = []
    for number, table in enumerate(tables):
        select = table.parent_select
        if select is None or select.args.get("joins"):
            raise MetricError(f"{table.name} cannot be joined.")
        if is_undated and dates:
            set_filters(
                select, (one for one in filters(select) if not any(c.name in GRAINS for c in one.find_all(exp.Column)))
            )
        queries.append(_take_query(select, layer, match, dates))
        table.replace(exp.alias_(exp.to_table(f"compiled_{number}_"), table.alias_or_name, table=True))
    compiled = [layer.compile(query, today) for query in queries]
    around = tree.sql(dialect)
    return Compiled(PLACEHOLDER.sub(lambda found: f"(\n{compiled[int(found[1])]}\n)", around), tuple(queries), around)


def _divides_by_itself(division: exp.Div) -> bool:
    """Also where the filter of the share is that of the whole."""
    if (division.left.this if isinstance(division.left, exp.Cast) else division.left) == division.right:
        return True
    shared = filters(division.parent_select) if division.parent_select else []
    return not division.right.find(exp.If) and any(one.this in shared for one in division.left.find_all(exp.If))


def _dates_for_all(tree: exp.Expr, layer: MetricLayer, match: Match, is_undated: bool) -> DateRange | None:
    asked = match.dates or match.partial_dates
    if asked is None or (is_undated and match.dates):
        return match.dates
    named = {column.name for column in tree.find_all(exp.Column)} & layer.metrics.keys()
    times = [one.name for name in named for one in layer.dimensions([name]).values() if one.kind == "time"]
    if places_dates(tree, asked, [*GRAINS, *times]):
        return None
    is_one_number = len(list(tree.find_all(exp.Select))) == 1 and not tree.find(exp.Div)
    if match.partial_dates and not is_one_number:
        raise MetricError(f'Put {asked.condition("day")} on each part of the query that is about "{asked.text}".')
    return asked


def _use_definitions(select: exp.Select | None, layer: MetricLayer) -> None:
    """A formula of the model's own under a metric's name is that metric, and so is a count of the metric."""
    if select is None:
        return
    for count in own(select, exp.Count):
        counted = [column.name for column in count.find_all(exp.Column)]
        if len(counted) == 1 and counted[0] in layer.metrics and not count.find(exp.Case):
            count.replace(exp.Sum(this=exp.column(counted[0])))
    for item in select.expressions:
        formula = item.unalias().copy()
        is_other = all(column.name != item.alias for column in formula.find_all(exp.Column))
        if item.alias in layer.metrics and is_other and formula.find(exp.AggFunc) and not formula.find(exp.Case):
            for same in [node for node in own(select, type(formula)) if node == formula]:
                same.replace(exp.Sum(this=exp.column(item.alias)))


def _take_query(select: exp.Select, layer: MetricLayer, match: Match, dates: DateRange | None) -> MetricQuery:
    """Takes out of `select` what the metric query does: its filters, and its grouping where that is all there is."""
    if any(item.is_star for item in select.expressions):
        raise MetricError("SELECT * names no metric.")
    check_dates(select)
    taken: list[exp.Expr] = []
    kept: list[exp.Expr] = []
    for part in (one.unnest() for one in filters(select)):
        has_metric = any(one.name in layer.metrics for one in part.find_all(exp.Column))
        (kept if has_metric or part.find(exp.Select) else taken).append(part.copy())
    set_filters(select, kept)

    aliases = {item.alias: item.this for item in select.expressions if isinstance(item, exp.Alias)}
    columns = [one for one in select.find_all(exp.Column) if one.parent_select is select]
    columns = [
        one for one in columns if one.name not in aliases or _is_selected(one, select) or one.name in layer.metrics
    ]
    metrics = list(dict.fromkeys(one.name for one in columns if one.name in layer.metrics))
    groups = list(dict.fromkeys(one.name for one in columns if one.name not in layer.metrics))
    if not metrics:
        raise MetricError("The query names no metric.")

    keys = (
        [_key(one, select, aliases) for one in select.args["group"].expressions] if select.args.get("group") else None
    )
    unstated = [name for name in match.groups if name not in groups]
    aggregates = [one for one in select.find_all(exp.AggFunc) if one.parent_select is select and not _is_windowed(one)]
    over_groups = [one for one in aggregates if not _only_names_a_metric(one, layer, bool(unstated))]
    if not over_groups and (
        keys is None or {key.name if isinstance(key, exp.Column) else "" for key in keys} == set(groups)
    ):
        if select.parent is None:  # The model may forget the question's "by region", or forget to show it.
            shown = {one.name for item in select.expressions for one in item.find_all(exp.Column)}
            forgotten = [name for name in match.split_by if name not in shown and (name in groups or not groups)]
            select.set("expressions", [*map(exp.column, forgotten), *select.expressions])
            groups = groups or forgotten
        for aggregate in aggregates:
            aggregate.replace(aggregate.this)
        having = select.args.get("having")
        select.set("having", None)
        select.set("group", None)
        if having:
            select.where(having.this, copy=False)
    elif all(isinstance(one, exp.Sum) for one in aggregates):
        if not all(layer.metrics[name].is_additive for name in metrics):
            raise MetricError(f"{' and '.join(metrics)} cannot be added up over groups.")
        for column in columns:
            if column.name in layer.metrics and not column.find_ancestor(exp.AggFunc) and _is_selected(column, select):
                column.replace(exp.Sum(this=column.copy()))
    elif unstated and not any(
        isinstance(one, exp.Sum) and not layer.metrics[metrics[0]].is_additive for one in aggregates
    ):
        groups += unstated  # As in "average monthly revenue".
    else:
        raise MetricError("The query aggregates a metric again, and does not say over which groups.")
    if dates is None:
        taken, dates = take_range(taken)
    entities = tuple(match.keys[name] for name in groups if name in match.keys)
    return MetricQuery(tuple(metrics), tuple(groups), tuple(taken), dates, keys=entities)


def _is_selected(column: exp.Expr, select: exp.Select) -> bool:
    return any(node is column for item in select.expressions for node in item.walk())


def _key(key: exp.Expr, select: exp.Select, aliases: dict[str, exp.Expr]) -> exp.Expr:
    if key.is_int and 0 < key.to_py() <= len(select.expressions):
        return select.expressions[int(key.name) - 1].unalias()  # type: ignore[no-any-return]
    return aliases.get(key.name, key) if isinstance(key, exp.Column) else key


def _is_windowed(aggregate: exp.Expr) -> bool:
    return isinstance(aggregate.parent, exp.Window) and aggregate.arg_key == "this"


def _only_names_a_metric(aggregate: exp.Expr, layer: MetricLayer, has_unstated_groups: bool) -> bool:
    """SUM(metric) is the metric. So is AVG(metric), if the metric is an average and no finer groups are meant."""
    metric = layer.metrics.get(aggregate.this.name) if isinstance(aggregate.this, exp.Column) else None
    if metric is None or isinstance(aggregate.parent, exp.Filter):
        return False
    return isinstance(aggregate, exp.Sum) or (
        isinstance(aggregate, exp.Avg) and not (metric.is_total or has_unstated_groups)
    )

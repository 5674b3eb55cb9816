"""A compiled metric query in plain words. They come from what was compiled, since MetricFlow's SQL is long."""

from collections.abc import Iterator, Mapping

from sqlglot import exp

from text2sql.language.words import spoken
from text2sql.metrics.terms import PLACEHOLDER, Compiled, Metric, MetricQuery
from text2sql.sql.catalog import Catalog
from text2sql.sql.explanation import explain, explain_filters
from text2sql.sql.explanation.names import listed
from text2sql.sql.parse import parse_query


def explain_compiled(compiled: Compiled, metrics: Mapping[str, Metric], catalog: Catalog) -> str:
    dialect, no_tables = catalog.dialect, Catalog([], catalog.dialect)
    queries = [_as_select(query).sql(dialect) for query in compiled.queries]
    outline = queries[0]
    if _does_more(compiled.around, dialect):
        outline = PLACEHOLDER.sub(lambda found: f"({queries[int(found[1])]})", compiled.around)
    lines = [explain(outline, no_tables, names_tables=False).text]
    described = [metrics[name] for name in compiled.metrics if metrics[name].description]
    lines += [f"{spoken(one.name).capitalize()}: {one.description.rstrip('.')}." for one in described]
    if own := explain_filters(compiled.sql, catalog, skip=set(_literals(outline, dialect))):
        lines.append(f"By the team's definition, it keeps only rows where {listed(own)}.")
    return "\n".join(lines)


def _as_select(query: MetricQuery) -> exp.Select:
    select = exp.select(*map(exp.column, (*query.group_by, *query.metrics))).from_("metrics")
    select = select.where(*query.filters, *([query.dates.condition("day")] if query.dates else []))
    if query.group_by:
        select = select.group_by(*map(exp.column, query.group_by))
    if query.descending is not None:
        select = select.order_by(exp.Ordered(this=exp.column(query.metrics[0]), desc=query.descending))
    return select.limit(query.limit) if query.limit else select


def _does_more(around: str, dialect: str) -> bool:
    """Whether the model's query does anything but show the columns of one compiled query."""
    select = parse_query(around, dialect) if around else None
    if not isinstance(select, exp.Select):
        return bool(around)
    clauses = {key for key, part in select.args.items() if part}
    is_plain = all(isinstance(item.unalias(), exp.Column) for item in select.expressions)
    return not is_plain or clauses != {"expressions", "from_"} or bool(select.find(exp.Subquery))


def _literals(sql: str, dialect: str) -> Iterator[str]:
    tree = parse_query(sql, dialect)
    return (literal.name for literal in (tree.find_all(exp.Literal) if tree else ()))

"""A column belongs to a table that the query does not read. That table is joined along the keys.

Before: SELECT name FROM orders WHERE total = 5.5
After:  SELECT customers.name FROM orders JOIN customers ON orders.customer_id = customers.id WHERE total = 5.5
"""

from collections.abc import Callable
from functools import partial

from sqlglot import exp

from text2sql.sql.bind import Reference, Source
from text2sql.sql.catalog import Column, Table
from text2sql.sql.clauses import aggregates, filters, other_side
from text2sql.sql.joining import along, condition, join_path, new_source, source_of, table_left_out
from text2sql.sql.keys import Path
from text2sql.sql.literals import spellings
from text2sql.sql.query import Faults, Query, Reading
from text2sql.sql.spelling import label_of, same_column, similar, squashed


def missing_join(query: Query) -> Faults:
    for lost in query.lost:
        if query.binding.unknown_tables or not lost.sources:
            continue
        paths, name_in = _ways(query, lost)
        if paths and (reading := _own_date(query, lost, paths[0][-1].end.column(name_in(paths[0][-1].end)))):
            yield [reading]
            continue
        yield [
            Reading(
                f"{lost.node.name} is in {path[-1].end.full_name}, which was joined on {along(path)}.",
                partial(_join, query, lost, path, name_in(path[-1].end)),
                is_guess=_may_change_the_meaning(query, lost, path),
            )
            for path in paths
        ]


def _own_date(query: Query, lost: Reference, found: Column | None) -> Reading | None:
    """In `FROM refunds WHERE order_date > ...`, the day of the refund is as likely meant as that of its order."""
    if not (found and found.is_date and len(lost.sources) == 1 and (table := lost.sources[0].table)):
        return None
    dates = [column for column in table.columns if column.is_date]
    is_used = any(one.column in dates for one in query.references(lost.select))
    if len(dates) != 1 or is_used or not lost.node.find_ancestor(exp.Where):
        return None
    message = f"{table.name} has no {lost.node.name}. Its own date is {dates[0].name}."
    same = [one.node for one in query.lost if one.select is lost.select and one.node == lost.node]
    return Reading(message, lambda: [one.replace(lost.sources[0].column(dates[0].name)) for one in same], is_guess=True)


def _ways(query: Query, lost: Reference) -> tuple[list[Path], Callable[[Table], str]]:
    name, qualifier = lost.node.name, lost.node.table.lower()
    tables = [source.table for source in lost.sources if source.table]
    is_alias = any(source.alias.lower() == qualifier for source in lost.sources)
    named = None if is_alias else query.catalog.table(qualifier) or table_left_out(query, lost)

    if not named and not is_alias and any(table.column(name) for table in tables):
        return [], str  # It may be a second copy of one of the query's own tables.

    def exactly(table: Table) -> str:
        return name if table.column(name) else ""

    def nearly(table: Table) -> str:
        is_label = squashed(name) == squashed(table.name)
        return next(iter(same_column(name, table)), (is_label and label_of(table)) or "")

    if paths := query.keys.paths(tables, lambda table: bool(exactly(table)) and named in (None, table)):
        return _likeliest(query, lost, [_to_label(query, path, name) for path in paths], exactly), exactly
    if similar(name, (column for source in lost.sources for column in source.names or ())):
        return [], exactly
    return _likeliest(query, lost, query.keys.paths(tables, lambda table: bool(nearly(table))), nearly), nearly


def _to_label(query: Query, path: Path, name: str) -> Path:
    """Where `country` is a key to a table with a `country` of its own, that one is what people mean."""
    link = query.keys.parent_link(path[-1].end, name)
    is_new = link and all(step.start is not link.end for step in path)
    return (
        (*path, link) if link and is_new and link.end.column(name) and not query.keys.domain(link.end, name) else path
    )


def _likeliest(query: Query, lost: Reference, paths: list[Path], name_in: Callable[[Table], str]) -> list[Path]:
    text = query.text(other_side(lost.node))
    wanted = [other.node.name for other in query.lost if other.select is lost.select]

    def evidence(path: Path) -> tuple[bool, int, bool, bool]:
        end = path[-1].end
        column = end.column(name_in(end))
        said = next((source.table for source in lost.sources if source.alias.lower() == lost.node.table.lower()), None)
        return (
            bool(text and column and spellings(query, end, column, text)),
            sum(any(link.end.column(name) for link in path) for name in wanted),
            not any(link.multiplies for link in path),
            path[0].start is said,
        )

    scores = [evidence(path) for path in paths]
    return [path for path, score in zip(paths, scores, strict=True) if score == max(scores)]


def _may_change_the_meaning(query: Query, lost: Reference, path: Path) -> bool:
    """A join may repeat rows that the query lists or counts. To show the new column is to ask for that."""
    if not any(link.multiplies for link in path):
        return False
    if test := _test_for_subquery(query, lost, path):
        return _is_negative(test)  # It may mean "has no such row", or "has some other row".
    if totals := aggregates(lost.select):
        return not all(any(not one.known for one in query.references(total)) for total in totals)
    return not any(not one.known for item in lost.select.expressions for one in query.references(item))


def _join(query: Query, lost: Reference, path: Path, name: str) -> None:
    start = source_of(path[0].start, lost.sources)
    if test := _test_for_subquery(query, lost, path):
        _filter_by_subquery(test, lost, start, path, name)
        return
    qualifier = lost.node.table
    is_free = all(source.alias.lower() != qualifier.lower() for source in query.binding.sources)
    join = lost.node.find_ancestor(exp.Join, exp.Select)
    before = join if isinstance(join, exp.Join) else None
    # A row without a parent may still meet the other side of an OR.
    is_outer = isinstance(lost.node.find_ancestor(exp.Or, exp.Select), exp.Or) and not any(
        link.multiplies for link in path
    )
    end = join_path(query, lost.select, start, path, qualifier if is_free else "", before, is_outer)
    lost.node.replace(end.column(name))


def _test_for_subquery(query: Query, lost: Reference, path: Path) -> exp.Expr | None:
    """A join to many rows would inflate a total, and would turn "has no such row" into "has some other row"."""
    test = next((one for one in filters(lost.select) if any(node is lost.node for node in one.walk())), None)
    while test is not None and isinstance(test.unnest(), exp.Or):  # Only its own side of an OR becomes a subquery.
        test = next(side for side in test.unnest().flatten() if any(node is lost.node for node in side.walk()))
    others = [
        one
        for one in query.lost
        if one.select is lost.select and one is not lost and not _is_negative(one.node.find_ancestor(exp.Not, exp.NEQ))
    ]
    if test is None or len(path[0].pairs) > 1 or not any(link.multiplies for link in path):
        return None
    if len(query.references(test)) != 1 + sum(query.text(node) is not None for node in test.find_all(exp.Column)):
        return None
    if any(link.end.column(one.node.name) for one in others for link in path):
        return None
    is_counted = any(isinstance(one, exp.Sum | exp.Avg | exp.Count) for one in aggregates(lost.select))
    if not (is_counted or _is_negative(test) or test.find_ancestor(exp.Or)):
        return None
    return test


def _filter_by_subquery(test: exp.Expr, lost: Reference, start: Source, path: Path, name: str) -> None:
    is_negative = _is_negative(test)
    sources = [new_source(link.end) for link in path]
    own, other = path[0].pairs[0]
    inner = exp.select(sources[0].column(other)).from_(sources[0].node, copy=False)
    for link, left, right in zip(path[1:], sources, sources[1:], strict=False):
        inner.append("joins", exp.Join(this=right.node, on=condition(link, left, right)))
    lost.node.replace(sources[-1].column(name))
    positive = test.this if is_negative else test
    if isinstance(test, exp.NEQ):
        positive = test.this.eq(test.expression)
    inner = inner.where(positive.copy())
    if is_negative:
        inner = inner.where(exp.Not(this=sources[0].column(other).is_(exp.null())))
    member = start.column(own).isin(query=inner)
    test.replace(exp.Not(this=member) if is_negative else member)


def _is_negative(test: exp.Expr | None) -> bool:
    return isinstance(test, exp.NEQ) or (isinstance(test, exp.Not) and isinstance(test.this, exp.EQ | exp.In))

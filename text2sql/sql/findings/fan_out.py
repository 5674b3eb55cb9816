"""A sum, an average or a count of rows that a join repeats.

Before: SELECT sum(total) FROM orders JOIN items ON order_id = orders.id WHERE quantity > 0
After:  SELECT sum(total) FROM orders WHERE id IN (SELECT order_id FROM items WHERE quantity > 0)
"""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from text2sql.language.english.names import UNIT_PRICE
from text2sql.sql.bind import Reference, Source
from text2sql.sql.catalog import Table
from text2sql.sql.clauses import aggregates, equalities, groups, joins, own, rows_of
from text2sql.sql.keys import is_unique
from text2sql.sql.query import Finding, Query

ROW_NUMBER = "probed_row"


def fan_out(query: Query) -> Iterator[Finding]:
    for select, sources in query.selects:
        for total in aggregates(select):
            if not _adds_up(total):
                continue
            if not isinstance(total.this, exp.Star):
                yield from _inflation(query, total, *_origin(query, select, total))
            elif len(sources) > 2 and all(repeats(query, select, [source]) for source in sources):
                message = f"{query.show(total)} counts combinations: the joins repeat the rows of every table."
                yield Finding(rule="fan_out", message=f"{message} Count DISTINCT keys, or count in subqueries.")


def _adds_up(total: exp.Func) -> bool:
    """`Anonymous` is SQLite's total()."""
    is_distinct = total.find(exp.Distinct) is not None
    return isinstance(total, exp.Sum | exp.Avg | exp.Count | exp.Anonymous) and not is_distinct


def _origin(query: Query, select: exp.Select, total: exp.Func) -> tuple[exp.Select, list[exp.Column]]:
    """The SELECT whose joins make the rows, and the columns that are added up. It may be a CTE that passes them on."""
    columns = [one for one in own(total, exp.Column) if not _is_in_a_condition(one, total)]
    sources = query.sources_of(select)
    inner = query.body_of(sources[0]) if len(sources) == 1 and isinstance(total, exp.Sum) else None
    if not isinstance(inner, exp.Select) or aggregates(inner) or groups(inner) or inner.args.get("distinct"):
        return select, columns
    names = {column.name.lower() for column in columns}
    items = [item for item in inner.expressions if item.alias_or_name.lower() in names]
    if len(items) < len(names) or inner.find(exp.Window):  # A window may serve to keep one row of each.
        return select, columns
    return inner, [column for item in items for column in own(item, exp.Column)]


def _is_in_a_condition(column: exp.Column, total: exp.Func) -> bool:
    """It only decides whether a joined row counts."""
    test = column.find_ancestor(exp.Predicate)
    return test is not None and any(node is test for node in total.walk())


def _inflation(query: Query, total: exp.Func, select: exp.Select, columns: list[exp.Column]) -> Iterator[Finding]:
    sources = query.sources_of(select)
    measured = [source for source in sources if any(source in query.sources_in(column) for column in columns)]
    if not measured or len(measured) == len(sources) or _is_a_unit_price(query, select, columns):
        return
    by = {source for key in groups(select) for source in query.sources_in(key)}
    if isinstance(total, exp.Count) and by >= set(measured):
        return  # Counting a customer's id by customer is a common way to count the joined rows.
    if isinstance(total, exp.Avg) and _is_by_row(query, select, measured):
        return
    is_repeated = repeats(query, select, measured)
    if is_repeated or (is_repeated is None and _keys_say_it_repeats(query, select, measured)):
        repeated, others = _names(measured), _names([source for source in sources if source not in measured])
        claim = (
            f"is inflated: the join with {others} repeats" if is_repeated else f"may be inflated: {others} can repeat"
        )
        cure = "Count DISTINCT values" if isinstance(total, exp.Count) else "Aggregate before joining"
        message = f"{query.show(total)} {claim} rows of {repeated}. {cure}, or filter with IN in place of the join."
        yield Finding(rule="fan_out", message=message)


def _names(sources: Sequence[Source]) -> str:
    return " and ".join(source.table.name if source.table else source.alias for source in sources)


def _is_a_unit_price(query: Query, select: exp.Select, columns: Sequence[exp.Column]) -> bool:
    """As in `sum(p.price) FROM items JOIN products p`, which starts from the sales and looks up the price of each."""
    stored = [query.stored(column) for column in columns]
    are_prices = all(one and one.table and UNIT_PRICE.search(f"{one.table.name}.{one.node.name}") for one in stored)
    return are_prices and _joins_only_keys(query, select, query.sources_of(select)[:1])


def _keys_say_it_repeats(query: Query, select: exp.Select, measured: Sequence[Source]) -> bool:
    """For data that is too large to look at: a key leads from a measured table to many rows of another."""
    others = [source.table for source in query.sources_of(select)]
    links = (link for source in measured if source.table for link in query.keys.links(source.table))
    return any(link.multiplies and link.end in others for link in links)


def _is_by_row(query: Query, select: exp.Select, sources: Sequence[Source]) -> bool:
    """Each group has one row of `sources`, and repeating that leaves an average as it is."""
    keys = [found for key in groups(select) if (found := query.stored(key))]
    return all(
        source.table and is_unique(source.table, [one.node.name for one in keys if one.source is source])
        for source in sources
    )


def repeats(query: Query, select: exp.Select, sources: Sequence[Source]) -> bool | None:
    """Whether the data has a row of `sources` that one group holds more than once. None if that is not known."""
    if _joins_only_keys(query, select, sources):
        return False
    probe = rows_of(select)
    rows: list[exp.Column] = []
    for source in sources:
        if source.table and not source.table.is_view:
            row_id = "ctid" if query.dialect == "postgres" else "rowid"
            rows += map(source.column, source.table.primary_key or [row_id])
        elif source.names and source.alias and _number_rows(probe, source):
            rows.append(source.column(ROW_NUMBER))
        else:
            return None
    probe = probe.where(exp.not_(rows[0].is_(exp.null())))
    probe = probe.group_by(*rows, *(key.copy() for key in groups(select))).having("count(*) > 1")
    found = query.rows(probe.limit(1))
    return None if found is None else bool(found)


def _number_rows(select: exp.Select, source: Source) -> bool:
    """A view, a CTE or a subquery has no key, so the probe gives it one."""
    for clause in (select.args["from_"], *joins(select)):
        if clause.this.alias_or_name == source.alias:
            numbered = exp.select("*", f"ROW_NUMBER() OVER () AS {ROW_NUMBER}").from_(clause.this.copy())
            clause.set("this", numbered.subquery(exp.TableAlias(this=source.column(ROW_NUMBER).args["table"])))
            return True
    return False


def _binds(column: Reference) -> bool:
    """The ON of an outer join removes no row of the tables before it."""
    join = column.node.find_ancestor(exp.Join, exp.Select)
    return not (isinstance(join, exp.Join) and join.side) or (
        column.source is not None and join.this is column.source.node
    )


def identifies_rows(query: Query, table: Table, column: str) -> bool:
    profile = query.probe.profile(table)
    return (column,) in (table.primary_key, profile and profile.grain)


def _joins_only_keys(query: Query, select: exp.Select, sources: Sequence[Source]) -> bool:
    """Each other table is reached by its primary key, so that no row can repeat, and the data need not be read."""
    pairs = [(query.stored(test.left), query.stored(test.right)) for test in equalities(select)]
    reached = set(sources)
    for _ in pairs:
        for near, far in (*pairs, *(pair[::-1] for pair in pairs)):
            if near and far and far.source and far.table and far.column and near.source in reached and _binds(far):
                reached |= {far.source} if identifies_rows(query, far.table, far.column.name) else set()
    return reached.issuperset(query.sources_of(select))

"""A sum, an average or a count of rows that a join repeats.

Before: SELECT sum(total) FROM orders JOIN items ON order_id = orders.id WHERE quantity > 0
After:  SELECT sum(total) FROM orders WHERE id IN (SELECT order_id FROM items WHERE quantity > 0)
"""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from text2sql.language.english.names import PER_UNIT
from text2sql.sql.bind import Source
from text2sql.sql.catalog import Table
from text2sql.sql.clauses import aggregates, equalities, groups, joins, rows_of
from text2sql.sql.keys import is_unique
from text2sql.sql.query import Finding, Query

ROW_NUMBER = "probed_row"


def fan_out(query: Query) -> Iterator[Finding]:
    for select, sources in query.selects:
        for total in aggregates(select) if len(sources) > 1 else ():
            if not isinstance(total, exp.Sum | exp.Avg | exp.Count) or isinstance(total.this, exp.Distinct):
                continue
            if isinstance(total.this, exp.Star):
                if len(sources) > 2 and all(repeats(query, select, [source]) for source in sources):
                    message = f"{query.show(total)} counts combinations: the joins repeat the rows of every table."
                    yield Finding(rule="fan_out", message=f"{message} Count DISTINCT keys, or count in subqueries.")
                continue
            measured = [source for source in sources if source in query.sources_in(total)]
            by = {source for key in groups(select) for source in query.sources_in(key)}
            # Counting a customer's id by customer is a common way to count the joined rows.
            is_idiom = (isinstance(total, exp.Count) and by >= set(measured)) or _is_conditional_count(total)
            is_idiom = is_idiom or (isinstance(total, exp.Avg) and _is_by_row(query, select, measured))
            if (
                not measured
                or len(measured) == len(sources)
                or is_idiom
                or _is_per_unit(query, select, total, measured)
            ):
                continue
            is_repeated = repeats(query, select, measured)
            if is_repeated or (is_repeated is None and _keys_say_it_repeats(query, select, measured)):
                names = [source.table.name if source.table else source.alias for source in sources]
                own = " and ".join(name for name, source in zip(names, sources, strict=True) if source in measured)
                others = " and ".join(
                    name for name, source in zip(names, sources, strict=True) if source not in measured
                )
                cure = "Count DISTINCT values" if isinstance(total, exp.Count) else "Aggregate before joining"
                claim = "is inflated: the join with {} repeats" if is_repeated else "may be inflated: {} can repeat"
                yield Finding(
                    rule="fan_out",
                    message=f"{query.show(total)} {claim.format(others)} rows of {own}. "
                    f"{cure}, or filter with IN in place of the join.",
                )


def _is_per_unit(query: Query, select: exp.Select, total: exp.Func, measured: Sequence[Source]) -> bool:
    """As in `sum(p.price) FROM items JOIN products p`, which starts from the sales and looks up the price of each."""
    first = [source for one, sources in query.selects if one is select for source in sources[:1]]
    is_looked_up = first[0] not in measured and _joins_only_keys(query, select, first)
    return is_looked_up and all(PER_UNIT.search(column.name) for column in total.find_all(exp.Column))


def _keys_say_it_repeats(query: Query, select: exp.Select, measured: Sequence[Source]) -> bool:
    """For data that is too large to look at: a key leads from a measured table to many rows of another."""
    others = [source.table for one, sources in query.selects if one is select for source in sources]
    links = (link for source in measured if source.table for link in query.keys.links(source.table))
    return any(link.multiplies and link.end in others for link in links)


def _is_conditional_count(total: exp.Func) -> bool:
    """Its columns only decide whether a joined row counts."""
    return all(column.find_ancestor(exp.Predicate, exp.AggFunc) is not total for column in total.find_all(exp.Column))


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


def identifies_rows(query: Query, table: Table, column: str) -> bool:
    profile = query.probe.profile(table)
    return (column,) in (table.primary_key, profile and profile.grain)


def _joins_only_keys(query: Query, select: exp.Select, sources: Sequence[Source]) -> bool:
    """Each other table is reached by its primary key, so that no row can repeat, and the data need not be read."""
    pairs = [(query.stored(test.left), query.stored(test.right)) for test in equalities(select)]
    reached = set(sources)
    for _ in pairs:
        for near, far in (*pairs, *(pair[::-1] for pair in pairs)):
            if near and far and far.source and far.table and far.column and near.source in reached:
                reached |= {far.source} if identifies_rows(query, far.table, far.column.name) else set()
    return all(reached.issuperset(own) for one, own in query.selects if one is select)

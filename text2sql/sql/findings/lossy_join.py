"""An inner join that only looks something up, or is not used at all, and that drops a notable share of the rows.

Before: SELECT c.name, sum(o.total) FROM orders AS o JOIN customers AS c ON c.id = o.customer_id GROUP BY 1
After:  SELECT c.name, sum(o.total) FROM orders AS o LEFT JOIN customers AS c ON c.id = o.customer_id GROUP BY 1
"""

from collections.abc import Iterator

from sqlglot import exp

from text2sql.sql.bind import Reference, Source
from text2sql.sql.clauses import aggregates, filters, joins, rows_of
from text2sql.sql.findings.fan_out import identifies_rows
from text2sql.sql.findings.unused_join import is_unused
from text2sql.sql.query import Finding, Query

NOTABLE = 0.05


def lossy_join(query: Query) -> Iterator[Finding]:
    for select, sources in query.selects:
        if any(join.side or join.method or join.args.get("using") for join in joins(select)):
            continue
        for join in joins(select):
            test = join.args.get("on")
            ends = [query.stored(side) for side in (test.this, test.expression)] if isinstance(test, exp.EQ) else []
            for near, far in (ends, ends[::-1]) if ends else ():
                if not (near and far and far.source and far.table and far.source in sources):
                    continue
                if _is_a_lookup(query, select, near, far) and (counts := _counts(query, select, join, far)):
                    rows, matched = counts
                    if rows - matched >= max(NOTABLE * rows, 1):
                        message = f"The join with {far.table.name} drops {rows - matched:,} of {rows:,} rows"
                        yield Finding(rule="lossy_join", message=f"{message}, which have no match there.")


def _is_a_lookup(query: Query, select: exp.Select, near: Reference, far: Reference) -> bool:
    assert far.source and far.table and far.column and near.table and near.column
    if not identifies_rows(query, far.table, far.column.name) or _is_known_to_match(query, near, far):
        return False
    if is_unused(query, select, far.source):
        return True
    deciding = [*filters(select), *aggregates(select), *filter(None, [select.args.get("order")])]
    is_tied_on = sum(far.source in query.sources_in(one.args["on"]) for one in joins(select) if one.args.get("on")) > 1
    is_deciding = is_tied_on or any(far.source in query.sources_in(part) for part in deciding)
    return bool(aggregates(select)) and not is_deciding


def _is_known_to_match(query: Query, near: Reference, far: Reference) -> bool:
    assert far.table and far.column and near.table and near.column
    table = query.probe.profile(near.table)
    column = table.columns.get(near.column.name) if table else None
    join = query.probe.join_profile(near.table, near.column.name, far.table, far.column.name)
    return bool(column and join and column.null_share == 0 and join.matched == 1)


def _counts(query: Query, select: exp.Select, join: exp.Join, far: Reference) -> tuple[int, int] | None:
    """Of the rows without that table, and of those that have a match in it."""
    assert far.source
    probe = rows_of(select, exp.Count(this=exp.Star()), exp.Count(this=far.node.copy()))
    others = [one.copy() for one in joins(select) if one is not join]
    if join.this is not far.source.node:
        if not _is_first(select, far.source) or joins(select)[0] is not join:
            return None
        probe.set("from_", exp.From(this=join.this.copy()))
    probe.set("joins", [*others, exp.Join(this=far.source.node.copy(), on=join.args["on"].copy(), side="LEFT")])
    found = query.rows(probe)
    return (found[0][0], found[0][1]) if found else None


def _is_first(select: exp.Select, source: Source) -> bool:
    return bool(select.args["from_"].this is source.node)

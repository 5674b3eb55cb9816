"""A joined table of which the query reads nothing. It can only drop rows, or repeat them.

Before: SELECT o.total FROM orders AS o JOIN customers AS c ON c.id = o.customer_id
After:  SELECT o.total FROM orders AS o
"""

from collections.abc import Iterator

from sqlglot import exp

from text2sql.sql.bind import Source
from text2sql.sql.clauses import aggregates, equalities, joins
from text2sql.sql.findings.fan_out import repeats
from text2sql.sql.query import Finding, Query


def unused_join(query: Query) -> Iterator[Finding]:
    for select, sources in query.selects:
        if len(sources) < 2 or select.is_star or any(join.method or join.args.get("using") for join in joins(select)):
            continue
        is_counted = any(isinstance(one.this, exp.Star) for one in aggregates(select))
        for source in sources:
            if not source.table or not is_unused(query, select, source):
                continue
            others = [one for one in sources if one is not source]
            parents = {link.end.full_name for link in query.keys.links(source.table) if link.to_parent}
            if is_counted and any(one.table and one.table.full_name in parents for one in others):
                continue  # Its rows are what count(*) counts.
            multiplies = repeats(query, select, others)
            if multiplies is None or (multiplies and aggregates(select)):
                continue  # What repeated rows do to a total is for `fan_out` to say.
            effect = "repeats rows, and drops those without a match" if multiplies else "can only drop rows"
            yield Finding(
                rule="unused_join",
                message=f"Nothing uses the join with {source.table.name}: it {effect}.",
                is_serious=False,
            )


def is_unused(query: Query, select: exp.Select, source: Source) -> bool:
    """A table that links two others is used."""
    ties = [test for test in equalities(select) if len(found := query.sources_in(test)) == 2 and source in found]
    uses = [one for one in query.binding.references if one.source is source]
    partners = {other for test in ties for other in query.sources_in(test)} - {source}
    return len(partners) < 2 and all(any(use.node.parent is test for test in ties) for use in uses)

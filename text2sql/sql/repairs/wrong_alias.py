"""A column under the alias of a table that lacks it moves to the query's table that has it.

Before: SELECT o.name FROM orders AS o JOIN customers AS c ON c.id = o.customer_id
After:  SELECT c.name FROM orders AS o JOIN customers AS c ON c.id = o.customer_id
"""

from functools import partial

from text2sql.sql.joining import are_equal, table_left_out, would_repeat
from text2sql.sql.query import Faults, Query, Reading


def wrong_alias(query: Query) -> Faults:
    for lost in query.lost:
        name, qualifier = lost.node.name, lost.node.table.lower()
        owners = [source for source in lost.sources if source.names and source.has(name)]
        is_alias = any(source.alias.lower() == qualifier for source in lost.sources)
        if not is_alias and (named := query.catalog.table(qualifier)) and named.column(name):
            owners = [source for source in owners if source.table is named]
        owners = [source for source in owners if not would_repeat(query, lost, source, name)]
        if not qualifier or not owners or table_left_out(query, lost):
            continue
        yield [
            Reading(
                f"{name} is a column of {owner.table.name if owner.table else owner.alias}, "
                f"so {query.show(lost.node)} became {query.show(owner.column(name))}.",
                partial(lost.node.replace, owner.column(name)),
            )
            for owner in (owners[:1] if are_equal(query, lost.select, name, owners) else owners)
        ]

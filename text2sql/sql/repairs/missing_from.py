"""A SELECT that names columns and no table gets the table that has them.

Before: SELECT max(total)
After:  SELECT max(total) FROM orders
"""

from functools import partial

from sqlglot import exp

from text2sql.sql.joining import new_source
from text2sql.sql.query import Faults, Query, Reading


def missing_from(query: Query) -> Faults:
    for select, sources in query.selects:
        lost = [found.node for found in query.lost if found.select is select]
        if sources or not lost or not query.rejection:
            continue
        # A column counts twice for the table whose name stands before it.
        fits = {
            table.full_name: sum(
                2 if node.table.lower() == table.name.lower() else 1 for node in lost if table.column(node.name)
            )
            for table in query.catalog
        }
        best = [table for table in query.catalog if fits[table.full_name] == max(fits.values()) > 0]
        is_split = all(any(not table.column(node.name) for node in lost) for table in best)
        yield [
            Reading(
                f"The query has no FROM: its columns are in {table.full_name}.",
                partial(select.set, "from_", exp.From(this=new_source(table).node)),
            )
            for table in (best[:1] if is_split else best)  # The joins that follow bring in the others.
        ]

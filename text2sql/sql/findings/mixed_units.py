"""A sum or an average over a file's column whose cells had different units, such as `$1,200` and `€900`.

Query: SELECT sum(amount) FROM targets
Doubt: sum(amount) adds up cells that had different units ($, €), and nothing was converted.
"""

import re
from collections.abc import Iterator

from sqlglot import exp

from text2sql.sql.catalog import MIXED_UNITS
from text2sql.sql.clauses import filters, groups
from text2sql.sql.query import Finding, Query

UNITS = re.compile(re.escape(MIXED_UNITS) + r" (\(.*?\))")


def mixed_units(query: Query) -> Iterator[Finding]:
    for total in query.tree.find_all(exp.Sum, exp.Avg):
        comments = " ".join(one.column.comment for one in query.references(total) if one.column)
        if (units := UNITS.search(comments)) and (select := total.parent_select):
            takes_every_row = not filters(select) and not groups(select) and not total.find(exp.Case)
            yield Finding(
                rule="mixed_units",
                message=f"{query.show(total)} {'adds' if takes_every_row else 'may add'} up cells that had different "
                f"units {units[1]}, and nothing was converted.",
                is_serious=takes_every_row,
            )

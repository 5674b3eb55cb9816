"""A column beside an aggregate that is not grouped by. SQLite and MySQL then show it from an arbitrary row.

Before: SELECT city, sum(total) FROM orders
After:  SELECT city, sum(total) FROM orders GROUP BY city
"""

from collections.abc import Iterator

from sqlglot import exp

from text2sql.sql.clauses import aggregates, bare_columns, groups, rows_of
from text2sql.sql.query import Finding, Query


def bare_column(query: Query) -> Iterator[Finding]:
    for select, sources in query.selects if query.dialect in ("sqlite", "mysql") else ():
        totals, keys = aggregates(select), groups(select)
        # Beside a single min() or max(), SQLite takes the other columns from that very row.
        is_defined = query.dialect == "sqlite" and len(set(totals)) == 1 and isinstance(totals[0], exp.Min | exp.Max)
        if not totals or is_defined:
            continue
        grouped = {query.show(key).lower() for key in keys}
        for item in select.expressions:
            for column in bare_columns(item) if query.show(item.unalias()).lower() not in grouped else ():
                found = query.reference(column)
                if not found or found.source not in sources or query.show(column).lower() in grouped:
                    continue
                several = exp.Count(this=exp.Distinct(expressions=[column.copy()])) > 1
                probe = rows_of(select, exp.Count(this=exp.Star())).group_by(*(key.copy() for key in keys))
                if query.rows(probe.having(several).limit(1)):
                    yield Finding(
                        rule="bare_column",
                        message=f"{query.show(column)} stands beside {query.show(totals[0])} without being grouped by, "
                        "so it comes from an arbitrary row. Add it to GROUP BY, or leave it out.",
                    )

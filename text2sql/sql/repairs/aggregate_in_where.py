"""WHERE cannot hold an aggregate. A test of groups moves to HAVING, and a test of rows gets a subquery.

Before: SELECT id FROM orders WHERE total > avg(total)
After:  SELECT id FROM orders WHERE total > (SELECT avg(total) FROM orders)
"""

from dataclasses import replace
from functools import partial

from sqlglot import exp

from text2sql.sql.clauses import aggregates, bare_columns, filters, rows_of, set_filters
from text2sql.sql.query import Faults, Query, Reading


def aggregate_in_where(query: Query) -> Faults:
    for select, _ in query.selects if query.rejection else ():
        named = {item.alias.lower() for item in select.expressions if item.alias and aggregates(item)}
        tests = [
            test
            for test in filters(select)
            if aggregates(test)
            or any(
                one.node.name.lower() in named and not one.source
                for one in query.references(test)
                if one.select is select
            )
        ]
        if not tests:
            continue
        rest = [test for test in filters(select) if all(test is not one for one in tests)]
        shown = query.show(tests[0])
        compares_rows = any(query.stored(column) for column in bare_columns(tests[0]))
        if compares_rows and not any(isinstance(one, exp.Count) for one in aggregates(tests[0])):
            if select.args.get("group"):  # It may be meant for each group, or for all rows.
                continue
            message = f"WHERE cannot hold the aggregate in {shown}, so a subquery computes it over"
            whole = Reading(f"{message} all rows.", partial(_to_subquery, select, tests[0], []))
            among = Reading(
                f"{message} the rows that the other filters keep.", partial(_to_subquery, select, tests[0], rest)
            )
            is_extreme = all(isinstance(one, exp.Min | exp.Max) for one in aggregates(tests[0]))
            if not rest:
                yield [whole]
            elif is_extreme or select.args.get("joins"):
                yield [replace(among, is_guess=True)]
            else:
                yield [among, whole]
        elif select.args.get("group") or any(map(bare_columns, select.expressions)):
            yield [Reading(f"{shown} tests a group, so it moved to HAVING.", partial(_to_having, select, tests, rest))]


def _to_subquery(select: exp.Select, test: exp.Expr, rest: list[exp.Expr]) -> None:
    for aggregate in aggregates(test):
        aggregate.replace(rows_of(select, aggregate, where=rest).subquery())


def _to_having(select: exp.Select, tests: list[exp.Expr], rest: list[exp.Expr]) -> None:
    set_filters(select, rest)
    select.having(*tests, copy=False)

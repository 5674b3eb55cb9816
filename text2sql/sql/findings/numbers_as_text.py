"""A text column of numbers, ordered or compared as text, where '9' comes after '10'.

Before: SELECT name FROM customers ORDER BY shoe_size
After:  SELECT name FROM customers ORDER BY CAST(shoe_size AS DOUBLE)
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from sqlglot import exp

from text2sql.sql.bind import Reference
from text2sql.sql.clauses import other_side
from text2sql.sql.query import Finding, Query

NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
ORDERINGS = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.Ordered, exp.Min, exp.Max)


def numbers_as_text(query: Query) -> Iterator[Finding]:
    for found in query.binding.references:
        if not (found.table and found.column and found.column.is_text and isinstance(found.node.parent, ORDERINGS)):
            continue
        values = [value for same in (query.probe.values(found.table, found.column) or {}).values() for value in same]
        numbers = [value for value in values if NUMBER.fullmatch(value)]
        if len(numbers) > 0.8 * len(values) and (pair := _misordered(query, found, numbers)):
            yield Finding(
                rule="numbers_as_text",
                message=f"{found.table.name}.{found.column.name} stores numbers as text, so '{pair[0]}' counts as less "
                f"than '{pair[1]}'. Use CAST({query.show(found.node)} AS DOUBLE).",
            )


def _misordered(query: Query, found: Reference, numbers: list[str]) -> tuple[str, str] | None:
    """Two numbers that this comparison puts the wrong way round."""
    parent = found.node.parent
    sides = [parent.args["low"], parent.args["high"]] if isinstance(parent, exp.Between) else [other_side(found.node)]
    limits = [side.name for side in sides if isinstance(side, exp.Literal) and NUMBER.fullmatch(side.name)]
    if any(isinstance(side, exp.Literal) for side in sides):
        pairs = [(min(number, limit), max(number, limit)) for limit in limits for number in numbers]
    else:
        pairs = list(pairwise(sorted(numbers)))
    return next((pair for pair in pairs if float(pair[0]) > float(pair[1])), None)

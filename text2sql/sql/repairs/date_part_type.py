"""SQLite's strftime() gives text, which never equals a number. It is cast to a number.

Before: SELECT id FROM orders WHERE strftime('%Y', placed_at) = 2023
After:  SELECT id FROM orders WHERE CAST(strftime('%Y', placed_at) AS INTEGER) = 2023
"""

import re
from functools import partial

from sqlglot import exp

from text2sql.sql.clauses import other_side
from text2sql.sql.query import Faults, Query, Reading


def date_part_type(query: Query) -> Faults:
    for part in query.tree.find_all(exp.TimeToStr) if query.dialect == "sqlite" else ():
        other = part.parent.args.get("low") if isinstance(part.parent, exp.Between) else other_side(part)
        kind = _number_type(part.text("format"))
        if other is not None and other.is_number and kind:
            message = f"{query.show(part)} is text, so it is cast to be compared with {query.show(other)}."
            yield [Reading(message, partial(part.replace, exp.cast(part, kind)))]


def _number_type(pattern: str) -> str | None:
    """None for a pattern such as `%Y-%m`, which gives no number."""
    if pattern in ("%f", "%J"):
        return "REAL"
    return "INTEGER" if re.fullmatch(r"(%[YmdeHIMSjsuwUVWG])+", pattern) else None

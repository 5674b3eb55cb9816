"""A month as text is compared with a day. `'2024-07'` sorts before `'2024-07-01'`, so the range is a month late.

Before: SELECT id FROM orders WHERE strftime('%Y-%m', placed_at) >= '2024-07-01'
After:  SELECT id FROM orders WHERE placed_at >= '2024-07-01'
"""

import re
from functools import partial

from sqlglot import exp

from text2sql.sql.query import Faults, Query, Reading

FIRST_OF_A_MONTH = re.compile(r"\d{4}-\d\d-01")


def month_against_day(query: Query) -> Faults:
    for month in query.tree.find_all(exp.TimeToStr):
        test, column = month.parent, month.this.find(exp.Column)
        if month.text("format") != "%Y-%m" or not isinstance(test, exp.GTE | exp.LT) or test.this is not month:
            continue
        is_plain = column is not None and column in (month.this, month.this.this) and not month.args.get("zone")
        if column and is_plain and FIRST_OF_A_MONTH.fullmatch(query.text(test.expression) or ""):
            message = f"{query.show(month)} is a month, and {query.show(test.expression)} is a day."
            yield [Reading(message, partial(month.replace, column.copy()))]

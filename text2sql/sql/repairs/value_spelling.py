"""Text that differs from a stored value in case, accents or spacing becomes that value.

Before: SELECT id FROM orders WHERE city = 'lyon'
After:  SELECT id FROM orders WHERE city = 'Lyon'
"""

from functools import partial

from sqlglot import exp

from text2sql.sql.describe import literal
from text2sql.sql.literals import spellings, unmatched
from text2sql.sql.query import Faults, Query, Reading


def value_spelling(query: Query) -> Faults:
    for one in unmatched(query):
        if stored := [value for value in spellings(query, one.table, one.column, one.text) if value != one.text]:
            # Beside the stored spelling, a list may try other spellings on purpose.
            if set(stored) <= {query.text(node) for node in one.texts}:
                continue
            message = f"{one.name} stores {literal(one.text)} as {' and '.join(map(literal, stored))}."
            yield [Reading(message, partial(one.compare_with, [exp.Literal.string(value) for value in stored]))]

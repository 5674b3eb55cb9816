"""Text that differs from a stored value in case, accents or spacing becomes that value.

Before: SELECT id FROM orders WHERE city = 'lyon'
After:  SELECT id FROM orders WHERE city = 'Lyon'
"""

from collections.abc import Sequence
from functools import partial

from sqlglot import exp

from text2sql.language.words import folded
from text2sql.sql.describe import literal
from text2sql.sql.literals import TextFilter, spellings, unmatched
from text2sql.sql.probe import loosely
from text2sql.sql.query import Faults, Query, Reading


def value_spelling(query: Query) -> Faults:
    for one in unmatched(query):
        if stored := [value for value in spellings(query, one.table, one.column, one.text) if value != one.text]:
            # Beside the stored spelling, a list may try other spellings on purpose.
            if set(stored) <= {query.text(node) for node in one.texts}:
                continue
            message = f"{one.name} stores {literal(one.text)} as {' and '.join(map(literal, stored))}."
            compare = partial(one.compare_with, [exp.Literal.string(value) for value in stored])
            yield [Reading(message, compare, is_guess=not _is_the_same_value(query, one, stored))]


def _is_the_same_value(query: Query, one: TextFilter, stored: Sequence[str]) -> bool:
    """`lyon` is `Lyon`, and `Zurich` is `Zürich`. But `A1 12` is not `A 112`, and `Peña` need not be `Pena`."""
    text = one.text
    if any(folded(value).split() != folded(text).split() for value in stored) or text != " ".join(text.split()):
        return False
    if not text.isascii() and all(value.casefold().split() != text.casefold().split() for value in stored):
        return False
    # A column that holds both `mW` and `MW` may tell things apart by their case.
    values = query.probe.values(one.table, one.column) or {}
    return all(len({value.strip() for value in same}) == 1 for key, same in values.items() if key != loosely(text))

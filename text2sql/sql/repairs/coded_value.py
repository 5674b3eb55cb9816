"""Yes and no, or male and female, are put in the code that the column stores.

Before: SELECT name FROM customers WHERE is_active = 'true'
After:  SELECT name FROM customers WHERE is_active = 'Y'
"""

from functools import partial

from sqlglot import exp

from text2sql.language.english.cells import CODES
from text2sql.sql.clauses import other_side
from text2sql.sql.describe import literal
from text2sql.sql.query import Faults, Query, Reading


def coded_value(query: Query) -> Faults:
    for found in query.binding.references:
        other = other_side(found.node)
        if other is None or not isinstance(found.node.parent, exp.EQ | exp.NEQ) or not (found.table and found.column):
            continue
        word = (query.text(other) or query.show(other)).lower()
        fitting = [(one, *pair) for pair in CODES for one in pair if word in one]
        if not fitting or (found.column.is_number and word in ("0", "1", "true", "false") and not query.text(other)):
            continue
        stored = query.probe.values(found.table, found.column) or {}
        for meant, first, second in fitting:
            # Both sides must be there: a column of F alone may be grades.
            is_coded = len(stored) == 2 and stored.keys() & first and stored.keys() & second
            if is_coded and word not in stored and (query.dialect == "sqlite" or found.column.type != "BOOLEAN"):
                value = next(values[0] for key, values in stored.items() if key in meant)
                code = (
                    exp.Literal.number(value)
                    if found.column.is_number and value.isdigit()
                    else exp.Literal.string(value)
                )
                message = f"{found.table.name}.{found.column.name} stores {query.show(other)} as {literal(value)}."
                yield [Reading(message, partial(other.replace, code))]

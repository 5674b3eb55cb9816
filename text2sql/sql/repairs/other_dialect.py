"""Functions and syntax of another engine are translated, where that is known to keep their meaning.

Before: SELECT TOP 1 id FROM orders ORDER BY total DESC
After:  SELECT id FROM orders ORDER BY total DESC LIMIT 1
"""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from text2sql.sql.bind import binds
from text2sql.sql.describe import dialect_name
from text2sql.sql.parse import fingerprint
from text2sql.sql.probe import Probe
from text2sql.sql.translate import translate

ABOUT_NAMES = re.compile(
    r"(?i)no such (column|table)|ambiguous|misuse of|referenced (column|table)|table with name|does not have a column"
    r"|(column|relation) .* does not exist|missing FROM-clause|unknown column|table .* doesn't exist|cannot be resolved"
    r"|aggregate functions are not allowed|invalid use of group function"
    r"|must appear in the group by|cannot contain aggregates|aggregate function calls"
)
ROWS_COMPARED = 10_000


def other_dialect(sql: str, error: str, probe: Probe) -> Iterator[tuple[str, str]]:
    """A query that may have been written for several engines is mended only if they would all give the same rows."""
    dialect = probe.catalog.dialect
    if ABOUT_NAMES.search(error) and not re.search(
        r"(?i)\b(top|interval|second|minute|hour|day|week|month|quarter|year)\b", error
    ):
        return
    found = translate(sql, probe.catalog)
    if not found or fingerprint(found.sql, dialect) == fingerprint(sql, dialect):
        return
    # A wrong name is for the other rules, so a translation that fails on that alone is a step forward.
    after = probe.rejection(found.sql)
    if after and not (ABOUT_NAMES.search(after) and not binds(found.sql, probe.catalog)):
        return
    if not found.rivals or _give_same_rows([found.sql, *found.rivals], probe):
        cause = error.splitlines()[0].rstrip(".")
        yield f"The query was rewritten as {dialect_name(dialect)} has it ({cause}).", found.sql


def _give_same_rows(readings: list[str], probe: Probe) -> bool:
    """In any order: engines differ on whether NULLs come first, and that matters only if it changes the rows."""
    results = []
    for sql in readings:
        rows = probe.rows(sql, ROWS_COMPARED)
        if rows is None or len(rows) >= ROWS_COMPARED:
            return False
        results.append(Counter(tuple(map(_comparable, row)) for row in rows))
    return all(result == results[0] for result in results)


def _comparable(cell: object) -> object:
    """A number may be a float in one reading and a decimal in another, and a day may be a time at midnight."""
    if isinstance(cell, dt.datetime) and cell.time() == dt.time():
        return repr(cell.date())
    if isinstance(cell, float | Decimal):
        return float(f"{float(cell):.13g}")
    return cell if isinstance(cell, int) else repr(cell)

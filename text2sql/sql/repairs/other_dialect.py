"""Functions and syntax of another engine are translated.

Before: SELECT TOP 1 id FROM orders ORDER BY total DESC
After:  SELECT id FROM orders ORDER BY total DESC LIMIT 1
"""

import re
from collections.abc import Iterator

from text2sql.sql.describe import dialect_name
from text2sql.sql.parse import fingerprint
from text2sql.sql.probe import Probe
from text2sql.sql.translate import translations

ABOUT_NAMES = re.compile(
    r"(?i)no such (column|table)|ambiguous|misuse of|referenced (column|table)|table with name|does not have a column"
    r"|(column|relation) .* does not exist|missing FROM-clause|unknown column|table .* doesn't exist|cannot be resolved"
    r"|aggregate functions are not allowed|invalid use of group function"
    r"|must appear in the group by|cannot contain aggregates|aggregate function calls"
)


def other_dialect(sql: str, error: str, probe: Probe) -> Iterator[tuple[str, str]]:
    """A wrong name is for the other rules, so a translation that fails on names alone is a step forward."""
    dialect = probe.catalog.dialect
    is_about_names = ABOUT_NAMES.search(error) and not re.search(
        r"(?i)\b(top|interval|day|month|year|sysdate)\b", error
    )
    for mended in () if is_about_names else translations(sql, dialect):
        after = probe.rejection(mended)
        is_better = after is None or (ABOUT_NAMES.search(after) and not ABOUT_NAMES.search(error))
        if is_better and fingerprint(mended, dialect) != fingerprint(sql, dialect):
            yield (
                f"The query was rewritten as {dialect_name(dialect)} has it ({error.splitlines()[0].rstrip('.')}).",
                mended,
            )

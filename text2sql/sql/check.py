"""What the catalog and the data prove about a query, said so that a model or a person can act on it."""

from contextlib import suppress

from text2sql.sql.mend import Mended
from text2sql.sql.probe import Rows
from text2sql.sql.query import Finding
from text2sql.sql.rules import Rules, load_rules

FOR_REJECTED_QUERIES = "unknown_name"
"""The other rules look only at a query that the engine compiles."""


def check(mended: Mended, result: Rows | None, rules: Rules | None = None) -> tuple[Finding, ...]:
    """What remains after the repairs. `result` has the query's first rows, if it ran."""
    found = [mended.doubt] if mended.doubt else []
    if query := mended.query:
        query.result = result
        for name, rule in (rules or load_rules()).findings.items():
            if query.rejection and name != FOR_REJECTED_QUERIES:
                continue
            with suppress(Exception):  # A query that defeats one rule must not cost the answer.
                found += rule(query)
    return tuple(dict.fromkeys(found))

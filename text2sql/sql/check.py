"""What the catalog and the data prove about a query, said so that a model or a person can act on it."""

from contextlib import suppress

from text2sql.sql.findings import MEANING_FINDINGS, NAME_FINDINGS
from text2sql.sql.mend import Mended
from text2sql.sql.probe import Rows
from text2sql.sql.query import Finding


def check(mended: Mended, result: Rows | None) -> tuple[Finding, ...]:
    """What remains after the repairs. `result` has the query's first rows, if it ran."""
    found = [mended.doubt] if mended.doubt else []
    if query := mended.query:
        query.result = result
        for rule in NAME_FINDINGS if query.rejection else (*NAME_FINDINGS, *MEANING_FINDINGS):
            with suppress(Exception):  # A query that defeats one rule must not cost the answer.
                found += rule(query)
    return tuple(dict.fromkeys(found))

"""The chance that a query is right, from what can be seen of it once every check has passed."""

import math

from sqlglot import exp

from text2sql.run.attempt import Attempt
from text2sql.sql.bind import bind
from text2sql.sql.catalog import Catalog

# Fitted by `python -m text2sql.benchmarks.doubts bird DIR labelled strong --database california_schools --fit`.
WEIGHTS = {
    "base": 1.76,
    "joins": -0.13,
    "subqueries": -0.75,
    "more_columns": -0.68,
    "divides": -0.25,
    "groups": -0.33,
    "null_cells": -0.95,
    "repeated_rows": -1.21,
    "distinct": -0.26,
}
HIGH = 0.75
"""The least chance for `high` confidence."""


def chance_of_right(attempt: Attempt, catalog: Catalog) -> float:
    found = signals(attempt, catalog)
    return 1 / (1 + math.exp(-sum(WEIGHTS.get(name, 0) * value for name, value in found.items()))) if found else 0.0


def signals(attempt: Attempt, catalog: Catalog) -> dict[str, float]:
    """None of them if the query cannot be analysed."""
    binding = bind(attempt.sql, catalog)
    if binding is None or attempt.result is None:
        return {}
    rows = attempt.result.rows
    return {
        "base": 1,
        "joins": min(len(list(binding.tree.find_all(exp.Join))), 3),
        "subqueries": min(len(binding.selects) - 1, 2),
        "more_columns": min(len(attempt.result.columns) - 1, 3),
        "divides": binding.tree.find(exp.Div) is not None,
        "groups": binding.tree.find(exp.Group) is not None,
        "null_cells": any(cell is None for row in rows for cell in row),
        "repeated_rows": len(set(map(repr, rows))) < len(rows),
        "distinct": binding.tree.find(exp.Distinct) is not None,
    }

"""Filters on one column that no value can meet together.

Before: SELECT id FROM orders WHERE city = 'Lyon' AND city = 'Oslo'
After:  SELECT id FROM orders WHERE city = 'Lyon' OR city = 'Oslo'
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

from sqlglot import exp

from text2sql.sql.clauses import aggregates, filters
from text2sql.sql.keys import is_unique
from text2sql.sql.query import Finding, Query

TESTS: dict[type, Callable[[Any, Any], bool]] = {
    exp.EQ: operator.eq,
    exp.NEQ: operator.ne,
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
    exp.LT: operator.lt,
    exp.LTE: operator.le,
}
MAX_FILTERS = 50
Bound = tuple[type, Any, exp.Expr]


def contradiction(query: Query) -> Iterator[Finding]:
    for select, _ in query.selects:
        bounds: dict[object, list[Bound]] = defaultdict(list)
        for test in (one.unnest() for one in filters(select)[:MAX_FILTERS]):
            if found := query.reference(test.this):
                bounds[found.source, found.node.name.lower()] += _bounds(query, test)
        for same in bounds.values():
            if clash := next((pair for pair in combinations(same, 2) if _exclude(*pair)), None):
                shown = " AND ".join(dict.fromkeys(query.show(test) for _, _, test in clash))
                message = f"No row can meet {shown}. {_cure(query, select, clash[0][2])}"
                yield Finding(rule="contradiction", message=message)


def _cure(query: Query, select: exp.Select, test: exp.Expr) -> str:
    """One order cannot be from two cities. One customer can have an order from each."""
    tested = query.reference(test.this)
    table = tested.table if tested else None
    shown = [one for item in select.expressions for one in query.references(item) if one.table is table]
    names = [one.node.name for one in shown]
    if not table or select.is_star or aggregates(select) or is_unique(table, names) or test.this.name in names:
        return "If either one is meant, use OR."
    return "To find what has both, write a SELECT for each condition, with INTERSECT between them. Or is either meant?"


def _bounds(query: Query, test: exp.Expr) -> list[Bound]:
    pairs = []
    if isinstance(test, exp.Between) and not test.args.get("symmetric"):
        pairs = [(exp.GTE, test.args["low"]), (exp.LTE, test.args["high"])]
    found = []
    tested = query.stored(test.this)
    is_number = bool(tested and tested.column and tested.column.is_number)
    for kind, node in [(type(test), test.expression)] if type(test) in TESTS else pairs:
        if (value := float(node.to_py()) if node.is_number else query.text(node)) is not None and not (
            is_number and isinstance(value, str)
        ):
            found.append((kind, value, test))
    return found


def _exclude(first: Bound, second: Bound) -> bool:
    if type(first[1]) is not type(second[1]):
        return False
    for (kind, value, _), (other_kind, other_value, _) in ((first, second), (second, first)):
        if kind is exp.EQ:
            return not TESTS[other_kind](value, other_value)
        if kind in (exp.GT, exp.GTE) and other_kind in (exp.LT, exp.LTE):
            return not (TESTS[kind](other_value, value) and TESTS[other_kind](value, other_value))
    return False

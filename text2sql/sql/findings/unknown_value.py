"""Text that its column does not hold, while something like it is stored there or nearby.

Before: SELECT id FROM customers WHERE name = 'Acme'
After:  SELECT id FROM customers WHERE name = 'Acme Trading Ltd'
"""

from collections.abc import Iterator

from rapidfuzz import fuzz, process
from sqlglot import exp

from text2sql.language.words import terms
from text2sql.sql.describe import literal
from text2sql.sql.literals import TextFilter, holders, holds, unmatched
from text2sql.sql.query import Finding, Query

MAX_FILTERS = 10
MAX_NEIGHBOURS = 8


def unknown_value(query: Query) -> Iterator[Finding]:
    for one, _ in zip(unmatched(query), range(MAX_FILTERS), strict=False):
        if not any(map(str.isalpha, one.text)):
            continue
        message = f"{one.name} does not hold {literal(one.text)}."
        close = close_values(query, one)
        if set(close) & {query.text(node) for node in one.texts}:
            continue  # The list tries several spellings.
        if close:
            hint = f"It holds {', '.join(map(literal, close))}."
        elif places := _elsewhere(query, one):
            hint = f"That value is in {', '.join(places)}."
        else:
            continue
        others_match = any(holds(query, one.table, one.column, query.text(node) or "") for node in one.texts)
        is_harmless = others_match or isinstance(one.test, exp.NEQ)
        yield Finding(rule="unknown_value", message=f"{message} {hint}", is_serious=bool(close) or not is_harmless)


def close_values(query: Query, one: TextFilter) -> list[str]:
    values = [value for same in (query.probe.values(one.table, one.column) or {}).values() for value in same]
    # `unpaid` is no way to spell `paid`.
    alike = [value for value in values if not _differ_by_prefix(value.lower(), one.text.lower())]
    spelt = process.extract(one.text, alike, scorer=fuzz.ratio, processor=str.lower, score_cutoff=80, limit=3)
    own = set(terms(one.text))
    longer = (value for value in alike if one.text[:3].lower() in value.lower() and own <= set(terms(value)))
    return [value for value, _, _ in spelt] or sorted(longer, key=len)[:3]


def _differ_by_prefix(first: str, second: str) -> bool:
    shorter, longer = sorted((first, second), key=len)
    return longer != shorter and longer.endswith(shorter) and longer[-len(shorter) - 1].isalpha()


def _elsewhere(query: Query, one: TextFilter) -> list[str]:
    linked = {link.end.full_name: link.end for link in query.keys.links(one.table)[:MAX_NEIGHBOURS]}
    parent = query.keys.parent_link(one.table, one.column.name)
    return [
        f"{table.name}.{column.name}"
        for table in ({one.table.full_name: one.table} | linked).values()
        for column in holders(query, table, one.text)
        if not (parent and parent.end is table and parent.pairs[0][1] == column.name)
    ][:3]

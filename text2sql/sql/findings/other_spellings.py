"""A value that is stored in several spellings, of which a filter names only some, or which GROUP BY keeps apart.

Before: SELECT count(*) FROM tickets WHERE state = 'closed'
After:  SELECT count(*) FROM tickets WHERE lower(state) = 'closed'
"""

from collections import defaultdict
from collections.abc import Iterator

from sqlglot import exp

from text2sql.sql.clauses import groups
from text2sql.sql.describe import exact, literal
from text2sql.sql.literals import text_filters
from text2sql.sql.query import Finding, Query

LEAST_LETTERS = 3
"""Shorter texts are codes, in which case may well count."""


def other_spellings(query: Query) -> Iterator[Finding]:
    for message in (*_in_filters(query), *_in_groups(query)):
        yield Finding(rule="other_spellings", message=message)


def _in_filters(query: Query) -> Iterator[str]:
    filters = list(text_filters(query))
    for one in filters:
        named = {other.text for other in filters if other.column is one.column}
        stored = query.probe.profiled_texts(one.table, one.column)
        others = [text for text in stored if text not in named and _plain(text) == _plain(one.text)]
        if not others or one.text not in stored:
            continue
        column, listed = exact(one.column), ", ".join(map(literal, others))
        # The engine's collation may take them for the same.
        test = f"{column} IN ({listed}) AND {column} <> {literal(one.text)}"
        if query.look(f"SELECT 1 FROM {exact(one.table)} WHERE {test} LIMIT 1"):
            yield f"{one.name} also holds {listed}, which the query does not take for {literal(one.text)}."


def _in_groups(query: Query) -> Iterator[str]:
    if not isinstance(select := query.tree, exp.Select) or select.is_star or not (keys := groups(select)):
        return
    items = [item.unalias() for item in select.expressions]
    if any(key not in items for key in keys):
        return
    alike = defaultdict(list)
    for row in query.result or ():
        cells = [row[items.index(key)] for key in keys]
        alike[repr([_plain(cell) if isinstance(cell, str) else cell for cell in cells])].append(cells)
    if twins := next((rows for rows in alike.values() if len(rows) > 1), None):
        for first, second in zip(twins[0], twins[1], strict=True):
            if first != second and isinstance(first, str):
                yield f"{literal(first)} and {literal(second)} are counted apart, though they differ only in spelling."


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()) if len(text.strip()) >= LEAST_LETTERS else text

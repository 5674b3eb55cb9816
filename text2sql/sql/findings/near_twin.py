"""A column whose near twin fits the question's words better, and gives another result.

For "Which orders have the shipping city Lyon?":

Before: SELECT id FROM orders WHERE billing_city = 'Lyon'
After:  SELECT id FROM orders WHERE shipping_city = 'Lyon'
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from sqlglot import exp

from text2sql.language.words import terms
from text2sql.sql.bind import Reference, Source
from text2sql.sql.catalog import Column
from text2sql.sql.query import Finding, Query

MAX_TWINS = 2
ROWS_COMPARED = 50


def near_twin(query: Query) -> Iterator[Finding]:
    for found, source, twin in (
        islice(_twins(query), MAX_TWINS) if query.result is not None and len(query.selects) == 1 else ()
    ):
        rows = query.probe.rows(swapped := _swapped(query, found, source, twin), ROWS_COMPARED)
        if rows and query.result is not None and list(rows) != list(query.result[:ROWS_COMPARED]):
            message = f"The question's words fit {twin.name} better than {found.node.name}, and the results differ"
            sample = ", ".join(str(cell)[:40] for cell in rows[0][:5])
            yield Finding(rule="near_twin", message=f"{message}: with it, the first row is {sample}.", fix=swapped)


def _twins(query: Query) -> Iterator[tuple[Reference, Source, Column]]:
    asked, seen = _parts(query.asked.text), set()
    for found in query.binding.references if asked else ():
        if (
            not found.column
            or found.column in seen
            or found.node.find_ancestor(exp.Join, exp.Select) is not found.select
        ):
            continue
        seen.add(found.column)
        if found.table and query.keys.domain(found.table, found.column.name):
            continue
        if found.column.name.lower() in query.asked.evidence.lower() and len(_parts(found.column.name)) > 1:
            continue
        others = [(source, one) for source in found.sources if source.table for one in source.table.columns]
        gains = [(_gain(found.column, one, asked), source, one) for source, one in others]
        gains = [one for one in gains if one[0] > 0 and one[2].name.lower() not in query.names]
        if gains:
            yield found, *max(gains, key=lambda one: one[0])[1:]


def _gain(used: Column, twin: Column, asked: Sequence[str]) -> int:
    """How much better the twin's name fits: the question has its words together, and none that sets the other apart."""
    own, other = set(_parts(used.name)), _parts(twin.name)
    apart = set(other) - own
    if not _are_twins(used, twin) or all(word.isdigit() for word in apart):
        return 0
    if any(_is_asked(word, asked) for word in own - set(other)):
        return 0
    wording = [word for word in other if word in apart or _is_asked(word, asked)]
    windows = (asked[start : start + len(wording) + len(wording) // 3] for start in range(len(asked)))
    is_named = len(wording) > len(apart) and any(all(_is_asked(word, one) for word in wording) for one in windows)
    return len(apart) if is_named else 0


def _are_twins(first: Column, second: Column) -> bool:
    """They share at least half of the words of their names, as `city` and `billing_city` do."""
    own, other = set(_parts(first.name)), set(_parts(second.name))
    return first.is_number == second.is_number and 2 * len(own & other) >= max(len(own), len(other))


def _is_asked(word: str, asked: Sequence[str]) -> bool:
    """`mail` is, in a question about the mailing address."""
    return word in asked or (len(word) > 3 and any(one.startswith(word) for one in asked))


@lru_cache(2**14)
def _parts(text: str) -> list[str]:
    return terms(re.sub(r"(?<=[A-Za-z])(?=\d)", " ", text))


def _swapped(query: Query, found: Reference, source: Source, twin: Column) -> str:
    tree = query.tree.copy()
    for original, column in zip(query.tree.find_all(exp.Column), list(tree.find_all(exp.Column)), strict=True):
        same = query.stored(original)
        if same and same.source is found.source and same.column == found.column:
            column.replace(source.column(twin.name))
    return query.show(tree)

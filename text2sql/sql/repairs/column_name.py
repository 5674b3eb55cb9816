"""A column written in another style, or with its table's name in front, gets its real name.

Before: SELECT customer_name FROM customers
After:  SELECT name FROM customers
"""

from collections.abc import Callable
from functools import partial

from sqlglot import exp

from text2sql.sql.bind import Reference, Source
from text2sql.sql.clauses import other_side
from text2sql.sql.describe import identifier
from text2sql.sql.joining import are_equal, table_left_out, would_repeat
from text2sql.sql.query import Faults, Query, Reading
from text2sql.sql.spelling import label_of, may_mean_another_thing, same_column, similar, squashed


def column_name(query: Query) -> Faults:
    for lost in query.lost:
        others = {one.node.name.lower() for one in query.lost if one.select is lost.select} - {lost.node.name.lower()}
        near = [link.end for source in lost.sources if source.table for link in query.keys.links(source.table)]
        # A table that must be joined for another column may have this very name.
        if not any(table.column(lost.node.name) and any(map(table.column, others)) for table in near):
            yield renamings(query, lost, partial(_names, query, lost))


def renamings(query: Query, lost: Reference, names_in: Callable[[Source], list[str]]) -> list[Reading]:
    """In the source that the column is said to be in, or failing that in any of its SELECT's."""
    if table_left_out(query, lost):
        return []
    found = [(source, name) for source in lost.sources for name in names_in(source)]
    found = [one for one in found if not would_repeat(query, lost, *one)]
    found = [one for one in found if one[0].alias.lower() == lost.node.table.lower()] or found
    if len({name for _, name in found}) == 1 and are_equal(query, lost.select, found[0][1], [s for s, _ in found]):
        found = found[:1]
    readings = []
    for source, name in found:
        is_plain = len(lost.sources) == 1 and not lost.node.table
        column = exp.Column(this=identifier(name)) if is_plain else source.column(name)
        message = f"There is no column {query.show(lost.node)}: {query.show(column)} is used."
        is_guess = name in similar(lost.node.name, [name]) and may_mean_another_thing(lost.node.name, name)
        readings.append(Reading(message, partial(lost.node.replace, column), is_guess))
    return readings


def _names(query: Query, lost: Reference, source: Source) -> list[str]:
    table, written = source.table, lost.node.name
    if table is None:
        return []
    if found := same_column(written, table):
        return found
    other = other_side(lost.node)
    is_matched = lost.node.find_ancestor(exp.Predicate) and (other is None or query.text(other) is None)
    # The name that a child table gives to this table's key.
    keys = {
        link.pairs[0][0]
        for link in query.keys.links(table)
        if not link.to_parent and link.pairs[0][1].lower() == written.lower()
    }
    if is_matched and keys and not isinstance(other, exp.Literal):
        return sorted(keys)
    label = label_of(table) if squashed(written) == squashed(table.name) else None
    return [label] if label else []

"""Text that is not in the column that a filter names, but in another of its table, is looked for there.

Before: SELECT code FROM countries WHERE continent = 'Nordics'
After:  SELECT code FROM countries WHERE countries.region = 'Nordics'
"""

from functools import partial

from sqlglot import exp

from text2sql.language.english.names import REMARK
from text2sql.language.words import terms
from text2sql.sql.catalog import Column
from text2sql.sql.describe import literal
from text2sql.sql.literals import TextFilter, holders, holds, unmatched
from text2sql.sql.query import Faults, Query, Reading


def neighbour_column(query: Query) -> Faults:
    for one in unmatched(query):
        if not any(map(str.isalpha, one.text)) or len(one.text) < 3 or isinstance(one.test, exp.NEQ):
            continue
        if not isinstance(clause := one.test.find_ancestor(exp.Where, exp.Not, exp.Case, exp.Select), exp.Where):
            continue
        tested = {found.column for found in query.references(clause)}
        if any(holds(query, one.table, one.column, query.text(node) or "") is not False for node in one.texts):
            continue
        link = query.keys.parent_link(one.table, one.column.name)
        columns = holders(query, one.table, one.text)
        if one.column in columns or (link and holders(query, link.end, one.text)):
            continue
        yield [
            Reading(
                f"{literal(one.text)} is not stored in {one.name}, but in {one.table.name}.{column.name}.",
                partial(one.reference.node.replace, one.source.column(column.name)),
            )
            for column in columns
            if column not in tested
            and not REMARK.search(column.name.lower())
            and not _are_counterparts(query, one, column)
        ]


def _are_counterparts(query: Query, one: TextFilter, other: Column) -> bool:
    """No flight from Oslo is an answer. The flights to Oslo are the answer to another question."""
    own_name, other_name = terms(one.column.name), terms(other.name)
    if set(own_name) & set(other_name) - set(terms(one.table.name)):
        return True
    own, others = query.probe.values(one.table, one.column), query.probe.values(one.table, other)
    return not own or others is None or 2 * len(own.keys() & others.keys()) >= min(len(own), len(others))

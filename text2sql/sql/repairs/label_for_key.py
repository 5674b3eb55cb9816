"""A key is compared with the name of the row that it refers to. A subquery looks that row up.

Before: SELECT total FROM orders WHERE customer_id = 'Acme Trading Ltd'
After:  SELECT total FROM orders WHERE customer_id IN (SELECT id FROM customers WHERE name = 'Acme Trading Ltd')
"""

from functools import partial

from sqlglot import exp

from text2sql.sql.catalog import Column
from text2sql.sql.describe import identifier, literal
from text2sql.sql.joining import new_source
from text2sql.sql.keys import Link
from text2sql.sql.literals import TextFilter, holders, holds, unmatched
from text2sql.sql.query import Faults, Query, Reading
from text2sql.sql.spelling import label_of


def label_for_key(query: Query) -> Faults:
    for one in unmatched(query):
        link = query.keys.parent_link(one.table, one.column.name)
        if not link or one.text.strip().isdigit():
            continue
        if any(holds(query, one.table, one.column, query.text(node) or "") is not False for node in one.texts):
            continue
        columns = holders(query, link.end, one.text)
        if any(column.name == link.pairs[0][1] for column in columns):
            continue  # The key is right, and no row uses it.
        yield [
            Reading(
                f"{one.name} is a key, and {literal(one.text)} is stored in {link.end.name}.{column.name}.",
                partial(_look_up, one, link, column),
            )
            for column in [column for column in columns if column.name == label_of(link.end)] or columns
        ]


def _look_up(one: TextFilter, link: Link, column: Column) -> None:
    label, key = (exp.Column(this=identifier(name)) for name in (column.name, link.pairs[0][1]))
    test = label.isin(*one.texts) if len(one.texts) > 1 else label.eq(one.node)
    one.replace_test(one.reference.node.isin(query=exp.select(key).from_(new_source(link.end).node).where(test)))

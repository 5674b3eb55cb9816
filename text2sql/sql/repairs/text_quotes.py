"""Text gets the quotes of text, and a column loses them.

Before: SELECT id FROM orders WHERE city = Oslo
After:  SELECT id FROM orders WHERE city = 'Oslo'
"""

from functools import partial

from sqlglot import exp

from text2sql.sql.clauses import aggregates, groups, other_side
from text2sql.sql.literals import spellings
from text2sql.sql.query import Faults, Query, Reading


def text_quotes(query: Query) -> Faults:
    for lost in query.lost:
        node = lost.node
        tested = node.parent.this if isinstance(node.parent, exp.In) and node.arg_key != "this" else other_side(node)
        other = query.stored(tested)
        if node.table or not (other and other.table and other.column):
            continue
        is_quoted = node.this.args.get("quoted") and not any(table.column(node.name) for table in query.catalog)
        if is_quoted or spellings(query, other.table, other.column, node.name):
            text = exp.Literal.string(node.name)
            yield [Reading(f"{node.name} is text, so it is written {query.show(text)}.", partial(node.replace, text))]
    for select, sources in query.selects:
        order = select.args.get("order")
        places = [one.this for one in aggregates(select) if isinstance(one, exp.Sum | exp.Avg | exp.Min | exp.Max)]
        places += [one.this for one in (order.expressions if order else ())]
        for place in [*places, *(key for key in groups(select) if isinstance(key.parent, exp.Group))]:
            is_label = any(place == item.unalias() for item in select.expressions)
            if isinstance(place, exp.Literal) and place.is_string and not is_label:
                yield [
                    Reading(
                        f"{query.show(place)} is text; the column is meant.",
                        partial(place.replace, owner.column(place.name)),
                    )
                    for owner in sources
                    if owner.names and owner.has(place.name)
                ]

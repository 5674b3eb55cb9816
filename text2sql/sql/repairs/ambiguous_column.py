"""A column that several of the query's tables have gets the name of one of them.

Before: SELECT product_id FROM items AS i JOIN reviews AS r ON r.product_id = i.product_id
After:  SELECT i.product_id FROM items AS i JOIN reviews AS r ON r.product_id = i.product_id
"""

from functools import partial

from sqlglot import exp

from text2sql.sql.bind import Reference, Source
from text2sql.sql.clauses import groups, joins, other_side
from text2sql.sql.joining import are_equal
from text2sql.sql.literals import spellings
from text2sql.sql.query import Faults, Query, Reading


def ambiguous_column(query: Query) -> Faults:
    for found in query.binding.references if "ambiguous" in (query.rejection or "").lower() else ():
        name = found.node.name
        owners = [source for source in found.sources if source.names and source.has(name)]
        if found.node.table or len(owners) < 2 or _is_settled(found):
            continue
        likeliest = _likeliest(query, found, owners)
        is_settled = are_equal(query, found.select, name, owners) or found.node.find_ancestor(exp.Join)
        yield [
            Reading(
                f"Several tables have {name}: {query.show(owner.column(name))} is used.",
                partial(found.node.replace, owner.column(name)),
                is_guess=len(likeliest) < len(owners) and not is_settled,
            )
            for owner in likeliest
        ]


def _is_settled(found: Reference) -> bool:
    name, select = found.node.name.lower(), found.select
    shared = any(
        join.method == "NATURAL" or any(one.name.lower() == name for one in join.args.get("using") or ())
        for join in joins(select)
    )
    is_output = isinstance(found.node.parent, exp.Ordered) and any(
        item.alias.lower() == name for item in select.expressions
    )
    return shared or is_output


def _likeliest(query: Query, found: Reference, owners: list[Source]) -> list[Source]:
    name, other = found.node.name, other_side(found.node)
    if (opposite := query.reference(other)) and opposite.source and found.node.find_ancestor(exp.Join):
        others = [owner for owner in owners if owner is not opposite.source]
        return others[:1] if opposite.node.name == name else others
    if are_equal(query, found.select, name, owners):
        sides = {join.side for join in joins(found.select)} - {""}
        is_counted = found.node.find_ancestor(exp.AggFunc, exp.Is)
        return owners[:1] if not sides or (sides == {"LEFT"} and not is_counted) else owners
    if text := query.text(other):
        holding = [o for o in owners if o.table and (c := o.table.column(name)) and spellings(query, o.table, c, text)]
        owners = holding or owners
    if found.node.find_ancestor(exp.Group, exp.Order):
        selected = (query.reference(item) for item in found.select.expressions)
        meant = {one.source for one in selected if one and one.node.table and one.node.name.lower() == name.lower()}
    else:
        keys = [query.reference(key) for key in groups(found.select) if found.node.parent is found.select]
        meant = {one.source for one in keys if one and one.node.table}
    owners = [owner for owner in owners if owner in meant] or owners
    # Of a key and the name that it leads to, people mean the name.
    links = {owner: owner.table and query.keys.parent_link(owner.table, name) for owner in owners}
    return [o for o in owners if not ((link := links[o]) and any(link.end is one.table for one in owners))] or owners

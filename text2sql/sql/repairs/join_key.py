"""A join on columns that do not exist, or on keys of different things, gets the key between its tables.

Before: SELECT name, total FROM orders AS o JOIN customers AS c ON o.id = c.id
After:  SELECT name, total FROM orders AS o JOIN customers AS c ON o.customer_id = c.id
"""

import re
from functools import partial

from sqlglot import exp

from text2sql.sql.bind import Source
from text2sql.sql.catalog import Column
from text2sql.sql.clauses import conjuncts, equalities, joins
from text2sql.sql.describe import exact
from text2sql.sql.joining import along, condition, join_path
from text2sql.sql.keys import Path, is_unique
from text2sql.sql.query import Faults, Query, Reading
from text2sql.sql.spelling import similar, squashed

Side = tuple[Source, str]


def join_key(query: Query) -> Faults:
    for select, sources in query.selects:
        for test in equalities(select):
            join = next(
                (one for one in joins(select) if any(test is c.unnest() for c in conjuncts(one.args.get("on")))), None
            )
            sides = _sides(query, test, join, sources)
            if not sides or not _is_wrong(query, bool(join and join.side), *sides):
                continue
            (first, _), (second, _) = sorted(sides, key=lambda side: sources.index(side[0]))
            # Beside another condition on the same two tables it is a filter, which need not be a key.
            if any(other is not test and query.sources_in(other) == {first, second} for other in equalities(select)):
                continue
            if not join and (query.rejection or not all(source.has(name) for source, name in sides)):
                continue
            starts = sources[: sources.index(second)] if join and join.this is second.node else [first]
            yield [
                Reading(
                    f"{query.show(test)} is not how these tables join. They join on {along(path)}.",
                    partial(_rejoin, query, select, test, start, path, second),
                    is_guess=all(source.has(name) for source, name in sides),
                )
                for start, path in _ways(query, first, starts, second, [name for _, name in sides])
            ]


def _sides(query: Query, test: exp.EQ, join: exp.Join | None, sources: list[Source]) -> tuple[Side, Side] | None:
    found = []
    for column in (test.this, test.expression):
        owners = [
            s for s in sources if s.alias.lower() == column.table.lower() or (not column.table and s.has(column.name))
        ]
        if len(owners) != 1 or not owners[0].table:
            return None
        found.append((owners[0], column.name))
    return None if found[0][0].table is found[1][0].table else (found[0], found[1])


def _is_wrong(query: Query, is_outer: bool, *sides: Side) -> bool:
    if not all(source.has(name) for source, name in sides):
        return bool(query.rejection)
    (first, own), (second, other) = sides
    assert first.table and second.table
    domains = [query.keys.domain(first.table, own), query.keys.domain(second.table, other)]
    if domains[0] == domains[1]:
        return False
    # An undeclared key is common, and it usually shows in its name.
    if squashed(own) == squashed(other) != "id" and all(domains):
        return False
    if all(domains) and _may_share_a_key(query, *sides):
        return False
    if all(domains):
        return not (squashed(second.table.name) in squashed(own) or squashed(first.table.name) in squashed(other))
    if is_outer:  # It may well look for the rows without a match.
        return False
    # A key beside a plain column may be an undeclared one. Not if they have no value in common.
    columns = [source.table.column(name) for source, name in sides if source.table]
    if not any(domains) or any(column and re.search("(?i)date|time", column.type) for column in columns):
        return False
    are_numbers = all(column and column.is_number for column in columns)  # As text, 2.0 would not be 2.
    names = [(exact(Column(name=name)), exact(s.table)) for s, name in sides if s.table]
    lists = [
        f"SELECT {name if are_numbers else f'CAST({name} AS TEXT)'} FROM {table} WHERE {name} IS NOT NULL"
        for name, table in names
    ]
    is_disjoint = query.look(f"{lists[0]} INTERSECT {lists[1]} LIMIT 1") == ()
    return is_disjoint and all(query.look(f"{one} LIMIT 1") for one in lists)


def _may_share_a_key(query: Query, *sides: Side) -> bool:
    """Two tables without a key between them may be one to one, if each id of one is an id of the other."""
    first, second = (source.table for source, _ in sides)
    assert first and second
    are_keys = all(source.table and is_unique(source.table, [name]) for source, name in sides)
    if not are_keys or squashed(sides[0][1]) != squashed(sides[1][1]):
        return False
    if any(link.end is second for link in query.keys.links(first)):
        return False
    lists = [f"SELECT {exact(Column(name=name))} FROM {exact(source.table)}" for source, name in sides if source.table]
    return any(query.look(f"{one} EXCEPT {other} LIMIT 1") == () for one, other in (lists, lists[::-1]))


def _ways(
    query: Query, first: Source, starts: list[Source], end: Source, written: list[str]
) -> list[tuple[Source, Path]]:
    tables = [source.table for source in starts if source.table and source.table is not end.table]
    paths = query.keys.paths(tables, lambda table: table is end.table)
    ways = [(source, path) for path in paths for source in starts if source.table is path[0].start]
    ways = [way for way in ways if way[0] is first] or ways

    def kept(path: Path) -> int:
        ends = [path[0].pairs[0][0], path[-1].pairs[0][1]]
        return sum(bool(similar(name, ends)) for name in written)

    return [way for way in ways if kept(way[1]) == max(kept(path) for _, path in ways)]


def _rejoin(query: Query, select: exp.Select, test: exp.EQ, start: Source, path: Path, end: Source) -> None:
    before = end.node.parent if isinstance(end.node.parent, exp.Join) else None
    test.replace(condition(path[-1], join_path(query, select, start, path[:-1], before=before), end))

"""Adds tables to a SELECT without changing what its names mean."""

from collections.abc import Sequence

from sqlglot import exp

from text2sql.sql.bind import Reference, Source
from text2sql.sql.catalog import Table
from text2sql.sql.clauses import equalities, joins, other_side
from text2sql.sql.describe import identifier
from text2sql.sql.keys import Link, Path
from text2sql.sql.query import Query


def new_source(table: Table, alias: str = "") -> Source:
    node = exp.Table(this=identifier(table.name), db=identifier(table.schema_name) if table.schema_name else None)
    if alias and alias.lower() != table.name.lower():
        node.set("alias", exp.TableAlias(this=identifier(alias)))
    return Source(alias or table.name, node, table, [column.name for column in table.columns])


def source_of(table: Table, sources: Sequence[Source]) -> Source:
    return next(source for source in sources if source.table is table)


def table_left_out(query: Query, lost: Reference) -> Table | None:
    """The table that a column's qualifier stands for, by its name or its first letters, if the query lacks it."""
    qualifier, own = lost.node.table.lower(), [source.table for source in lost.sources if source.table]
    if not qualifier or any(source.alias.lower() == qualifier for source in lost.sources):
        return None
    named = query.catalog.table(qualifier)
    near = [named] if named else [*own, *(link.end for table in own for link in query.keys.links(table))]
    found = {
        table.full_name: table
        for table in near
        if table.column(lost.node.name) and (named or table.name.lower().startswith(qualifier))
    }
    is_absent = not any(table.full_name in found for table in own)
    return next(iter(found.values())) if len(found) == 1 and is_absent else None


def condition(link: Link, start: Source, end: Source) -> exp.Expr:
    return exp.and_(*(start.column(own).eq(end.column(other)) for own, other in link.pairs), copy=False)


def along(path: Path) -> str:
    text = ", then ".join(map(str, path))
    return f"{text} (inferred from the names)" if any(link.is_inferred for link in path) else text


def join_path(
    query: Query,
    select: exp.Select,
    start: Source,
    path: Path,
    alias: str = "",
    before: exp.Join | None = None,
    is_outer: bool = False,
) -> Source:
    """Joins each table of `path`, and returns the last. After an outer join the new ones are outer too."""
    sources = next(own for one, own in query.selects if one is select)
    around = [own for one, own in query.selects if any(node is select for node in one.find_all(exp.Select))]
    taken = {source.alias.lower() for own in around for source in own}
    side = "LEFT" if is_outer or (isinstance(start.node.parent, exp.Join) and start.node.parent.side) else None
    for link in path:
        name = alias if alias and link is path[-1] else link.end.name
        while name.lower() in taken and name != alias:
            name += "_2"
        end = new_source(link.end, name)
        _keep_meaning(query, select, sources, end)
        present = joins(select)
        at = next((n for n, join in enumerate(present) if join is before), len(present))
        join = exp.Join(this=end.node, on=condition(link, start, end), side=side)
        select.set("joins", [*present[:at], join, *present[at:]])
        start = end
    return start


def are_equal(query: Query, select: exp.Select, name: str, owners: Sequence[Source]) -> bool:
    """Whether the joins make the column `name` the same in all of `owners`."""
    same = {(owners[0], name.lower())}
    pairs = [
        {(found.source, found.node.name.lower()) for found in query.references(test) if found.source}
        for test in equalities(select)
    ]
    for _ in pairs:
        same = same.union(*(pair for pair in pairs if pair & same))
    return all((owner, name.lower()) in same for owner in owners)


def _keep_meaning(query: Query, select: exp.Select, sources: Sequence[Source], added: Source) -> None:
    for found in query.references(select):
        is_exposed = (found.select is select or found.source in sources) and not found.is_stray
        if found.source and is_exposed and not found.node.table and added.has(found.node.name):
            found.node.set("table", found.source.column("_").args.get("table"))
    items: list[exp.Expr] = []
    for item in select.expressions:
        stars = (
            exp.Column(
                this=item.copy() if len(sources) == 1 else exp.Star(), table=source.column("_").args.get("table")
            )
            for source in sources
        )
        items += stars if isinstance(item, exp.Star) else [item]
    select.set("expressions", items)


def would_repeat(query: Query, lost: Reference, source: Source, name: str) -> bool:
    """Whether the column would then be selected twice, or compared with itself. Another table is meant."""
    others = [other_side(lost.node)]
    if lost.node.parent is lost.select or isinstance(lost.node.parent, exp.Alias):
        others += [item.unalias() for item in lost.select.expressions]
    found = (query.reference(node) for node in others)
    return any(one and one.source is source and one.node.name.lower() == name.lower() for one in found)

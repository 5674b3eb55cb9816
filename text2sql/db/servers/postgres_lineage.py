"""The ways in which PostgreSQL shows one table's rows under another name: inheritance, partitions and views."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from text2sql.sql.catalog import Table

EDGES = """SELECT DISTINCT kind, an.nspname, a.relname, bn.nspname, b.relname FROM (
        SELECT 'inherits' AS kind, inhrelid AS one, inhparent AS other FROM pg_inherits
        UNION ALL SELECT 'reads', ev_class, refobjid FROM pg_rewrite r JOIN pg_depend ON objid = r.oid
        WHERE classid = 'pg_rewrite'::regclass AND refclassid = 'pg_class'::regclass AND refobjid <> ev_class
    ) edges
    JOIN pg_class a ON a.oid = one JOIN pg_namespace an ON an.oid = a.relnamespace
    JOIN pg_class b ON b.oid = other JOIN pg_namespace bn ON bn.oid = b.relnamespace
    WHERE a.relkind NOT IN ('i', 'I') AND an.nspname !~ '^pg_' AND an.nspname <> 'information_schema'"""

Graph = Mapping[str, set[str]]


def with_lineage(tables: Sequence[Table], edges: Iterable[tuple[str, str, str]]) -> list[Table]:
    """Each edge is its kind and two full names."""
    parents, children, reads = (defaultdict[str, set[str]](set) for _ in range(3))
    for kind, one, other in edges:
        if kind == "inherits":
            parents[one].add(other)
            children[other].add(one)
        else:
            reads[one].add(other)
    known = {table.full_name for table in tables}

    def lineage(name: str) -> dict[str, tuple[str, ...]]:
        outside = reads[name] - known
        read = outside | _reached(outside, reads)
        found = {
            "ancestors": _reached([name], parents),
            "descendants": _reached([name], children),
            "reads_indirectly": read | _reached(read, parents) | _reached(read, children),
        }
        return {field: tuple(sorted(names & known)) for field, names in found.items()}

    return [table.replace(**lineage(table.full_name)) for table in tables]


def _reached(starts: Iterable[str], graph: Graph) -> set[str]:
    found: set[str] = set()
    todo = list(starts)
    while todo:
        new = graph.get(todo.pop(), set()) - found
        found |= new
        todo += new
    return found

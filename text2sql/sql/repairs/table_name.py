"""A table that is misspelt, or named with the wrong schema, gets its real name.

Before: SELECT count(*) FROM customer
After:  SELECT count(*) FROM customers
"""

from functools import partial

from sqlglot import exp

from text2sql.sql.catalog import Table
from text2sql.sql.joining import new_source
from text2sql.sql.query import Faults, Query, Reading
from text2sql.sql.spelling import may_mean_another_thing, similar


def table_name(query: Query) -> Faults:
    for node in query.binding.unknown_tables if query.rejection else ():
        names = [table.name for table in query.catalog]
        meant = {name for name in names if name.lower() == node.name.lower()} or set(similar(node.name, names))
        tables = [table for table in query.catalog if table.name in meant]
        tables = [table for table in tables if table.schema_name.lower() == node.db.lower()] or tables
        used = [found.node.name for found in query.binding.references if found.source and found.source.node is node]
        fits = {table.full_name: sum(bool(table.column(name)) for name in used) for table in tables}
        yield [
            Reading(
                f"There is no table {query.show(node)}: {table.full_name} is used.",
                partial(_rename, query, node, table),
                is_guess=may_mean_another_thing(node.name, table.name),
            )
            for table in tables
            if fits[table.full_name] == max(fits.values())
        ]


def _rename(query: Query, node: exp.Table, table: Table) -> None:
    real = new_source(table).node
    for column in query.tree.find_all(exp.Column) if not node.alias else ():
        if column.table.lower() == node.name.lower():
            column.set("table", real.this.copy())
            column.set("db", None)
    for part in ("this", "db", "catalog"):
        node.set(part, real.args.get(part))

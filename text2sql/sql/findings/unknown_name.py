"""A table or a column that does not exist, and that no repair could place.

Before: SELECT amount FROM orders
After:  SELECT total FROM orders
"""

from collections.abc import Iterator

from text2sql.errors import nearest
from text2sql.sql.bind import Reference
from text2sql.sql.catalog import Catalog
from text2sql.sql.query import Finding, Query


def unknown_name(query: Query) -> Iterator[Finding]:
    for table in query.binding.unknown_tables if query.rejection else ():
        yield Finding(rule="unknown_table", message=_no_such_table(table.name, query.catalog))
    for lost in query.lost:
        is_text = not query.rejection and not lost.is_stray
        yield Finding(rule="unknown_column", message=_no_such_column(lost, query.catalog, is_text))


def _no_such_table(name: str, catalog: Catalog) -> str:
    names = [table.full_name for table in catalog]
    close = [table.full_name for table in catalog if table.name.lower() == name.lower()] or nearest(name, names, 3)
    return f"There is no table {name}." + (f" Similar: {', '.join(close)}." if close else "")


def _no_such_column(reference: Reference, catalog: Catalog, is_text: bool) -> str:
    name, qualifier = reference.node.name, reference.node.table
    meant = [source for source in reference.sources if qualifier.lower() in ("", source.alias.lower())]
    if qualifier and not meant:
        return f"{qualifier}.{name} is used, but {qualifier} is not in the FROM clause."
    tables = ", ".join(source.table.full_name if source.table else source.alias for source in meant)
    message = f"There is no column {name}" + (f" in {tables}" if tables else "")
    message += ", so SQLite reads it as the text itself." if is_text else "."
    if owners := [table.full_name for table in catalog if table.column(name)]:
        return f"{message} It is in {', '.join(owners[:5])}."
    names = [column for source in meant for column in source.names or ()]
    if close := nearest(name, names, 3):
        return f"{message} Similar: {', '.join(close)}."
    return f"{message} The columns are {', '.join(names)}." if 0 < len(names) <= 15 else message

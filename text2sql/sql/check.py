"""What the catalog can prove about a query, said so that a model or a person can act on it."""

from text2sql.errors import nearest
from text2sql.frozen import Frozen
from text2sql.sql.bind import Reference, bind
from text2sql.sql.catalog import Catalog


class Finding(Frozen):
    rule: str
    message: str


def check(sql: str, catalog: Catalog, ran: bool) -> tuple[Finding, ...]:
    """`ran` says that the engine accepted the query, which clears every name but SQLite's quoted ones."""
    binding = bind(sql, catalog)
    if binding is None:
        return ()
    findings = [
        Finding(rule="unknown_table", message=_no_such_table(table.name, catalog))
        for table in binding.unknown_tables
        if not ran
    ]
    for reference in binding.unknown_columns:
        column = reference.node
        if not ran or (catalog.dialect == "sqlite" and column.this.args.get("quoted") and not column.table):
            findings.append(Finding(rule="unknown_column", message=_no_such_column(reference, catalog, ran)))
    return tuple(dict.fromkeys(findings))


def _no_such_table(name: str, catalog: Catalog) -> str:
    names = [table.full_name for table in catalog]
    close = [table.full_name for table in catalog if table.name.lower() == name.lower()] or nearest(name, names, 3)
    return f"There is no table {name}." + (f" Similar: {', '.join(close)}." if close else "")


def _no_such_column(reference: Reference, catalog: Catalog, ran: bool) -> str:
    name, qualifier = reference.node.name, reference.node.table
    meant = [source for source in reference.sources if qualifier.lower() in ("", source.alias.lower())]
    if qualifier and not meant:
        return f"{qualifier}.{name} is used, but {qualifier} is not in the FROM clause."
    tables = ", ".join(source.table.full_name if source.table else source.alias for source in meant)
    message = f"There is no column {name}" + (f" in {tables}" if tables else "")
    message += ", so SQLite reads it as the text itself." if ran else "."
    if owners := [table.full_name for table in catalog if table.column(name)]:
        return f"{message} It is in {', '.join(owners[:5])}."
    names = [column for source in meant for column in source.names or ()]
    if close := nearest(name, names, 3):
        return f"{message} Similar: {', '.join(close)}."
    return f"{message} The columns are {', '.join(names)}." if 0 < len(names) <= 15 else message

"""Tables as a model reads them: CREATE TABLE statements in the database's dialect."""

import re
from functools import cache

from sqlglot import Dialect, exp, transpile

from text2sql.sql.catalog import Catalog, Column, ForeignKey, Table

RESERVED = frozenset(
    """add all alter analyze and any array as asc between both by case cast check collate column commit constraint
    create cross current_date current_time current_timestamp default delete desc describe distinct do drop else
    end escape except exists false fetch for foreign from full grant group having in index inner insert intersect
    into is isnull join lambda lateral leading left like limit natural not notnull null offset on only or order
    outer pivot placing primary qualify references returning right select set show some summarize table then to
    trailing transaction true union unique unpivot update user using values when where window with""".split()
)

DIALECT_NAMES = {
    "sqlite": "SQLite",
    "duckdb": "DuckDB",
    "postgres": "PostgreSQL",
    "mysql": "MySQL",
    "tsql": "SQL Server",
    "bigquery": "BigQuery",
    "clickhouse": "ClickHouse",
    "starrocks": "StarRocks",
    "": "standard SQL",
}
CASE_MATTERS = ("postgres", "redshift", "snowflake", "oracle")
MAX_COMMENT = 400
MAX_FACT = 1200


@cache
def quote(name: str, dialect: str) -> str:
    """Quotes a name only if it needs that: a model copies what it sees, and SQLite misreads a wrong quoted name."""
    written, rules = identifier(name), Dialect.get_or_raise(dialect)
    if dialect in CASE_MATTERS and rules.case_sensitive(name):
        written.set("quoted", True)
    return written.sql(rules)


def dialect_name(dialect: str) -> str:
    return DIALECT_NAMES.get(dialect, dialect.title())


def identifier(name: str) -> exp.Identifier:
    return exp.Identifier(this=name, quoted=not re.fullmatch(r"[^\W\d]\w*", name) or name.lower() in RESERVED)


def quote_table(table: Table, dialect: str) -> str:
    return ".".join(quote(part, dialect) for part in (table.schema_name, table.name) if part)


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def describe(table: Table, catalog: Catalog) -> str:
    dialect = catalog.dialect
    items = [(_column(column, table, catalog), _remark(column)) for column in table.columns]
    if len(table.primary_key) > 1:
        items.append((f"PRIMARY KEY ({_names(table.primary_key, dialect)})", ""))
    items += [
        (f"FOREIGN KEY ({_names(key.columns, dialect)}) {_references(key, catalog)}", "")
        for key in table.foreign_keys
        if len(key.columns) > 1
    ]
    kind = "VIEW" if table.is_view else "TABLE"
    lines = [_commented(f"CREATE {kind} {quote_table(table, dialect)} (", _one_line(table.comment))]
    lines += [f"  -- {_one_line(fact.text, MAX_FACT)}" for fact in table.facts if table.shows_facts]
    for position, (code, remark) in enumerate(items, 1):
        lines.append(_commented(f"  {code}{',' if position < len(items) else ''}", remark))
    if table.columns_left_out:
        lines.append(f"  -- {table.columns_left_out} more columns are not shown")
    return "\n".join([*lines, ");"])


def _column(column: Column, table: Table, catalog: Catalog) -> str:
    parts = [quote(column.name, catalog.dialect), column.type]
    if table.primary_key == (column.name,):
        parts.append("PRIMARY KEY")
    parts += [_references(key, catalog) for key in table.foreign_keys if key.columns == (column.name,)]
    return " ".join(filter(None, parts))


def _references(key: ForeignKey, catalog: Catalog) -> str:
    target = catalog.table(key.table)
    name = quote_table(target, catalog.dialect) if target else key.table
    text = f"REFERENCES {name}({_names(key.references, catalog.dialect)})"
    return f"{text} /* inferred */" if key.is_inferred else text


def _remark(column: Column) -> str:
    examples = f"e.g. {', '.join(map(literal, column.examples))}" if column.examples else ""
    facts = [_one_line(fact.text, MAX_FACT) for fact in column.facts if column.shows_facts]
    return "; ".join(filter(None, [_one_line(column.comment), examples, *facts]))


def _names(names: tuple[str, ...], dialect: str) -> str:
    return ", ".join(quote(name, dialect) for name in names)


def _commented(code: str, remark: str) -> str:
    return f"{code} -- {remark}" if remark else code


def _one_line(text: str, limit: int = MAX_COMMENT) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[:limit] + "…"


def standard(sql: str, dialect: str) -> str:
    """One of our own queries, written as for DuckDB with `exact` names, in `dialect`."""
    return sql if dialect in ("sqlite", "duckdb") else transpile(sql, "duckdb", dialect)[0]


def exact(item: Table | Column) -> str:
    parts = (item.schema_name, item.name) if isinstance(item, Table) else (item.name,)
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts if part)

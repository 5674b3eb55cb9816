"""The tables of each source, with the types that they have for DuckDB."""

import datetime as dt
import re
import threading
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Any, Protocol

from text2sql.db.database import Database, RowStream
from text2sql.errors import QueryError
from text2sql.sql.catalog import Catalog, Column, Table
from text2sql.sql.describe import exact

ROWS_SAMPLED = 2000
DECIMAL = re.compile(r"(?i)(?:num\w*|dec\w*)\((\d+)(?:, ?(\d+))?\)")
PLAIN_TEXT = re.compile(
    r"(?i)(LowCardinality\()?(Nullable\()?(n?varchar|character varying|(tiny|medium|long)?text|string)"
)


class Member(Protocol):
    """One source, behind its own guard and with its own hiding."""

    @property
    def database(self) -> Database: ...

    @property
    def identity(self) -> object: ...

    @property
    def catalog(self) -> Catalog: ...

    def stream(
        self, sql: str, timeout: float, cancelled: threading.Event | None = None
    ) -> AbstractContextManager[RowStream]: ...


@dataclass(frozen=True)
class Remote:
    source: str
    dialect: str
    table: Table
    """As its source has it."""
    shown: Table
    kinds: Mapping[str, str]
    """By column, in lower case: what the source can work out of it just as DuckDB would. Empty for nothing."""


def remotes_of(source: str, member: Member) -> list[Remote]:
    catalog, found = member.catalog, []
    for table in catalog:
        if catalog.dialect == "duckdb":
            typed = [(column.type, "") for column in table.columns]
        elif catalog.dialect == "sqlite":
            typed = list(map(_sqlite_type, table.columns, _first_cells(member, table)))
        else:
            typed = [_server_type(column, catalog.dialect) for column in table.columns]
        shown = table.replace(
            schema_name=source,
            name=_name(table),
            columns=tuple(column.replace(type=kind) for column, (kind, _) in zip(table.columns, typed, strict=True)),
            foreign_keys=tuple(
                key.replace(table=f"{source}.{_name(target)}")
                for key in table.foreign_keys
                if (target := catalog.table(key.table))
            ),
            ddl="",
        )
        kinds = {column.name.lower(): kind for column, (_, kind) in zip(table.columns, typed, strict=True)}
        found.append(Remote(source, catalog.dialect, table, shown, kinds))
    return found


def _name(table: Table) -> str:
    return f"{table.schema_name}__{table.name}" if table.schema_name else table.name


def _server_type(column: Column, dialect: str) -> tuple[str, str]:
    written = column.type.upper()
    if written.endswith("]") or re.search(r"^(ARRAY|MAP|STRUCT|ROW|TUPLE|JSON|VARIANT|OBJECT)", written):
        return "JSON", ""
    if column.is_integer:
        return ("HUGEINT" if re.search("BIG.*UNSIGNED|UINT64", written) else "BIGINT"), "number"
    if (decimal := DECIMAL.search(written)) and int(decimal[1]) <= 38:
        return f"DECIMAL({decimal[1]}, {decimal[2] or 0})", "number"
    if column.is_number:  # In single precision, 0.1 is another number.
        return "DOUBLE", "" if re.search(r"REAL|FLOAT(32|4)?\)?$", written) else "number"
    if re.search("TIMESTAMP.*(WITH TIME ZONE|TZ$)", written) and "NTZ" not in written:
        return "TIMESTAMP WITH TIME ZONE", "instant" if dialect == "postgres" else ""
    if "TIMESTAMP" in written or "DATETIME" in written or (written == "DATE" and dialect == "oracle"):
        is_an_instant = dialect == "clickhouse" or (
            written == "TIMESTAMP" and dialect in ("bigquery", "spark", "databricks")
        )
        return (
            ("TIMESTAMP WITH TIME ZONE", "") if is_an_instant else ("TIMESTAMP", "time" if dialect != "oracle" else "")
        )
    if column.is_date:
        return "DATE", "date"
    if written.startswith("BOOL"):
        return "BOOLEAN", "truth"
    if re.search("BYTE|BLOB|BINARY", written):
        return "BLOB", ""
    # CHAR(n) is padded, and an enum or citext has an order of its own.
    return "VARCHAR", "text" if PLAIN_TEXT.match(written) or (dialect == "mysql" and column.is_text) else ""


def _first_cells(member: Member, table: Table) -> list[Sequence[Any]]:
    rows = []
    with suppress(QueryError), member.stream(f"SELECT * FROM {exact(table)} LIMIT {ROWS_SAMPLED}", 10) as (_, fetch):
        rows = fetch(ROWS_SAMPLED)
    return [[row[n] for row in rows if row[n] is not None] for n in range(len(table.columns))]


def _sqlite_type(column: Column, cells: Sequence[Any]) -> tuple[str, str]:
    """Any column may hold anything, so its first cells decide. A later one that does not fit is an error."""
    types = set(map(type, cells))
    if types <= {int, float} and (types or column.is_number):
        is_whole = float not in types and (column.is_integer or not column.is_number)
        return ("BIGINT" if is_whole else "DOUBLE"), "number"
    if types <= {str} and column.is_date:
        with suppress(ValueError):
            if not any(dt.datetime.fromisoformat(cell).tzinfo for cell in cells) and all(
                cell[4:5] == "-" for cell in cells
            ):
                return ("DATE", "date") if all(len(cell) == 10 for cell in cells) else ("TIMESTAMP", "")
    if types == {bytes}:
        return "BLOB", ""
    return "VARCHAR", "text" if types <= {str} and column.is_text else ""

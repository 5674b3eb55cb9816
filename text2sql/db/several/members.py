"""The tables of each source, with the types that they have for DuckDB."""

import datetime as dt
import re
import threading
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from text2sql.db.database import Database, RowStream
from text2sql.db.result import Row
from text2sql.errors import QueryError
from text2sql.sql.access.derived import is_derived
from text2sql.sql.catalog import Catalog, Column, Table
from text2sql.sql.describe import exact

ROWS_SAMPLED = 2000
SECONDS_TO_LOOK = 30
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
    reading: str
    """A query for its rows, in standard SQL."""
    is_read_as_stored: bool


class Typed(NamedTuple):
    type: str
    kind: str = ""
    read_as: str = "{}"


POSTGRES_TYPES = {
    "MONEY": Typed("DECIMAL(38, 4)", "number", "CAST({} AS DECIMAL(38, 4))"),
    "TIME WITHOUT TIME ZONE": Typed("TIME"),
    "INTERVAL": Typed("INTERVAL", "", "CAST(EXTRACT(EPOCH FROM {}) AS TEXT) || ' seconds'"),
    **dict.fromkeys(("CHAR", "CHARACTER", "BPCHAR"), Typed("VARCHAR", "text", "CAST({} AS TEXT)")),  # Less its padding.
}


def remotes_of(source: str, member: Member) -> list[Remote]:
    catalog, found = member.catalog, []
    for table in catalog:
        if catalog.dialect == "duckdb":
            typed = [_duckdb_type(column, table) for column in table.columns]
        elif catalog.dialect == "sqlite":
            typed = list(map(_sqlite_type, table.columns, _telling_cells(member, table)))
        else:
            typed = [_server_type(column, catalog.dialect) for column in table.columns]
        pairs = list(zip(table.columns, typed, strict=True))
        shown = table.replace(
            schema_name=source,
            name=_name(table),
            columns=tuple(column.replace(type=one.type) for column, one in pairs),
            foreign_keys=tuple(
                key.replace(table=f"{source}.{_name(target)}")
                for key in table.foreign_keys
                if (target := catalog.table(key.table))
            ),
            ddl="",
            is_view=is_derived(table),
            ancestors=_in_source(table.ancestors, source, catalog),
            descendants=_in_source(table.descendants, source, catalog),
            reads_indirectly=_in_source(table.reads_indirectly, source, catalog),
        )
        kinds = {column.name.lower(): one.kind for column, one in pairs}
        items = ", ".join(f"{one.read_as.format(exact(column))} AS {exact(column)}" for column, one in pairs)
        reading, is_as_stored = f"SELECT {items} FROM {exact(table)}", all(one.read_as == "{}" for one in typed)
        found.append(Remote(source, catalog.dialect, table, shown, kinds, reading, is_as_stored))
    return found


def _in_source(names: Sequence[str], source: str, catalog: Catalog) -> tuple[str, ...]:
    return tuple(f"{source}.{_name(table)}" for table in map(catalog.table, names) if table)


def _name(table: Table) -> str:
    return f"{table.schema_name}__{table.name}" if table.schema_name else table.name


def _duckdb_type(column: Column, table: Table) -> Typed:
    is_collated = column.type == "VARCHAR" and "COLLATE" in table.ddl.upper()
    return Typed(column.type, read_as="{} COLLATE C" if is_collated else "{}")


def _server_type(column: Column, dialect: str) -> Typed:
    written = column.type.upper()
    if written.endswith("]") or re.search(r"^(ARRAY|MAP|STRUCT|ROW|TUPLE|JSON|VARIANT|OBJECT)", written):
        return Typed("JSON")
    if dialect == "postgres" and (own := POSTGRES_TYPES.get(re.sub(r"\(\d+\)", "", written))):
        return own
    if written == "TIME" and dialect != "mysql":
        return Typed("TIME")
    if column.is_integer:
        return Typed(("HUGEINT" if re.search("BIG.*UNSIGNED|UINT64", written) else "BIGINT"), "number")
    if (decimal := DECIMAL.search(written)) and int(decimal[1]) <= 38:
        return Typed(f"DECIMAL({decimal[1]}, {decimal[2] or 0})", "number")
    if column.is_number:  # In single precision, 0.1 is another number.
        return Typed("DOUBLE", "" if re.search(r"REAL|FLOAT(32|4)?\)?$", written) else "number")
    if re.search("TIMESTAMP.*(WITH TIME ZONE|TZ$)", written) and "NTZ" not in written:
        return Typed("TIMESTAMP WITH TIME ZONE", "instant" if dialect == "postgres" else "")
    if "TIMESTAMP" in written or "DATETIME" in written or (written == "DATE" and dialect == "oracle"):
        is_an_instant = dialect == "clickhouse" or (
            written == "TIMESTAMP" and dialect in ("bigquery", "spark", "databricks")
        )
        if is_an_instant:
            return Typed("TIMESTAMP WITH TIME ZONE")
        return Typed("TIMESTAMP", "time" if dialect != "oracle" else "")
    if column.is_date:
        return Typed("DATE", "date")
    if written.startswith("BOOL"):
        return Typed("BOOLEAN", "truth")
    if re.search("BYTE|BLOB|BINARY", written):
        return Typed("BLOB")
    # CHAR(n) is padded, and an enum or citext has an order of its own.
    return Typed("VARCHAR", "text" if PLAIN_TEXT.match(written) or (dialect == "mysql" and column.is_text) else "")


def _telling_cells(member: Member, table: Table) -> list[list[Any]]:
    """Of SQLite, where any column may hold anything: its first cells, and from all rows one that may not fit."""
    odd = [
        f"max(CASE WHEN {name} IS NOT date({name}) THEN {name} END)" if column.is_date else f"max({name})"
        for column, name in zip(table.columns, map(exact, table.columns), strict=True)
    ]
    rows: list[Row] = []
    for sql in (f"* FROM {exact(table)} LIMIT {ROWS_SAMPLED}", f"{', '.join(odd)} FROM {exact(table)}"):
        with suppress(QueryError), member.stream(f"SELECT {sql}", SECONDS_TO_LOOK) as (_, fetch):
            rows += fetch(ROWS_SAMPLED)
    return [[row[n] for row in rows if row[n] is not None] for n in range(len(table.columns))]


def _sqlite_type(column: Column, found: Sequence[Any]) -> Typed:
    """Among numbers and dates, an empty text is NULL."""
    cells = found if column.is_text and not column.is_date else [cell for cell in found if cell != ""]
    types, read_as = set(map(type, cells)), "{}" if len(cells) == len(found) else "NULLIF({}, '')"
    if types <= {int, float} and (types or column.is_number):
        is_whole = float not in types and (column.is_integer or not column.is_number)
        return Typed("BIGINT" if is_whole else "DOUBLE", "number", read_as)
    if types <= {str} and column.is_date:
        with suppress(ValueError):
            if all(not dt.datetime.fromisoformat(cell).tzinfo and cell[4:5] == "-" for cell in cells):
                are_days = all(len(cell) == 10 for cell in cells)
                return Typed("DATE", "date", read_as) if are_days else Typed("TIMESTAMP", "", read_as)
    if types == {bytes}:
        return Typed("BLOB")
    return Typed("VARCHAR", "text" if types <= {str} and column.is_text else "")

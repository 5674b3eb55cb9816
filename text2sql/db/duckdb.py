import glob
import re
import tempfile
import threading
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import duckdb

from text2sql.db.database import Cursor, FileDatabase, TableStats
from text2sql.db.duckdb_times import ExactTimes
from text2sql.db.memory import engine_megabytes
from text2sql.errors import DatabaseUnavailable, QueryError, QueryRefused
from text2sql.sql.catalog import Column, ForeignKey, Table
from text2sql.sql.parse import split

SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    # A large query spills to disk, by default beside the user's file. Queries may read this folder.
    "temp_directory": str(Path(tempfile.gettempdir()) / f"text2sql-{uuid.uuid4().hex}"),
    "memory_limit": f"{engine_megabytes()}MiB",
}
DATA_FILE = re.compile(r"""(?i)['"]((?:[^'"]|'')+\.(?:parquet|csv|csv\.gz))['"]""")
_opening = threading.Lock()

OURS = "database_name = current_database()"


class DuckDBDatabase(FileDatabase):
    dialect = "duckdb"
    log_suffix = ".wal"
    driver_errors = (duckdb.Error,)

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """DuckDB shares one instance among a file's open connections."""
        with ExitStack() as stack:
            with suppress(QueryError):  # Each query then says why.
                stack.enter_context(closing(self._connect(0)))
            yield

    def _connect(self, timeout: float) -> duckdb.DuckDBPyConnection:
        try:
            with _opening:
                connection = duckdb.connect(str(self.path), read_only=True, config=SETTINGS)
                if not connection.execute("SELECT current_setting('lock_configuration')").fetchall()[0][0]:
                    self._lock(connection)
                return connection
        except duckdb.Error as error:
            if "different configuration" in str(error) or "lock on file" in str(error):
                raise DatabaseUnavailable(
                    f"{self.path.name} is open for writing elsewhere, and DuckDB then admits no reader. "
                    "Close that connection first."
                ) from error
            raise DatabaseUnavailable(str(error)) from error

    def _lock(self, connection: duckdb.DuckDBPyConnection) -> None:
        """Of all files, only those that the database's own views read stay open, as dbt's external models need."""
        if files := self._files_of_views(connection):
            connection.execute("SET GLOBAL file_search_path = ?", [str(self.path.parent)])
            connection.execute("SET GLOBAL allowed_paths = ?", [files])
        connection.execute("SET enable_external_access = false; SET lock_configuration = true")

    def _files_of_views(self, connection: duckdb.DuckDBPyConnection) -> list[str]:
        views = connection.execute(f"SELECT sql FROM duckdb_views() WHERE {OURS} AND NOT internal").fetchall()
        named = {name.replace("''", "'") for (sql,) in views for name in DATA_FILE.findall(sql) if "://" not in name}
        paths = [str(folder / name) for name in named for folder in (Path(), Path.cwd(), self.path.parent)]
        return [*paths, *(file for path in paths for file in glob.glob(path, recursive=True))]  # noqa: PTH207

    def _execute(self, connection: duckdb.DuckDBPyConnection, sql: str) -> Cursor:
        return run_select(connection, sql)

    def _prepare(self, connection: duckdb.DuckDBPyConnection, sql: str) -> None:
        connection.sql(single_select(connection, sql))  # A relation is bound at once, and run only when read.

    def table_stats(self) -> dict[str, TableStats]:
        stats = super().table_stats()
        sizes = f"SELECT schema_name, table_name, estimated_size FROM duckdb_tables() WHERE {OURS}"
        for schema, table, rows in self._rows(sizes):
            if (name := self._full_name(schema, table)) in stats:
                stats[name] = stats[name]._replace(rows=rows)
        return stats

    def own_functions(self) -> list[str]:
        return [name for (name,) in self._rows("SELECT function_name FROM duckdb_functions() WHERE NOT internal")]

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        columns = defaultdict(list)
        for schema, table, name, kind, comment in self._rows(
            "SELECT schema_name, table_name, column_name, data_type, comment FROM duckdb_columns() "
            f"WHERE {OURS} AND NOT internal ORDER BY column_index"
        ):
            columns[schema, table].append(Column(name=name, type=kind, comment=comment or ""))
        primary_keys, foreign_keys = {}, defaultdict(list)
        for schema, table, own, target, references in self._rows(
            "SELECT schema_name, table_name, constraint_column_names, referenced_table, referenced_column_names "
            f"FROM duckdb_constraints() WHERE {OURS} AND constraint_type IN ('PRIMARY KEY', 'FOREIGN KEY') "
            "ORDER BY constraint_index"
        ):
            if target:  # DuckDB has no keys across schemas.
                full_name = target if schema == "main" else f"{schema}.{target}"
                foreign_keys[schema, table].append(ForeignKey(columns=own, table=full_name, references=references))
            else:
                primary_keys[schema, table] = tuple(own)
        tables = [
            Table(
                name=name,
                schema_name="" if schema == "main" else schema,
                columns=tuple(columns[schema, name]),
                primary_key=primary_keys.get((schema, name), ()),
                foreign_keys=tuple(foreign_keys[schema, name]),
                comment=comment or "",
                is_view=is_view,
                ddl=(ddl or "").rstrip(";\n"),
            )
            for schema, name, comment, ddl, is_view in self._rows(
                f"SELECT schema_name, table_name, comment, sql, false FROM duckdb_tables() WHERE {OURS} UNION ALL "
                f"SELECT schema_name, view_name, comment, sql, true FROM duckdb_views() WHERE {OURS} "
                "AND NOT internal ORDER BY 1, 2"
            )
        ]
        return self._without_broken_views(tables, warnings)


def single_select(connection: duckdb.DuckDBPyConnection, sql: str) -> duckdb.Statement | str:
    # A locked connection still allows temporary tables and stacked statements.
    statements = connection.extract_statements(sql)
    if [statement.type for statement in statements] == [duckdb.StatementType.SELECT]:
        return statements[0]
    # A PIVOT with no IN list is several statements to DuckDB, which first makes a temporary type of the values.
    # So is a CREATE that holds one. Its parser tells them apart, since only a query can stand in EXISTS.
    if len(pieces := split(sql, "duckdb")) == 1:
        query = sql[pieces[0][0].start : pieces[0][-1].end + 1]
        with suppress(duckdb.ParserException):
            connection.extract_statements(query)  # Alone too, so it cannot close our parenthesis.
            connection.extract_statements(f"SELECT EXISTS (\n{query}\n)")
            return query
    raise QueryRefused("Refused: DuckDB does not read this as a single SELECT statement.")


def run_select(connection: duckdb.DuckDBPyConnection, sql: str, names: list[str] | None = None) -> Cursor:
    """`names` replace those of its columns."""
    statement = single_select(connection, sql)
    relation = connection.sql(statement)
    if names is None and not ExactTimes.is_needed(relation):
        return connection.execute(statement)
    (tokens,) = split(sql, "duckdb")
    return ExactTimes(connection, sql[tokens[0].start : tokens[-1].end + 1], relation.types, names or relation.columns)

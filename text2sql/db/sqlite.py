import re
import sqlite3
from itertools import groupby

from text2sql.db.database import Cursor, FileDatabase
from text2sql.errors import QueryError
from text2sql.sql.catalog import Column, ForeignKey, Table
from text2sql.sql.describe import literal

READ_ACTIONS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE)
READ_PRAGMAS = ("table_info", "table_xinfo", "table_list", "foreign_key_list", "index_list", "index_info")
MAX_VALUE_BYTES = 256 * 2**20
# What the full-text and R-tree modules keep beside a virtual table.
SHADOW_SUFFIXES = "data idx content docsize config segments segdir stat node parent rowid".split()


class SQLiteDatabase(FileDatabase):
    dialect = "sqlite"
    driver_errors = (sqlite3.Error, sqlite3.Warning)

    def _connect(self, timeout: float) -> sqlite3.Connection:
        # Read-only mode still allows ATTACH and VACUUM INTO, hence the authorizer.
        connection = sqlite3.connect(
            f"{self.path.as_uri()}?mode=ro", uri=True, timeout=min(timeout, 5), isolation_level=None
        )
        connection.text_factory = self.decode
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
        connection.set_authorizer(_authorize)
        return connection

    @staticmethod
    def decode(text: bytes) -> str:
        return text.decode(errors="replace")

    def _execute(self, connection: sqlite3.Connection, sql: str) -> Cursor:
        return connection.execute(sql)

    def _prepare(self, connection: sqlite3.Connection, sql: str) -> None:
        connection.execute(f"EXPLAIN {sql.lstrip('; ')}")

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        entries = self._rows(
            "SELECT name, type, sql FROM sqlite_master "
            "WHERE type IN ('table', 'view') AND substr(name, 1, 7) != 'sqlite_' ORDER BY rowid"
        )
        virtual = [name for name, _, ddl in entries if ddl.upper().startswith("CREATE VIRTUAL")]
        shadows = {f"{name}_{suffix}" for name in virtual for suffix in SHADOW_SUFFIXES}
        tables = {}
        for name, kind, ddl in entries:
            if name not in shadows:
                try:
                    tables[name.lower()] = self._read_table(name, kind == "view", ddl)
                except QueryError as error:
                    warnings.append(f"The {kind} {name} cannot be read and was left out: {error}")
        return [table.replace(foreign_keys=self._read_keys(table, tables)) for table in tables.values()]

    def _read_table(self, name: str, is_view: bool, ddl: str) -> Table:
        rows = self._rows(f"SELECT name, type, pk FROM pragma_table_xinfo({literal(name)}) WHERE hidden != 1")
        comments = _comments(ddl)
        return Table(
            name=name,
            columns=tuple(
                Column(name=column, type=kind, comment=comments.get(column.lower(), "")) for column, kind, _ in rows
            ),
            primary_key=tuple(row[0] for row in sorted(rows, key=lambda row: row[2]) if row[2]),
            comment=comments.get("", ""),
            is_view=is_view,
            ddl=ddl,
        )

    def _read_keys(self, table: Table, tables: dict[str, Table]) -> tuple[ForeignKey, ...]:
        if "references" not in table.ddl.lower():
            return ()
        rows = self._rows(
            f'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list({literal(table.name)}) '
            "ORDER BY id DESC, seq"
        )
        keys = []
        for (_, target_name), group in groupby(rows, lambda row: row[:2]):
            own, other = zip(*(row[2:] for row in group), strict=True)
            target = tables.get(target_name.lower())
            if target is None:  # SQLite accepts a key to a table or column that does not exist.
                continue
            found = [target.column(name) for name in (other if all(other) else target.primary_key)]
            references = tuple(column.name for column in found if column)
            if len(references) == len(own):
                keys.append(ForeignKey(columns=own, table=target.name, references=references))
        return tuple(dict.fromkeys(keys))


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    if action in READ_ACTIONS:
        allowed = True
    elif action == sqlite3.SQLITE_FUNCTION:
        allowed = second not in ("load_extension", "fts3_tokenizer")
    elif action == sqlite3.SQLITE_PRAGMA:
        allowed = first in READ_PRAGMAS or (first in ("data_version", "page_size") and second is None)
    elif action == sqlite3.SQLITE_UPDATE and first == "sqlite_master":
        return sqlite3.SQLITE_IGNORE  # Asked, and never done, when a virtual table such as json_each starts.
    else:
        allowed = False
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _comments(ddl: str) -> dict[str, str]:
    """SQLite has no COMMENT ON, so people end a column's line with one. The table's has the key ''."""
    comments = {}
    for number, line in enumerate(ddl.splitlines()):
        match = re.match(r"""((?:'[^']*'|"[^"]*"|[^'"])*?)(?:--(.*)|/\*(.*?)\*/)""", line)
        name = match and re.match(r"""[\s,(]*(?:"([^"]+)"|`([^`]+)`|\[([^\]]+)\]|(\w+))""", match[1])
        if match and name:
            key = next(filter(None, name.groups())).lower() if number else ""
            comments[key] = (match[2] or match[3] or "").strip()
    return comments

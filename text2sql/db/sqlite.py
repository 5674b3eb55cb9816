import os
import re
import sqlite3
from collections import defaultdict
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from text2sql.db.database import Cursor, FileDatabase, left_out
from text2sql.db.memory import MAX_CELL_BYTES, engine_megabytes, is_memory_capped
from text2sql.db.result import Row
from text2sql.db.sqlite_collations import add_stand_ins, own_collations
from text2sql.errors import QueryError
from text2sql.sql.catalog import Column, ForeignKey, Table
from text2sql.sql.describe import literal

READ_ACTIONS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE)
WRITE_ACTIONS = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
RTREE_SUFFIXES = ("_node", "_parent", "_rowid")
READ_PRAGMAS = "table_info table_xinfo table_list foreign_key_list index_list index_info index_xinfo".split()
MANY_TABLES = 100
MAX_SPARES = 4
# A view or a virtual table may be broken, and would fail a query on all, so those are read one by one.
PLAIN_TABLES = "m.type = 'table' AND m.sql NOT LIKE 'CREATE VIRTUAL%'"
COLUMNS = """SELECT m.name, p.name, p.type, pk FROM sqlite_master m CROSS JOIN pragma_table_xinfo(m.name) p
    WHERE {which} AND hidden != 1"""
KEYS = """SELECT m.name, id, "table", "from", "to" FROM sqlite_master m CROSS JOIN pragma_foreign_key_list(m.name)
    WHERE {which} ORDER BY id DESC, seq"""
# What the full-text and R-tree modules keep beside a virtual table.
SHADOW_SUFFIXES = "data idx content docsize config segments segdir stat node parent rowid".split()


class _Connection(sqlite3.Connection):
    """Closing it hands it back to `spares`, if it has any."""

    spares: "list[_Connection] | None" = None
    last: sqlite3.Cursor | None = None

    def close(self) -> None:
        if self.spares is None or len(self.spares) >= MAX_SPARES:
            return super().close()
        if self.last:
            self.last.close()  # It holds a read lock until then.
        self.last = None
        return self.spares.append(self)


class SQLiteDatabase(FileDatabase):
    dialect = "sqlite"
    log_suffix = "-wal"
    driver_errors = (sqlite3.Error, sqlite3.Warning)
    _spares: tuple[object, list[_Connection]] | None = None
    """A new connection parses the whole schema, so they are used again while the file is the same."""

    def _connect(self, timeout: float) -> _Connection:
        spares = self._spares[1] if self._spares and self._spares[0] == self._version() else None
        with suppress(IndexError):
            return (spares or []).pop()
        # Read-only mode still allows ATTACH and VACUUM INTO, hence the authorizer.
        connection = sqlite3.connect(
            f"{self.path.as_uri()}?mode=ro",
            uri=True,
            timeout=min(timeout, 5),
            isolation_level=None,
            check_same_thread=False,
            factory=_Connection,
        )
        if is_memory_capped():
            connection.execute(f"PRAGMA hard_heap_limit = {engine_megabytes() << 20}")
        connection.spares = spares
        connection.text_factory = self.decode
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_CELL_BYTES)
        connection.set_authorizer(_authorize)
        with suppress(sqlite3.DatabaseError):  # The query then says what is wrong with the file.
            add_stand_ins(connection)
        return connection

    @staticmethod
    def decode(text: bytes) -> str:
        return text.decode(errors="replace")

    def _execute(self, connection: _Connection, sql: str) -> Cursor:
        connection.last = connection.execute(sql)
        return connection.last

    def _prepare(self, connection: _Connection, sql: str) -> None:
        self._execute(connection, f"EXPLAIN {sql.lstrip('; ')}")

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        entries = self._rows(
            "SELECT name, type, sql FROM sqlite_master "
            "WHERE type IN ('table', 'view') AND substr(name, 1, 7) != 'sqlite_' ORDER BY rowid"
        )
        # An idle connection keeps a write-ahead log open, and on Windows keeps the file from being replaced.
        is_harmless = os.name == "posix" and not Path(f"{self.path}{self.log_suffix}").exists()
        self._spares = (self._version(), []) if is_harmless or len(entries) > MANY_TABLES else None
        columns, keys = (self._of_all_tables(pragma) for pragma in (COLUMNS, KEYS))
        virtual = [name for name, _, ddl in entries if ddl.upper().startswith("CREATE VIRTUAL")]
        shadows = {f"{name}_{suffix}" for name in virtual for suffix in SHADOW_SUFFIXES}
        warnings += [
            f"The collation {name} is not known here. Text in it is compared without case and accents."
            for name in sorted(own_collations([ddl for _, _, ddl in entries]))
        ]
        tables = {}
        for name, kind, ddl in entries:
            if name not in shadows:
                try:
                    rows = columns.get(name) or self._of_all_tables(COLUMNS, f"m.name = {literal(name)}").get(name, [])
                    tables[name.lower()] = self._read_table(name, kind == "view", ddl, rows)
                except QueryError as error:
                    warnings.append(left_out(name, kind == "view", error))
        return [table.replace(foreign_keys=_keys(keys.get(table.name, []), tables)) for table in tables.values()]

    def _of_all_tables(self, query: str, which: str = PLAIN_TABLES) -> dict[str, list[Row]]:
        found = defaultdict(list)
        for name, *rest in self._rows(query.replace("{which}", which)):
            found[name].append(tuple(rest))
        return found

    def _read_table(self, name: str, is_view: bool, ddl: str, rows: list[Row]) -> Table:
        comments = _comments(ddl) if "--" in ddl or "/*" in ddl else {}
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


def _keys(rows: list[Row], tables: dict[str, Table]) -> tuple[ForeignKey, ...]:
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


def _authorize(action: int, first: str | None, second: str | None, schema: str | None, *_: str | None) -> int:
    if action in READ_ACTIONS:
        allowed = True
    elif action == sqlite3.SQLITE_FUNCTION:
        allowed = second not in ("load_extension", "fts3_tokenizer")
    elif action == sqlite3.SQLITE_PRAGMA:
        allowed = first in READ_PRAGMAS or (first in ("data_version", "page_size") and second is None)
    elif action == sqlite3.SQLITE_UPDATE and first == "sqlite_master":
        return sqlite3.SQLITE_IGNORE  # Asked, and never done, when a virtual table such as json_each starts.
    elif action in WRITE_ACTIONS:
        # An R*Tree prepares its writes when it is opened, even for a read. Read-only mode keeps them from running.
        allowed = schema == "main" and (first or "").endswith(RTREE_SUFFIXES)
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

"""An app's file may name a collation that only the app has, such as Android's LOCALIZED. A stand-in replaces it."""

import re
import sqlite3
from contextlib import suppress

from text2sql.language.words import folded
from text2sql.sql.catalog import Column
from text2sql.sql.describe import exact

COLLATE = re.compile(r"""(?i)\bCOLLATE\s+["'`\[]?(\w+)""")
BUILT_IN = {"BINARY", "NOCASE", "RTRIM"}


def own_collations(statements: list[str]) -> set[str]:
    """Less those of a table WITHOUT ROWID, which is itself stored in the order that we lack."""
    named = {name.upper() for ddl in statements for name in COLLATE.findall(ddl)} - BUILT_IN
    ordered = (ddl for ddl in statements if re.search(r"(?i)\bWITHOUT\s+ROWID\b", ddl))
    return named - {name.upper() for ddl in ordered for name in COLLATE.findall(ddl)}


def add_stand_ins(connection: sqlite3.Connection) -> None:
    """A search in an index of another order would miss rows.

    SQLite stops searching an index once it has failed to open it, so each is opened while the collation is missing.
    """
    statements = [ddl for (ddl,) in connection.execute("SELECT sql FROM sqlite_master WHERE sql LIKE '%COLLATE%'")]
    if not (names := own_collations(statements)):
        return
    for place in connection.execute("SELECT tbl_name, name FROM sqlite_master WHERE type = 'index'").fetchall():
        table, index = (exact(Column(name=name)) for name in place)
        with suppress(sqlite3.OperationalError):
            connection.execute(f"EXPLAIN SELECT 1 FROM {table} INDEXED BY {index}").close()
    for name in names:
        connection.create_collation(name, _compare)


def _compare(first: str, second: str) -> int:
    first, second = folded(first), folded(second)
    return (first > second) - (first < second)

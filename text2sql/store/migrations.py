"""The store's tables, as numbered steps. Never change a step that has been released: add one."""

from sqlalchemy import Connection, inspect

from text2sql.store.storage import StorageError

MIGRATIONS = {
    1: (
        "CREATE TABLE text2sql_runs (id TEXT PRIMARY KEY, created TEXT NOT NULL, source TEXT NOT NULL,"
        " status TEXT NOT NULL, data TEXT NOT NULL)",
        "CREATE INDEX text2sql_runs_created ON text2sql_runs (created)",
        "CREATE TABLE text2sql_entries (id TEXT PRIMARY KEY,"
        " run_id TEXT NOT NULL REFERENCES text2sql_runs (id) ON DELETE CASCADE,"
        " kind TEXT NOT NULL, data TEXT NOT NULL)",
        "CREATE INDEX text2sql_entries_run ON text2sql_entries (run_id)",
    ),
}
LOCK = 0x7432_7371


def migrate(connection: Connection) -> None:
    """In one transaction, and one process at a time."""
    if _version(connection) == max(MIGRATIONS):
        return
    is_sqlite = connection.dialect.name == "sqlite"
    connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite else f"SELECT pg_advisory_xact_lock({LOCK})")
    connection.exec_driver_sql("CREATE TABLE IF NOT EXISTS text2sql_migrations (version INTEGER PRIMARY KEY)")
    for number in range(_version(connection) + 1, max(MIGRATIONS) + 1):
        for statement in (*MIGRATIONS[number], f"INSERT INTO text2sql_migrations VALUES ({number})"):
            connection.exec_driver_sql(statement)


def _version(connection: Connection) -> int:
    if not inspect(connection).has_table("text2sql_migrations"):
        return 0
    version: int = connection.exec_driver_sql("SELECT max(version) FROM text2sql_migrations").scalar() or 0
    if version > max(MIGRATIONS):
        raise StorageError("The saved runs were written by a later release. Upgrade text2sql.")
    return version

"""The store's tables, as numbered steps. Never change a step that has been released: add one."""

import json
from contextlib import suppress

from sqlalchemy import Connection, inspect, text

from text2sql.store.records import searchable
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
    2: (
        "ALTER TABLE text2sql_runs ADD COLUMN owner TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE text2sql_runs ADD COLUMN readers TEXT NOT NULL DEFAULT ''",
        "CREATE INDEX text2sql_runs_owner ON text2sql_runs (owner, created)",
        "CREATE TABLE text2sql_sessions (id TEXT PRIMARY KEY, expires TEXT NOT NULL, data TEXT NOT NULL)",
        "CREATE TABLE text2sql_proposals (id TEXT PRIMARY KEY, created TEXT NOT NULL, db TEXT NOT NULL,"
        " status TEXT NOT NULL, decided TEXT NOT NULL, topic TEXT NOT NULL, data TEXT NOT NULL)",
        "CREATE INDEX text2sql_proposals_status ON text2sql_proposals (db, status, decided)",
        "CREATE TABLE text2sql_audit (id TEXT PRIMARY KEY, created TEXT NOT NULL, who TEXT NOT NULL,"
        " roles TEXT NOT NULL, kind TEXT NOT NULL, status TEXT NOT NULL, tokens BIGINT NOT NULL,"
        " cost DOUBLE PRECISION, data TEXT NOT NULL)",
        "CREATE INDEX text2sql_audit_created ON text2sql_audit (created)",
        "CREATE INDEX text2sql_audit_who ON text2sql_audit (who, created)",
        "CREATE TABLE text2sql_admitted (id TEXT PRIMARY KEY, created TEXT NOT NULL, who TEXT NOT NULL,"
        " roles TEXT NOT NULL)",
    ),
    3: (
        *(
            f"ALTER TABLE text2sql_runs ADD COLUMN {name} TEXT NOT NULL DEFAULT ''"
            for name in ("home", "thread", "words")
        ),
        "CREATE INDEX text2sql_runs_home ON text2sql_runs (home, owner, thread, created)",
        "CREATE INDEX text2sql_runs_thread ON text2sql_runs (thread)",
        "CREATE TABLE text2sql_boards (id TEXT PRIMARY KEY, owner TEXT NOT NULL, updated TEXT NOT NULL,"
        " due TEXT NOT NULL, readers TEXT NOT NULL, data TEXT NOT NULL)",
        "CREATE TABLE text2sql_uploads (id TEXT PRIMARY KEY, owner TEXT NOT NULL, created TEXT NOT NULL,"
        " data TEXT NOT NULL)",
        "CREATE TABLE text2sql_files (id TEXT PRIMARY KEY REFERENCES text2sql_uploads (id) ON DELETE CASCADE,"
        " data TEXT NOT NULL)",
    ),
}
BY_ENGINE = {
    (2, "sqlite"): tuple(
        f"CREATE TRIGGER text2sql_audit_no_{change} BEFORE {change} ON text2sql_audit"
        " BEGIN SELECT RAISE(ABORT, 'The audit trail is append-only.'); END"
        for change in ("update", "delete")
    ),
    (2, "postgresql"): (
        "CREATE FUNCTION text2sql_refuse_change() RETURNS trigger LANGUAGE plpgsql"
        " AS $$BEGIN RAISE EXCEPTION 'The audit trail is append-only.'; END$$",
        "CREATE TRIGGER text2sql_audit_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON text2sql_audit"
        " FOR EACH STATEMENT EXECUTE FUNCTION text2sql_refuse_change()",
    ),
}
LOCK = 0x7432_7371


def migrate(connection: Connection) -> None:
    """In one transaction, and one process at a time."""
    if _version(connection) == max(MIGRATIONS):
        return
    take_turn(connection)
    connection.exec_driver_sql("CREATE TABLE IF NOT EXISTS text2sql_migrations (version INTEGER PRIMARY KEY)")
    for number in range(_version(connection) + 1, max(MIGRATIONS) + 1):
        own = BY_ENGINE.get((number, connection.dialect.name), ())
        for statement in (*MIGRATIONS[number], *own, f"INSERT INTO text2sql_migrations VALUES ({number})"):
            connection.exec_driver_sql(statement)
        if number == 3:
            _index_runs(connection)


def _index_runs(connection: Connection) -> None:
    """Each earlier run becomes a conversation of its own, which its question finds."""
    update = text("UPDATE text2sql_runs SET home = :home, thread = id, words = :words WHERE id = :id")
    for id, source, data in connection.exec_driver_sql("SELECT id, source, data FROM text2sql_runs").all():
        words = ""
        with suppress(ValueError, LookupError, TypeError):  # A damaged run is reported once it is opened.
            run = json.loads(data)
            words = searchable(run["task"]["question"] or run["sql"])
        connection.execute(update, {"id": id, "home": json.dumps([source, "", "", "", False]), "words": words})


def take_turn(connection: Connection) -> None:
    """Until its transaction ends, every other process that calls this waits."""
    if connection.dialect.name != "sqlite":
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({LOCK})")
    elif not getattr(connection.connection.driver_connection, "in_transaction", False):  # A write has the lock already.
        connection.exec_driver_sql("BEGIN IMMEDIATE")


def _version(connection: Connection) -> int:
    if not inspect(connection).has_table("text2sql_migrations"):
        return 0
    version: int = connection.exec_driver_sql("SELECT max(version) FROM text2sql_migrations").scalar() or 0
    if version > max(MIGRATIONS):
        raise StorageError("The saved runs were written by a later release. Upgrade text2sql.")
    return version

"""The storage interface on SQLAlchemy, for SQLite and PostgreSQL."""

import importlib
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from text2sql.db.connect import Location, without_secrets
from text2sql.db.servers.urls import read_url, secrets_in
from text2sql.errors import ConfigError
from text2sql.llm.failures import redact
from text2sql.store.migrations import migrate
from text2sql.store.storage import JsonSerializer, QuerySpec, StorageError, StorageInterface, StorageItemAdapter, T

SECONDS_FOR_A_LOCK = 10


class StoreDatabase:
    def __init__(self, location: Location) -> None:
        self._location, self._secrets = location, []
        self._open = threading.local()
        self._is_ready = False
        self._migrating = threading.Lock()
        if isinstance(location, Path):
            url = sa.URL.create("sqlite", database=str(location))
            self.engine = sa.create_engine(url, creator=lambda: _connect(location))
            return
        url = read_url(location)
        if url.get_backend_name() != "postgresql":
            raise ConfigError("`runs.url` must be a PostgreSQL URL or a SQLite file.")
        self._secrets = secrets_in(url)
        try:
            self.engine = sa.create_engine(
                url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, connect_args={"connect_timeout": 10}
            )
        except ImportError:
            raise ConfigError("`runs.url` needs this package's `postgres` extra (psycopg). Install it.") from None

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """One inside another is part of it."""
        outer = getattr(self._open, "connection", None)
        try:
            with self._migrating:
                if not self._is_ready:
                    with self.engine.begin() as connection:
                        migrate(connection)
                    self._is_ready = True
            with nullcontext(outer) if outer else self.engine.begin() as self._open.connection:
                yield self._open.connection
        except (sa.exc.SQLAlchemyError, OSError) as error:
            cause = redact(str(getattr(error, "orig", None) or error).partition("\n")[0], self._secrets)
            raise StorageError(
                f"The saved runs at {without_secrets(self._location)} cannot be used: {cause}."
            ) from None
        finally:
            self._open.connection = outer


def _connect(path: Path) -> sqlite3.Connection:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)  # It holds rows of the user's data.
    connection = sqlite3.connect(path, SECONDS_FOR_A_LOCK, check_same_thread=False)
    with suppress(sqlite3.OperationalError):  # Another process is making the same switch, which lasts.
        connection.execute("PRAGMA journal_mode = WAL")
    connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
    return connection


class SQLAlchemyStorage(StorageInterface[T]):
    def __init__(self, db: StoreDatabase, table: str, fields: list[str], adapter: StorageItemAdapter[T]) -> None:
        self._db, self._adapter, self._serializer = db, adapter, JsonSerializer()
        self._table = sa.table(table, *(sa.column(name, sa.Text) for name in ("id", *fields, "data")))
        insert = importlib.import_module(f"sqlalchemy.dialects.{db.engine.dialect.name}").insert(self._table)
        self._save = insert.on_conflict_do_nothing().execution_options(preserve_rowcount=True)
        self._upsert = insert.on_conflict_do_update(
            index_elements=["id"], set_={k: insert.excluded[k] for k in (*fields, "data")}
        )

    def save(self, item: T) -> None:
        if not self._write(self._save, row := self._row(item)):
            raise StorageError(f"'{row['id']}' is already saved.")

    def update(self, item: T, **expected: str) -> bool:
        row = self._row(item)
        conditions = self._conditions(QuerySpec({"id": row["id"], **expected}))
        return bool(self._write(self._table.update().where(*conditions).values(row), {}))

    def upsert(self, item: T) -> None:
        self._write(self._upsert, self._row(item))

    def query(self, spec: QuerySpec) -> list[T]:
        select = self._table.select().where(*self._conditions(spec)).limit(spec.limit).offset(spec.offset or None)
        order = self._table.c[spec.newest_first].desc() if spec.newest_first else self._table.c.id
        with self._db.transaction() as connection:
            rows = connection.execute(select.order_by(order)).mappings().all()
        return [self._item(row) for row in rows]

    def count(self, spec: QuerySpec) -> int:
        select = sa.select(sa.func.count()).select_from(self._table).where(*self._conditions(spec))
        with self._db.transaction() as connection:
            return connection.execute(select).scalar_one()

    def distinct(self, name: str) -> list[str]:
        with self._db.transaction() as connection:
            return list(connection.execute(sa.select(self._table.c[name]).distinct()).scalars())

    def groups(self, name: str, spec: QuerySpec) -> tuple[list[tuple[str, str]], int]:
        key, newest = self._table.c[name], sa.func.max(self._table.c[spec.newest_first or "id"])
        select = sa.select(key, newest, sa.func.count().over()).where(*self._conditions(spec)).group_by(key)
        with self._db.transaction() as connection:
            rows = connection.execute(
                select.order_by(newest.desc()).limit(spec.limit).offset(spec.offset or None)
            ).all()
        return [(row[0], row[1]) for row in rows], rows[0][2] if rows else 0

    def delete_all(self, spec: QuerySpec) -> int:
        return self._write(self._table.delete().where(*self._conditions(spec)), {})

    def _write(self, statement: Any, row: dict[str, Any]) -> int:
        with self._db.transaction() as connection:
            return int(connection.execute(statement, row).rowcount)

    def _row(self, item: T) -> dict[str, Any]:
        row = self._adapter.to_storage_format(item)
        return row | {"data": self._serializer.serialize(row["data"])}

    def _item(self, row: Any) -> T:
        try:
            return self._adapter.from_storage_format({**row, "data": self._serializer.deserialize(row["data"])})
        except (ValueError, TypeError, LookupError):
            raise StorageError(f"The saved item '{row['id']}' is damaged. Delete its run.") from None

    def _conditions(self, spec: QuerySpec) -> list[Any]:
        columns = self._table.c
        equal = [columns[k].in_(v) if isinstance(v, list) else columns[k] == v for k, v in spec.conditions.items()]
        return [
            *equal,
            *(columns[name] < value for name, value in spec.below.items()),
            *(columns[name] > value for name, value in spec.above.items()),
            *(sa.or_(*(self._has(columns[name], text) for text in texts)) for name, texts in spec.containing),
        ]

    def _has(self, column: Any, text: str) -> Any:
        """SQLite's LIKE would take `Ana` for `ana`."""
        position = sa.func.instr if self._db.engine.dialect.name == "sqlite" else sa.func.strpos
        return position(column, text) > 0

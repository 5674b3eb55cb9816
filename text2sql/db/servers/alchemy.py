"""Any engine that SQLAlchemy reaches. Its subclasses add what an engine has by way of a lock and a deadline."""

from typing import Any, ClassVar
from warnings import catch_warnings

from sqlalchemy import URL, Connection, create_engine
from sqlalchemy.exc import NoSuchModuleError, SQLAlchemyError
from sqlalchemy.pool import Pool

from text2sql.db.servers.reflection import Reflection
from text2sql.db.servers.server import POOL_SIZE, ServerDatabase
from text2sql.db.servers.session import DriverSession
from text2sql.db.servers.urls import dialect_of
from text2sql.errors import ConfigError, QueryError, Text2SQLError
from text2sql.sql.catalog import Column, Table


class AlchemyDatabase(ServerDatabase):
    connect_arguments: ClassVar[dict[str, Any]] = {}

    def _driver_url(self) -> URL:
        """With our own driver, and without the parameters that are not for it."""
        return self.url

    def _make_pool(self) -> Pool:
        self.dialect, url = getattr(self, "dialect", dialect_of(self.url)), self._driver_url()
        arguments = {key: value for key, value in self.connect_arguments.items() if key not in url.query}
        try:
            self._engine = create_engine(
                url, pool_pre_ping=True, pool_size=POOL_SIZE, max_overflow=-1, connect_args=arguments
            )
        except (ImportError, NoSuchModuleError):
            raise self._missing_driver() from None
        except (SQLAlchemyError, TypeError, ValueError) as error:
            raise ConfigError(f"Cannot use the URL {self.name}: {self._explain(error)}") from None
        return self._engine.pool

    def _prepare(self, connection: DriverSession, sql: str) -> None:
        if self.dialect and not self.is_billed:
            super()._prepare(connection, sql)

    def _current_schema(self, connection: Connection) -> str:
        return connection.dialect.default_schema_name or ""

    def _schemas(self, found: list[str]) -> list[str]:
        """Those to read if the namespace names none."""
        return [self.default_schema] if self.default_schema else found

    def _plain_columns(self, schema: str, name: str) -> list[Column]:
        """Of a table that SQLAlchemy cannot read. Raises QueryError."""
        return []

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        try:
            with self._engine.connect() as connection, catch_warnings(action="ignore"):
                self.default_schema = self._current_schema(connection)
                reflection = Reflection(connection, self.default_schema, self._plain_columns, self._explain, warnings)
                return reflection.tables(lambda found: list(self.options.schemas) or self._schemas(found))
        except Text2SQLError:
            raise
        except Exception as error:
            raise QueryError(self._explain(error)) from None

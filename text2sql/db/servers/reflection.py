"""A server's tables, as SQLAlchemy's inspector reads them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, inspect
from sqlalchemy.engine import ObjectKind
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from text2sql.db.database import left_out
from text2sql.errors import QueryError
from text2sql.sql.catalog import Column, ForeignKey, Table

SYSTEM_SCHEMAS = ("information_schema", "mysql", "performance_schema", "sys", "system")


class Reflection:
    def __init__(
        self,
        connection: Connection,
        default_schema: str,
        plain_columns: Callable[[str, str], list[Column]],
        explain: Callable[[Exception], str],
        warnings: list[str],
    ) -> None:
        self._inspector, self._dialect = inspect(connection), connection.dialect
        self._default, self._plain_columns, self._explain = default_schema, plain_columns, explain
        self._warnings = warnings

    def tables(self, choose: Callable[[list[str]], list[str]]) -> list[Table]:
        found = [name for name in self._inspector.get_schema_names() if name.lower() not in SYSTEM_SCHEMAS]
        chosen = choose(found)
        missing = {name.lower() for name in chosen} - {name.lower() for name in (*found, *SYSTEM_SCHEMAS)}
        self._warnings += [f"There is no schema {name}." for name in sorted(missing)]
        return [table for schema in chosen if schema.lower() not in missing for table in self._tables_in(schema)]

    def _tables_in(self, schema: str) -> Iterator[Table]:
        inspector, where = self._inspector, None if schema == self._default else schema
        views = {
            *_optional(inspector.get_view_names, [], where),
            *_optional(inspector.get_materialized_view_names, [], where),
        }
        names = {*inspector.get_table_names(where), *views}
        columns, keys, foreign, comments = (
            self._of_each(read, where, names)
            for read in (
                inspector.get_multi_columns,
                inspector.get_multi_pk_constraint,
                inspector.get_multi_foreign_keys,
                inspector.get_multi_table_comment,
            )
        )
        for name in sorted({*names, *columns}):
            try:
                own = list(map(self._column, columns.get(name, ()))) or self._plain_columns(schema, name)
                own = own or list(map(self._column, inspector.get_columns(name, where)))  # It raises the reason.
            except (QueryError, SQLAlchemyError) as error:
                self._warnings.append(left_out(name, name in views, self._explain(error)))
                continue
            yield Table(
                name=self._name(name),
                schema_name=self._name(where or ""),
                columns=tuple(own),
                primary_key=tuple(map(self._name, (keys.get(name) or {}).get("constrained_columns") or ())),
                foreign_keys=tuple(map(self._key, foreign.get(name) or ())),
                comment=(comments.get(name) or {}).get("text") or "",
                is_view=name in views,
                definition=str(_optional(inspector.get_view_definition, "", name, where) or "")
                if name in views
                else "",
            )

    def _of_each(self, read: Callable[..., Any], where: str | None, names: set[str]) -> dict[str, Any]:
        """All at once. If one table fails that, then one by one."""
        try:
            found = read(where, kind=ObjectKind.ANY)
        except NotImplementedError:  # Warehouses have no keys, or no comments.
            return {}
        except SQLAlchemyError as error:
            if isinstance(error, DBAPIError) and error.connection_invalidated:
                raise
            found = {}
            for name in names:
                found |= _optional(read, {}, where, filter_names=[name], kind=ObjectKind.ANY)
        return {name: own for (_, name), own in found.items()}

    def _column(self, column: Any) -> Column:
        return Column(
            name=self._name(column["name"]),
            type=self._type(column["type"]),
            comment=column.get("comment") or "",
            formula=column["computed"]["sqltext"] if "computed" in column else "",
        )

    def _key(self, key: Any) -> ForeignKey:
        schema = key["referred_schema"] if key["referred_schema"] != self._default else None
        return ForeignKey(
            columns=tuple(map(self._name, key["constrained_columns"])),
            table=".".join(self._name(part) for part in (schema, key["referred_table"]) if part),
            references=tuple(map(self._name, key["referred_columns"])),
        )

    def _name(self, name: str) -> str:
        """SQLAlchemy shows Snowflake's and Oracle's upper-case names in lower case."""
        return str(self._dialect.denormalize_name(name) if name and self._dialect.requires_name_normalize else name)

    def _type(self, kind: Any) -> str:
        if labels := getattr(kind, "enums", None):
            return f"ENUM({', '.join(map(repr, labels))})"
        with suppress(SQLAlchemyError):
            return str(kind.compile(self._dialect)).partition(" COLLATE")[0].partition(" CHARACTER SET")[0]
        return ""


def _optional(read: Callable[..., Any], otherwise: Any, *arguments: Any, **options: Any) -> Any:
    try:
        return read(*arguments, **options)
    except (NotImplementedError, SQLAlchemyError):
        return otherwise

"""A server's tables, as SQLAlchemy's inspector reads them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, inspect
from sqlalchemy.engine import ObjectKind
from sqlalchemy.exc import SQLAlchemyError

from text2sql.sql.catalog import Column, ForeignKey, Table

SYSTEM_SCHEMAS = ("information_schema", "mysql", "performance_schema", "sys", "system")


def read_tables(connection: Connection, choose: Callable[[list[str]], list[str]], warnings: list[str]) -> list[Table]:
    reader = _Reader(connection)
    found = [name for name in reader.inspector.get_schema_names() if name.lower() not in SYSTEM_SCHEMAS]
    chosen = choose(found)
    missing = {name.lower() for name in chosen} - {name.lower() for name in (*found, *SYSTEM_SCHEMAS)}
    warnings += [f"There is no schema {name}." for name in sorted(missing)]
    return [table for schema in chosen if schema.lower() not in missing for table in reader.tables(schema)]


class _Reader:
    def __init__(self, connection: Connection) -> None:
        self.inspector = inspect(connection)
        self._dialect = connection.dialect
        self._default = connection.dialect.default_schema_name

    def tables(self, schema: str) -> Iterator[Table]:
        inspector, where = self.inspector, None if schema == self._default else schema
        columns = inspector.get_multi_columns(where, kind=ObjectKind.ANY)
        keys, foreign, comments = (
            _optional(read, {}, where, kind=ObjectKind.ANY)
            for read in (
                inspector.get_multi_pk_constraint,
                inspector.get_multi_foreign_keys,
                inspector.get_multi_table_comment,
            )
        )
        views = {
            *_optional(inspector.get_view_names, [], where),
            *_optional(inspector.get_materialized_view_names, [], where),
        }
        for place, own in sorted(columns.items(), key=lambda item: item[0][1]):
            name = place[1]
            yield Table(
                name=self._name(name),
                schema_name=self._name(where or ""),
                columns=tuple(
                    Column(
                        name=self._name(c["name"]),
                        type=self._type(c["type"]),
                        comment=c.get("comment") or "",
                        formula=c["computed"]["sqltext"] if "computed" in c else "",
                    )
                    for c in own
                ),
                primary_key=tuple(map(self._name, (keys.get(place) or {}).get("constrained_columns") or ())),
                foreign_keys=tuple(map(self._key, foreign.get(place) or ())),
                comment=(comments.get(place) or {}).get("text") or "",
                is_view=name in views,
                definition=str(_optional(inspector.get_view_definition, "", name, where) or "")
                if name in views
                else "",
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
    """Warehouses have no keys, or no comments."""
    try:
        return read(*arguments, **options)
    except (NotImplementedError, SQLAlchemyError):
        return otherwise

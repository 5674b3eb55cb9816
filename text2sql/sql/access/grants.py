"""What a caller is granted, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from text2sql.sql.catalog import Catalog, Table

Scalar = str | int | float | bool
Attribute = Scalar | tuple[Scalar, ...]


@dataclass(frozen=True)
class Grant:
    """That of a namespace, or of one role in it."""

    allow: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()
    rows: tuple[tuple[str, str], ...] = ()
    """Each pattern of tables, with the condition that their rows must meet."""


@dataclass(frozen=True)
class Rights:
    """One user's in one namespace. Users with equal rights see the same."""

    grants: tuple[Grant, ...]
    """One for each of their roles."""
    attributes: tuple[tuple[str, Attribute], ...] = ()
    """Those that a rule may use."""
    share_values: bool = True
    database_role: str = ""


def columns_matching(table: Table, patterns: Sequence[str], catalog: Catalog) -> set[str]:
    """A pattern names a schema, a table or a column, and `*` does not cross a dot."""
    place = _place(table, catalog)

    def matches(path: list[str], pattern: str) -> bool:
        parts = (path[:1], path[:2], path[1:2], path[1:], path)
        return any(_matches(part, pattern) for part in parts) or pattern in (path[1], ".".join(path[1:]))

    return {c.name for c in table.columns if any(matches([*place, c.name.lower()], one.lower()) for one in patterns)}


def tables_matching(pattern: str, catalog: Catalog) -> list[Table]:
    """A pattern is `table` or `schema.table`."""
    pattern = pattern.lower()
    places = ((table, _place(table, catalog)) for table in catalog)
    return [
        table
        for table, place in places
        if _matches(place, pattern) or _matches(place[1:], pattern) or place[1] == pattern
    ]


def _place(table: Table, catalog: Catalog) -> list[str]:
    return [(table.schema_name or catalog.default_schema).lower(), table.name.lower()]


def _matches(path: list[str], pattern: str) -> bool:
    return len(path) == pattern.count(".") + 1 and fnmatchcase("\0".join(path), pattern.replace(".", "\0"))

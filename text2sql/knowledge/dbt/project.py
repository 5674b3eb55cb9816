"""A dbt project as plain data, the same whether it was read from a manifest or from its own files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Json = dict[str, Any]


class Ref(NamedTuple):
    """What `ref('orders', v=2)` or `source('shop', 'orders')` points to."""

    name: str
    version: str = ""
    source: str = ""
    package: str = ""


class Relationship(NamedTuple):
    columns: tuple[str, ...]
    target: Ref
    references: tuple[str, ...]


@dataclass
class Checks:
    """What the tests and constraints of a relation promise."""

    primary_key: tuple[str, ...] = ()
    unique: list[tuple[str, ...]] = field(default_factory=list)
    not_null: set[str] = field(default_factory=set)
    relationships: list[Relationship] = field(default_factory=list)
    accepted_values: dict[str, tuple[object, ...]] = field(default_factory=dict)


@dataclass(eq=False)
class Relation:
    """A model, seed, snapshot or source table."""

    ref: Ref
    kind: str
    identifier: str
    """Its name in the database. Empty if it has none, or if only running the project would tell."""
    schema: str = ""
    """Where dbt puts it, if that is known."""
    custom_schema: str | None = ""
    """Its `schema` setting, from which a macro makes the real name. None if only running the project would tell."""
    description: str = ""
    columns: dict[str, str] = field(default_factory=dict)
    """The description of each documented column."""
    checks: Checks = field(default_factory=Checks)
    parents: list[Ref] = field(default_factory=list)
    folders: tuple[str, ...] = ()
    latest_version: str = ""
    deprecation_date: str = ""
    is_enabled: bool = True
    tags: tuple[str, ...] = ()
    meta: Json = field(default_factory=dict)


class DbtProject:
    def __init__(self, relations: list[Relation], warnings: tuple[str, ...] = ()) -> None:
        self.relations = tuple(relations)
        self.warnings = warnings
        """A line for each file that was left out. They name files, which may be named for hidden tables."""
        self._by_name: dict[tuple[str, str], list[Relation]] = {}
        for relation in relations:
            self._by_name.setdefault((relation.ref.source, relation.ref.name), []).append(relation)

    def find(self, ref: Ref) -> Relation | None:
        """Without a version it is the latest one. An enabled relation goes before a disabled one."""
        found = [
            one
            for one in self._by_name.get((ref.source, ref.name), [])
            if one.ref.version == (ref.version or one.latest_version)
        ]
        return min(found, key=lambda one: (not one.is_enabled, one.ref.package != ref.package), default=None)


def mapping(value: object) -> Json:
    """For a part that may be left out or left empty."""
    if not isinstance(value, Mapping | None):
        raise ValueError(f"expected a mapping of keys to values, and found a {type(value).__name__}")
    return dict(value or {})


def listed(value: object) -> list[Any]:
    """For a list that may be written as its one item, or left empty."""
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def text(value: object) -> str:
    if isinstance(value, list | dict):
        raise ValueError(f"expected a name or a text, and found a {type(value).__name__}")
    return "" if value is None else str(value)

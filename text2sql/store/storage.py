"""A small interface for keeping items by identifier."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from text2sql.errors import Text2SQLError

T = TypeVar("T")


class StorageError(Text2SQLError):
    """An item could not be read or written."""


@dataclass(frozen=True)
class QuerySpec:
    conditions: Mapping[str, Any] = field(default_factory=dict)
    """A field has this value, or one of a list of them."""
    limit: int | None = None
    offset: int = 0
    below: Mapping[str, Any] = field(default_factory=dict)
    """A field is less than this value."""
    newest_first: str | None = None
    """The field to order by."""
    above: Mapping[str, Any] = field(default_factory=dict)
    containing: Sequence[tuple[str, Sequence[str]]] = ()
    """For each pair, the field has one of these texts in it."""


class JsonSerializer:
    """Writes ASCII, which every database takes, whatever the text holds."""

    def serialize(self, data: Any) -> str:
        return json.dumps(data, separators=(",", ":"), default=str)

    def deserialize(self, text: str) -> Any:
        return json.loads(text)


class StorageItemAdapter(ABC, Generic[T]):
    """Between an item and a row. A row has `id`, the fields that can be queried, and the rest as JSON in `data`."""

    @abstractmethod
    def to_storage_format(self, item: T) -> dict[str, Any]: ...

    @abstractmethod
    def from_storage_format(self, row: Mapping[str, Any]) -> T: ...


class StorageInterface(ABC, Generic[T]):
    """Each method raises StorageError."""

    @abstractmethod
    def save(self, item: T) -> None:
        """Its identifier must be new."""

    @abstractmethod
    def update(self, item: T, **expected: str) -> bool:
        """Says whether its identifier was there, with these values in its fields."""

    @abstractmethod
    def upsert(self, item: T) -> None: ...

    @abstractmethod
    def query(self, spec: QuerySpec) -> list[T]: ...

    @abstractmethod
    def count(self, spec: QuerySpec) -> int: ...

    @abstractmethod
    def distinct(self, name: str) -> list[str]:
        """The values that a field has."""

    @abstractmethod
    def groups(self, name: str, spec: QuerySpec) -> tuple[list[tuple[str, str]], int]:
        """The values of a field, each with the newest of its items' `spec.newest_first`, and how many there are."""

    @abstractmethod
    def delete_all(self, spec: QuerySpec) -> int:
        """Returns how many there were."""

    def load(self, identifier: str) -> T | None:
        return next(iter(self.query(QuerySpec({"id": identifier}))), None)

    def look_up(self, identifier: str) -> T | None:
        """For an id of letters and digits that comes from a request, which may hold what no database takes."""
        return self.load(identifier) if identifier.isascii() and identifier.isalnum() else None

    def delete(self, identifier: str) -> bool:
        return bool(self.delete_all(QuerySpec({"id": identifier})))

"""Takes the cell values out of whatever is about to be put in a prompt."""

import dataclasses
from collections.abc import Iterator, Mapping, MappingView
from copy import copy
from typing import Any

from pydantic import BaseModel


def without_values(item: Any) -> Any:
    """A type that holds cells has a method of this name. Records and collections are searched for such types."""
    if isinstance(item, type):
        return item
    if hasattr(item, "without_values"):
        return item.without_values()
    if isinstance(item, BaseModel):
        return item.model_copy(update=without_values(vars(item)))
    if dataclasses.is_dataclass(item):
        record = copy(item)
        for field in dataclasses.fields(item):
            object.__setattr__(record, field.name, without_values(getattr(item, field.name)))  # It may be frozen.
        return record
    if isinstance(item, Mapping):
        return {key: without_values(inner) for key, inner in item.items()}
    if isinstance(item, tuple):
        cells = map(without_values, item)
        return type(item)(*cells) if hasattr(item, "_fields") else tuple(cells)
    if isinstance(item, list | set | frozenset | MappingView | Iterator):
        return [without_values(inner) for inner in item]  # type: ignore[union-attr]
    return item

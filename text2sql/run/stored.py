"""Typed values as JSON data, and back. A cell keeps its Python type."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter

from text2sql.db.cells import STORED


def as_data(kind: Any, value: Any) -> Any:
    return _adapter(kind).dump_python(value, mode="json", exclude_defaults=True)


def from_data(kind: Any, data: Any) -> Any:
    return _adapter(kind).validate_python(data, context=STORED)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)

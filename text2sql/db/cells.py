"""Cells as JSON that reads back to the same Python values. What JSON lacks is written as {kind: value}."""

import base64
import datetime as dt
import math
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any
from uuid import UUID

from pydantic import BeforeValidator, PlainSerializer, ValidationInfo

STORED = "stored"
"""The context in which pydantic reads rows that `STORING` wrote."""

READERS: dict[str, Callable[[Any], Any]] = {
    "float": float,
    "decimal": Decimal,
    "bytes": base64.b64decode,
    "datetime": dt.datetime.fromisoformat,
    "date": dt.date.fromisoformat,
    "time": dt.time.fromisoformat,
    "interval": lambda parts: dt.timedelta(*parts),
    "uuid": UUID,
    "tuple": lambda items: tuple(map(restored, items)),
    "dict": lambda pairs: {restored(key): restored(item) for key, item in pairs},
}


def stored(cell: Any) -> Any:
    """A driver's own type, such as a range, becomes text."""
    match cell:
        case None | str() | int():
            return cell
        case float():
            return cell if math.isfinite(cell) else {"float": repr(cell)}
        case Decimal():
            return {"decimal": str(cell)}
        case bytes():
            return {"bytes": base64.b64encode(cell).decode()}
        case dt.datetime():
            return {"datetime": cell.isoformat()}
        case dt.date():
            return {"date": cell.isoformat()}
        case dt.time():
            return {"time": cell.isoformat()}
        case dt.timedelta():
            return {"interval": [cell.days, cell.seconds, cell.microseconds]}
        case UUID():
            return {"uuid": str(cell)}
        case list():
            return list(map(stored, cell))
        case tuple():
            return {"tuple": list(map(stored, cell))}
        case dict():
            return {"dict": [[stored(key), stored(item)] for key, item in cell.items()]}
    return str(cell)


def restored(data: Any) -> Any:
    if isinstance(data, dict):
        ((kind, value),) = data.items()
        return READERS[kind](value)
    return list(map(restored, data)) if isinstance(data, list) else data


def _written(rows: Iterable[Iterable[Any]]) -> Any:
    return [list(map(stored, row)) for row in rows]


def _read(rows: Any, info: ValidationInfo) -> Any:
    return restored(rows) if info.context == STORED else rows


STORING = PlainSerializer(_written, when_used="json")
RESTORING = BeforeValidator(_read)

"""The keys and values inside JSON, structs and lists."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from text2sql.db.result import to_text
from text2sql.sql.describe import literal
from text2sql.sql.profile import Inner

MAX_CELLS = 2000
MAX_DEPTH = 4
MAX_PATHS = 24
MAX_ITEMS = 50
FEW_VALUES = 12
MAX_LENGTH = 40


def inner_of(cells: Sequence[Any]) -> tuple[Inner, ...]:
    """Nothing unless each of these cells, none of which is NULL, is nested."""
    found: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for cell in cells[:: len(cells) // MAX_CELLS + 1]:
        data = _decoded(cell)
        if not isinstance(data, dict | list | tuple):
            return ()
        _walk(data, "$", 0, found)
    commonest = sorted(found, key=lambda path: (-found[path].total(), path))[:MAX_PATHS]
    return tuple(_summary(path, found[path]) for path in sorted(commonest))


def _decoded(cell: Any) -> Any:
    if not (isinstance(cell, str) and cell.lstrip()[:1] in ("{", "[")):
        return cell
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        return cell


def _walk(data: Any, path: str, depth: int, found: defaultdict[str, Counter[tuple[str, str]]]) -> None:
    if data is None or depth > MAX_DEPTH:
        return
    if isinstance(data, dict):
        for key in list(data)[:MAX_ITEMS]:
            name = str(key)[:MAX_LENGTH]
            _walk(data[key], f"{path}.{name if name.isidentifier() else json.dumps(name)}", depth + 1, found)
    elif isinstance(data, list | tuple):
        for item in data[:MAX_ITEMS]:
            _walk(item, f"{path}[]", depth + 1, found)
    elif isinstance(data, str):
        found[path]["text", data] += 1
    elif isinstance(data, bool):
        found[path]["boolean", to_text(data)] += 1
    else:
        found[path]["number" if isinstance(data, int | float) else "value", to_text(data, blobs=False)] += 1


def _summary(path: str, counts: Counter[tuple[str, str]]) -> Inner:
    ranked = sorted(counts, key=lambda item: (-counts[item], item))
    kinds = " or ".join(sorted({kind for kind, _ in ranked}))
    is_few = len(ranked) <= FEW_VALUES and "number" not in kinds
    shown = [(kind, text) for kind, text in (ranked if is_few else ranked[:2]) if len(text) <= MAX_LENGTH]
    values = tuple(literal(text) if kind == "text" else text for kind, text in shown if text.isprintable())
    return Inner(path=path, kind=kinds, values=values, has_more=len(values) < len(ranked))

"""A user's own typed data in the state. It is kept as JSON, so it reaches the store and the workers as it is."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeVar

from text2sql.base.frozen import Frozen
from text2sql.errors import ConfigError
from text2sql.run.stored import from_data

Data = Mapping[str, Any]
"""JSON data, by the import path of its class."""

_kinds: dict[str, type["StateData"]] = {}


class StateData(Frozen):
    """Subclass it, with fields as in any pydantic model. A state holds one value of each subclass."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        _kinds[_key(cls)] = cls

    @classmethod
    def merge(cls, start: Self | None, branches: Sequence[Self]) -> Self:
        """The value after a join, from the one before the branches and those of the branches that changed it.

        A list, a tuple or a dict gets what each branch added. Any other field is as the first to change it left it.
        """
        merged = {}
        for name, field in cls.model_fields.items():
            before = getattr(start, name) if start else field.get_default(call_default_factory=True)
            changed = [value for branch in branches if (value := getattr(branch, name)) != before]
            merged[name] = changed[0] if changed else before
            if isinstance(merged[name], list | tuple):
                known = before if isinstance(before, list | tuple) else ()
                added = [item for value in changed[1:] for item in _added(known, value or ())]
                merged[name] = type(merged[name])([*merged[name], *added]) if added else merged[name]
            elif isinstance(merged[name], dict):
                for value in changed[1:]:
                    merged[name] = _with_changes(merged[name], before if isinstance(before, dict) else {}, value or {})
        return branches[0].replace(**merged)


D = TypeVar("D", bound=StateData)


def read_data(data: Data, kind: type[D]) -> D | None:
    if not (isinstance(kind, type) and issubclass(kind, StateData)):
        raise ConfigError(f"`get` takes a subclass of StateData, not {kind!r}.")
    return from_data(kind, data[_key(kind)]) if _key(kind) in data else None


def write_data(data: Data, value: StateData) -> dict[str, Any]:
    """Raises ConfigError for a value that JSON cannot hold."""
    if not isinstance(value, StateData):
        raise ConfigError(f"`with_data` takes an instance of a subclass of StateData, not {value!r:.80}.")
    try:
        written = value.model_dump(mode="json", by_alias=True, round_trip=True, warnings="error")
        json.dumps(written, allow_nan=False)
        from_data(type(value), written)
    except ValueError as error:
        raise ConfigError(f"{type(value).__name__} cannot be kept in the state as JSON: {error}") from None
    return {**data, _key(type(value)): written}


def drop_data(data: Data, kind: type[StateData]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if key != _key(kind)}


def merge_data(start: Data, branches: Sequence[Data]) -> dict[str, Any]:
    merged = dict(start)
    for key in dict.fromkeys(key for branch in branches for key in branch):
        changed = [branch for branch in branches if key in branch and branch[key] != start.get(key)]
        if len(changed) > 1 and (kind := _kinds.get(key)):
            values = [from_data(kind, branch[key]) for branch in changed]
            value: object = kind.merge(read_data(start, kind), values)
            if not isinstance(value, kind):
                raise ConfigError(f"{kind.__name__}.merge must return a {kind.__name__}, not {value!r}.")
            merged = write_data(merged, value)
        elif changed:
            merged[key] = changed[0][key]
    return merged


def _added(before: Sequence[Any], after: Sequence[Any]) -> Sequence[Any]:
    if list(after[: len(before)]) == list(before):
        return after[len(before) :]
    return [item for item in after if item not in before]


def _with_changes(merged: dict[Any, Any], before: dict[Any, Any], branch: dict[Any, Any]) -> dict[Any, Any]:
    """A key that an earlier branch has changed keeps that value."""
    changed = {key: value for key, value in branch.items() if key not in before or before[key] != value}
    return merged | {key: value for key, value in changed.items() if merged.get(key) == before.get(key)}


def _key(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"

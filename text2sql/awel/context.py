"""What belongs to one call of a graph. The graph itself holds nothing of a call."""

from collections.abc import Mapping
from contextvars import ContextVar
from copy import copy
from enum import Enum
from typing import Any

Variables = Mapping[str, Any]


class _Skip(Enum):
    SKIP_DATA = "SKIP_DATA"

    def __bool__(self) -> bool:
        return False

    def __repr__(self) -> str:
        return self.name


SKIP_DATA = _Skip.SKIP_DATA
"""The output of a node that a branch left out."""


def unshared(value: Any) -> Any:
    """Lists, dicts and sets are copied, so one call's changes miss the next. Any other object may be a resource."""
    if not isinstance(value, list | dict | set):
        return value
    own = copy(value)
    if isinstance(own, dict):
        for key, item in own.items():
            own[key] = unshared(item)
    elif isinstance(own, list):
        own[:] = map(unshared, own)
    return own


class DAGContext:
    def __init__(self, call_data: Any = None, variables: Variables | None = None, streaming_call: bool = False) -> None:
        self.call_data = call_data
        self.variables = dict(variables or {})
        """The DAG's, overridden by the call's."""
        self.streaming_call = streaming_call
        self.output: Any = None
        """The last node's output. A DAG with several leaves gives a list, in the order they were made."""
        self._shared: dict[str, Any] = {}

    async def save_to_share_data(self, key: str, data: Any, overwrite: bool = False) -> None:
        if key in self._shared and not overwrite:
            raise ValueError(f"The shared key '{key}' is taken. Pass overwrite=True to replace it.")
        self._shared[key] = data

    async def get_from_share_data(self, key: str) -> Any:
        return self._shared.get(key)


current_context: ContextVar[DAGContext | None] = ContextVar("awel_context", default=None)

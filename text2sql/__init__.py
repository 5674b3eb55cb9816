"""Ask a database a question in plain language. docs/python.md lists the public names."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from text2sql.answer.answer import Answer
    from text2sql.api import Text2SQL
    from text2sql.base.events import Event
    from text2sql.errors import ConfigError, Text2SQLError
    from text2sql.node import Attempt, Node, NodeSettings, RunContext, State, StateData

__all__ = [
    "Answer",
    "Attempt",
    "ConfigError",
    "Event",
    "Node",
    "NodeSettings",
    "RunContext",
    "State",
    "StateData",
    "Text2SQL",
    "Text2SQLError",
]

# Imported on first use, so that `--help` and `text2sql.awel` do not wait for sqlglot and pydantic.
_HOMES = ("errors", "base.events", "node", "answer.answer", "api")


def __getattr__(name: str) -> Any:
    for home in _HOMES if name in __all__ else ():
        if found := getattr(importlib.import_module(f"text2sql.{home}"), name, None):
            return found
    raise AttributeError(f"module 'text2sql' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__

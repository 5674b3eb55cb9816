"""Ask a database a question in plain language. docs/python.md lists the public names."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from text2sql.answer.answer import Answer
    from text2sql.api import Text2SQL
    from text2sql.base.events import Event
    from text2sql.base.identity import User
    from text2sql.errors import AccessDenied, ConfigError, LimitReached, Text2SQLError
    from text2sql.node import Attempt, Node, NodeSettings, RunContext, State, StateData

__all__ = [
    "AccessDenied",
    "Answer",
    "Attempt",
    "ConfigError",
    "Event",
    "LimitReached",
    "Node",
    "NodeSettings",
    "RunContext",
    "State",
    "StateData",
    "Text2SQL",
    "Text2SQLError",
    "User",
]

# Imported on first use, so that `--help` and `text2sql.awel` do not wait for sqlglot and pydantic.
_HOMES = ("errors", "base.events", "base.identity", "node", "answer.answer", "api")


def __getattr__(name: str) -> Any:
    for home in _HOMES if name in __all__ else ():
        if found := getattr(importlib.import_module(f"text2sql.{home}"), name, None):
            return found
    raise AttributeError(f"module 'text2sql' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__

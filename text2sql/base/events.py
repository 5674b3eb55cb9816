"""What a front end can show while a run is under way."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal

READING_QUESTION = "Reading the question"
"""The progress of a local model that has read the schema."""


@dataclass(frozen=True)
class Event:
    kind: Literal["run", "step", "done", "progress", "notice"]
    """The run has its id; a node starts, or ends; slow work advances; or the user should read something."""
    text: str
    done: int = 0
    total: int = 0
    step: dict[str, Any] | None = None
    """For a node, its entry of the trace so far."""


Listener = Callable[[Event], None]
"""Called from any thread."""


def ignore(event: Event) -> None:
    """The listener of a run that nobody watches."""


opening_listener: ContextVar[Listener] = ContextVar("text2sql_opening", default=ignore)
"""For slow work while a database is opened, before any run."""

"""What a front end can show while a run is under way."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Event:
    kind: Literal["step", "progress", "notice"]
    """A node starts; slow work advances; or there is something that the user should read."""
    text: str
    done: int = 0
    total: int = 0


Listener = Callable[[Event], None]
"""Called from any thread."""


def ignore(event: Event) -> None:
    """The listener of a run that nobody watches."""

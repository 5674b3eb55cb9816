"""What one pass over the weights reads."""

from typing import NamedTuple

BATCH = 128
"""Tokens read between two looks at whether the callers still wait."""
SEQUENCES = 9


class Entry(NamedTuple):
    token: int
    position: int
    sequence: int
    wants_next: bool

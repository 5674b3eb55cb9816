"""Whether a word is real. `totl` is a slip of the hand, but `county` may be meant."""

from functools import cache
from typing import Any


def is_word(text: str) -> bool:
    return len(text) > 3 and is_listed(text)


def is_listed(text: str) -> bool:
    return text.lower() in _dictionary()


@cache
def _dictionary() -> Any:
    from spellchecker import SpellChecker  # It takes a moment to load, and few queries need it.

    return SpellChecker()

"""What a model's log-probabilities say about the query that it wrote."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

Tokens = Sequence[tuple[str, float]]

UNSURE, SURE = 0.15, 0.5
"""Of a small model's chance of writing its query. They were chosen on Spider's training questions."""

ALIAS = re.compile(r"(?i)\s+AS\s+(?:\w+|\"[^\"]*\")(?!\s*\()")
PLAIN_COLUMN = re.compile(r"(?i)(?:\s*SELECT|,)\s*(?:\w+\.)?(?P<name>\w+)\s*")
PIECE = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|[(),]|(?i:\bFROM\b)""")


def sureness_of(tokens: Tokens) -> float | None:
    """The chance that it would write just this query again. The names that it chose for aliases do not count."""
    if not tokens:
        return None
    aliases = [found.span() for found in ALIAS.finditer(_text(tokens))]
    counted = (score for start, end, score in _placed(tokens) if not any(a <= start and end <= b for a, b in aliases))
    return round(math.exp(sum(counted)), 4)


def chances_of_columns(tokens: Tokens) -> list[float]:
    """For each column of the result, the chance that the model went on to it, and for a plain one chose that name."""
    text, depth = _text(tokens), 0
    starts, end = [0], len(text)
    for piece in PIECE.finditer(text):
        depth += {"(": 1, ")": -1}.get(piece[0], 0)
        if not depth and piece[0].upper() == "FROM":
            end = piece.start()
            break
        if not depth and piece[0] == ",":
            starts.append(piece.start())
    chances = []
    for start, stop in pairwise([*starts, end]):
        name = PLAIN_COLUMN.fullmatch(text, start, stop)
        places = {start} if start else set()
        places |= {name.start("name")} if name else set()
        scores = (score for first, last, score in _placed(tokens) if any(first <= at < last for at in places))
        chances.append(math.exp(sum(scores)))
    return chances


def _text(tokens: Tokens) -> str:
    return "".join(text for text, _ in tokens)


def _placed(tokens: Tokens) -> Iterator[tuple[int, int, float]]:
    start = 0
    for text, score in tokens:
        yield start, start + len(text), score
        start += len(text)

"""What a model's log-probabilities say about the query that it wrote."""

import math
import re
from collections.abc import Iterator, Sequence

Tokens = Sequence[tuple[str, float]]

ALIAS = re.compile(r"(?i)\s+AS\s+(?:\w+|\"[^\"]*\")(?!\s*\()")
PIECE = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|[(),]|(?i:\bFROM\b)""")


def sureness_of(tokens: Tokens) -> float | None:
    """The chance that it would write just this query again. The names that it chose for aliases do not count."""
    if not tokens:
        return None
    aliases = [found.span() for found in ALIAS.finditer(_text(tokens))]
    counted = (score for start, end, score in _placed(tokens) if not any(a <= start and end <= b for a, b in aliases))
    return round(math.exp(sum(counted)), 4)


def chances_of_columns(tokens: Tokens) -> list[float]:
    """For each column of the result, the chance that the model went on to it, and did not stop at the one before."""
    chances, depth = [1.0], 0
    for piece in PIECE.finditer(_text(tokens)):
        depth += {"(": 1, ")": -1}.get(piece[0], 0)
        if not depth and piece[0].upper() == "FROM":
            break
        if not depth and piece[0] == ",":
            chances += [math.exp(score) for start, end, score in _placed(tokens) if start <= piece.start() < end]
    return chances


def _text(tokens: Tokens) -> str:
    return "".join(text for text, _ in tokens)


def _placed(tokens: Tokens) -> Iterator[tuple[int, int, float]]:
    start = 0
    for text, score in tokens:
        yield start, start + len(text), score
        start += len(text)

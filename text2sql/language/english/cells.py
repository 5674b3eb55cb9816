"""Words that stored values are written in."""

CODES = (
    ({"t", "true", "y", "yes", "1"}, {"f", "false", "n", "no", "0"}),
    ({"m", "male", "man", "men"}, {"f", "female", "woman", "women"}),
)
"""Pairs of opposites, each with the ways to write it."""

MISSING = ("na", "n/a", "#n/a", "null", "none", "nan", "-", "–", "—", "--")
"""A cell of a data file that stands for no value."""
SYMBOLS = ("..", "...", "…", ".", ":", "n.a.", "n.a")
"""Such a cell too, in official statistics. A reader is told of these."""

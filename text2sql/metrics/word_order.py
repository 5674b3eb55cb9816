"""The orders of words in which a question about metrics has one meaning.

Each pattern matches the kinds of a question's tokens, written one after the other: "revenue by region" is
`metric by dimension`. Values, such as "West", only filter, so they may stand almost anywhere.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto


class Order(Enum):
    PLAIN = auto()
    RANKED = auto()


def _pattern(text: str) -> re.Pattern[str]:
    """Each word of `text` matches one token of that kind."""
    return re.compile(re.sub(r"[a-z]+", r"(?:<\g<0>>)", text), re.VERBOSE)


_GROUPS = "(by dimension (and? by? dimension)*)"
_METRICS = "(total* metric (and? total* metric)*)"

PLAIN = _pattern(f"{_GROUPS}? every? {_METRICS} every? {_GROUPS}? every?")
"""As in "monthly revenue and orders by region"."""

RANKED = _pattern(
    """
      which? (rank number? | number rank) dimension by total* metric
    | which? number? dimension rank total* metric
    | rank number? metric dimension
    | metric rank number? dimension
    """
)
"""As in "top 3 regions by revenue", "which region has the most revenue" or "销售额最高的地区"."""

VALUES = _pattern("value (and value)*")
VALUE_IS_NO_FILTER = _pattern("metric and? value+ metric | by value")
"""In "revenue and West orders", West holds for one metric alone. In "by West", it is no group."""
METRICS_IN_A_ROW = _pattern("metric metric")
"""As in "revenue growth", which is neither of the two."""


def order_of(kinds: Sequence[str]) -> Order | None:
    """None if the question needs a model."""
    sentence = "".join("<rank>" if kind in ("high", "low") else f"<{kind}>" for kind in kinds)
    without_values = VALUES.sub("", sentence)
    if VALUE_IS_NO_FILTER.search(sentence) or METRICS_IN_A_ROW.search(without_values):
        return None
    if RANKED.fullmatch(without_values):
        return Order.RANKED
    return Order.PLAIN if PLAIN.fullmatch(without_values) else None

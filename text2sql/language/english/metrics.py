"""The words of a question that a metric answers with no model."""

import re

# Only words that cannot change which number is meant. Any other word sends the question to the model.
FILLER = """
what, whats, what s, is, are, was, were, the, our, we, us, me, my, i, a, an, show, give, get, list,
tell, see, display, find, report, calculate, compute, please, can you, could you, want, need,
to see, did, do, does, have, had, has, there, been, in, for, of, on, at, from, during, within, over,
through, with, s, overall, make, made, generate, generated, earn, earned, bring in, brought in,
how big, how high, how large
"""
PHRASES = {
    "filler": FILLER,
    "total": "total",
    "count": "how many, number of, count of",
    "amount": "sum of, how much, amount of",
    "and": "and, or",
    "by": "by, per, each, for each, every, across, broken down by, split by, grouped by",
    "which": "which",
    "high": "top, best, highest, most, largest, biggest, greatest",
    "low": "bottom, worst, lowest, least, fewest, smallest",
}
"""The phrases of each kind of token, with commas between them."""
EVERY = {
    "daily": "day",
    "weekly": "week",
    "monthly": "month",
    "quarterly": "quarter",
    "yearly": "year",
    "annual": "year",
}
NEGATION = re.compile(
    r"\b(?:not|except|excluding|outside|without|other than|apart from|but)\b(?: \w+)? $", re.IGNORECASE
)
"""Before a phrase about time, these turn it into its opposite."""
ALL_TIME = re.compile(
    r"\b(?:all[- ]time|life[- ]?time|ever|so far|all (?:years|months|history)|grand total|of (?:the |our )?"
    r"(?:total|overall|all)|since (?:we|the) (?:start|began|begin|open)\w*)\b",
    re.IGNORECASE,
)
"""Beside a range of dates, these show that the range may hold for only a part of the question."""
QUANTITY = re.compile(r"(?i)(?<![a-z])(?:quantity|qty|units?|count|num|number)(?![a-z])|^1$")
"""In what a metric sums: the sum is a number of things."""
BEFORE_A_DATE = ("in", "during")
BEFORE_A_NAME = ("for", "from", "of")
"""After these, "April" may be a month or a customer."""
MILESTONE = re.compile(
    r"(?:^|_)(?:first|last|latest|earliest|recent|cohort|sign(?:ed)?_?up|joined|registered|since|birth|updated)(?:_|$)"
)
"""In the name of a date: it is a moment in the life of a customer or the like, not when an amount arose."""
ARRIVALS = re.compile(r"(?:^|_)(?:new|sign_?ups|registrations)(?:_|$)")
"""In the name of a metric: it counts such moments, so that its date is no surprise."""

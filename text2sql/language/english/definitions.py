"""Words by which the checks see what a note or a result's name is about. They only ever raise a doubt."""

import re

CALLS_FOR_A_FILTER = re.compile(r"(?i)\b(leave out|exclude|omit|skip|ignore|only|always|never|filter|must)\b|[=<>]")
IS_A_PERCENTAGE = re.compile(r"(?i)percent|pct|share")
IS_A_CHANGE = re.compile(r"(?i)change|growth|diff|increase|decrease|ratio|margin|vs|target|budget|plan")
"""Such a percentage may be over 100, or below 0."""

COMPARISON = re.compile(
    r"(?i)\b(?P<negated>(?:not?|never|n't)\s+(?:\w+\s+)?)?(?:"
    r"(?P<above>over|above|exceed\w*|after|at least|(?:more|greater|higher|larger|bigger|longer|taller|heavier) than)"
    r"|(?P<below>under|below|before|at most|up to|(?:less|fewer|lower|smaller|shorter|lighter) than)"
    r")\s+(?:or equal to\s+)?[$€£]?(?P<number>\d+(?:,\d{3})*(?:\.\d+)?)\b"
)
MAY_BE_NO_DAY = re.compile(r"(?i)the \w+")
"""As in "the 10th" and "the first"."""
COUNTS = dict(zip("three four five six seven eight nine ten".split(), range(3, 11), strict=True))
"""One and two are too often no numbers to use."""
OPERATIONS = {
    "a maximum": re.compile(r"(?i)\bmax\s*\("),
    "a minimum": re.compile(r"(?i)\bmin\s*\("),
    "an average": re.compile(r"(?i)\bavg\s*\("),
    "a division": re.compile(r"(?i)\bdivide\s*\(|[)`] ?/ ?[\w(`]|\w / \w"),
    "a subtraction": re.compile(r"(?i)\bsubtract\s*\(|[)`] - [\w(`]"),
    "the factor 100": re.compile(r"(?i)\* ?100\b(?!%)|\bmultiply\s*\(.*\b100\b"),
}
"""As a formula in the evidence writes them."""

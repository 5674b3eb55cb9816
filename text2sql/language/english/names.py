"""What the words in the name of a table or a column are taken to say about it."""

import re

FILLER = frozenset("data detail info list master table tbl".split())
"""A name means the same without these: `customer_data` is `customer`."""
NEUTRAL = FILLER | frozenset("all dim fact fct full other ref t total unit".split())
"""Nor do these make it the name of something else: `unit_price` may be what `price` means."""
LABELS = ("name", "title")
"""The column by which people know a row."""

KEY_WORDS = ("id", "key", "code", "no", "number")
"""A primary key with such a name is called `<table>_<word>` in other tables."""
KEY_ENDINGS = ("id", "key")
TOO_COMMON_TO_JOIN = ("id", "name")
"""That two tables share such a column does not suggest a key."""

UNIT_PRICE = re.compile(r"(?i)(product|article|sku|part|track|dish|plan)s?\.(unit|list|retail)?_?price(_cents)?$")
"""A `table.column` that counts once for each row that refers to it: a product's price over its sales is revenue."""

REMARK = re.compile(r"note|comment|remark|memo|message|review|body|tag")
"""A column of free text, which may mention any value."""

COLUMNS_FOR_VALUES = {
    "person": (
        r"\b[Ww]ho(se|m)?\b|[a-z] [A-Z][a-z]+ ([a-z]{2,3} )?[A-Z][a-z]+",
        r"(fore|sur|first_? ?|last_? ?|(?-i:[a-z][FL])|\b[fl])name",
    ),
    "proper": (r"[a-z] [A-Z][a-z]+", r"name$|title$|^(city|county|country|state|region|nationality)$"),
    "year": (r"\b(19|20)\d\d\b", r"year|date"),
}
"""A kind of value in a question, such as "Ada Lovelace", "Fresno" or "2008", and the columns that may hold it."""

# The columns of a result, for charts and summaries.
IDENTIFIERS = {"id", "key", "code", "zip", "rank"}
PERIODS = {"year", "month", "quarter", "week", "day", "hour"}
AGGREGATES = {"count", "sum", "avg", "average", "total", "per", "num", "number", "mean"}
NEUTRAL_LABELS = (
    AGGREGATES | PERIODS | set("cnt amount revenue sales value share rate pct percent ratio min max".split())
)
"""In the name of a result's column, these say nothing of which rows it is about."""
MONEY = frozenset(
    "amount balance cost fee income margin price profit revenue salary sale spend spent total value".split()
)
SHARES = frozenset("share fraction proportion".split())
SHARES_AS_RATES = frozenset(
    "bounce cancellation churn click conversion error refund retention return success win".split()
)
"""Before `rate`. An exchange rate of 0.9 is no 90%."""
PERCENTS = frozenset("pct percent percentage".split())
RATIOS = frozenset("growth margin retention churn conversion change".split())
"""Shown in per cent only if the query divides like by like."""
PER_PERIOD = frozenset("daily weekly monthly quarterly yearly annual target quota budget goal forecast".split())
"""What is measured or set for one length of period."""
FLAGS = {"is", "has", "flag"}
NUMBERING = {"no", "nr", "num", "number"}
"""At the end of a name, as in `order_number`."""
OTHER_YEARS = {"fiscal", "fy", "cohort"}
"""A month of such a year is not that of the calendar."""
RELATIVE = {"last", "this", "next", "previous", "prior", "current"}

# The columns that suggested questions are about.
KIND = re.compile(r"(?i)(status|type|category|segment|country|city|region|channel|genre|kind|state|department)$")
AMOUNT = re.compile(r"(?i)(price|amount|total|cost|salary|revenue|score|rating|population|quantity|sales)$")
NAME = re.compile(r"(?i)(name|title)$")

TIME_WORDS = frozenset("year yr quarter qtr month mon mo mth week wk period fy".split())
"""A number in such a column is a time."""

"""The kind of an expression's value: as much of its type as a translation depends on."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from text2sql.sql.catalog import Column


class Kind(Enum):
    INTEGER = auto()
    BIG = auto()
    """An integer whose sum is a decimal on PostgreSQL."""
    WHOLE = auto()
    """A decimal without a fraction, such as PostgreSQL's `EXTRACT(YEAR FROM d)`."""
    DECIMAL = auto()
    FLOAT = auto()
    TEXT = auto()
    BOOLEAN = auto()
    DATE = auto()
    MIDNIGHT = auto()
    """A timestamp at the start of a day, such as `date_trunc('month', d)`, which may be translated as a date."""
    TIMESTAMP = auto()
    NULL = auto()
    UNKNOWN = auto()


INTEGERS = (Kind.INTEGER, Kind.BIG)
WHOLES = (*INTEGERS, Kind.WHOLE)
NUMBERS = (*WHOLES, Kind.DECIMAL, Kind.FLOAT)
"""From the narrowest to the widest."""
DAYS = (Kind.DATE, Kind.MIDNIGHT)
TIMES = (*DAYS, Kind.TIMESTAMP)

COLUMN_TYPES = {
    r"bool(ean)?|tinyint\(1\)": Kind.BOOLEAN,
    r"date": Kind.DATE,
    r"(datetime|timestamp)(\(\d\))?( with(out)? time zone)?": Kind.TIMESTAMP,
    r"(num|dec).*": Kind.DECIMAL,
    r"(real|floa|doub).*": Kind.FLOAT,
    r"u?(big|huge)int.*|int8": Kind.BIG,
}


def kind_of_column(column: Column) -> Kind:
    for pattern, kind in COLUMN_TYPES.items():
        if re.fullmatch(pattern, column.type.lower()):
            return kind
    if column.is_integer:
        return Kind.INTEGER
    return Kind.TEXT if column.is_text else Kind.UNKNOWN


def kind_of_time(text: str) -> Kind:
    """Of a string that stands where a date or a time is needed."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return Kind.DATE
    return Kind.TIMESTAMP if re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", text) else Kind.UNKNOWN


def common_kind(kinds: Iterable[Kind]) -> Kind:
    """Of a value that comes from one of several expressions, as in CASE."""
    found = set(kinds) - {Kind.NULL}
    if len(found) <= 1:
        return next(iter(found), Kind.NULL)
    if found <= set(NUMBERS):
        return max(found, key=NUMBERS.index)
    return Kind.MIDNIGHT if found == set(DAYS) else Kind.UNKNOWN

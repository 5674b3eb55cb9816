"""A gold result, as a data set keeps it."""

from text2sql.base.records import csv_rows
from text2sql.db.result import Result
from text2sql.errors import ConfigError


def csv_result(text: str, place: str) -> Result:
    header, *rows = [row for _, row in csv_rows(text, place)] or [[]]
    if any(len(row) != len(header) for row in rows):
        raise ConfigError(f"{place}: each row of a gold result needs as many cells as its header.")
    return Result(columns=tuple(header), rows=tuple(map(tuple, rows)))

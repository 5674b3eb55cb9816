"""Finds the header among the lines of one table, and names the columns."""

import re
from collections import Counter
from collections.abc import Sequence

from text2sql.db.tabular.grids import Box, Line
from text2sql.language.english.cells import MISSING, SYMBOLS
from text2sql.language.sheets import CURRENCIES, ERROR

LINES_SAMPLED = 200
COMMENT_SIGNS = ("#", "//")
UNIT = rf"(?:[A-Z]{{0,2}}[$€£¥₹₩₽₺₪₫฿₱₦₴]|^R |{'|'.join(CURRENCIES)})\.?"
DATUM = re.compile(rf"[-+(−]?\s?(?:{UNIT})?\s?[-(]?\d[\d.,/:'’\s-]*(?:[eE][-+]\d+)?\)?(?:%|{UNIT})?\)?")
FAILED = re.compile(ERROR, re.IGNORECASE)
YEAR = re.compile(r"(19|20)\d\d(-\d\d)?")
DAY_OR_MONTH = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}|\d\d?/\d{4}")


def is_datum(cell: str) -> bool:
    return bool(DATUM.fullmatch(cell))


def is_word(cell: str) -> bool:
    return not (cell.lower() in ("", *MISSING, *SYMBOLS) or is_datum(cell) or FAILED.fullmatch(cell))


def count_filled(line: Line) -> int:
    return sum(map(bool, line[1]))


def header_position(lines: Sequence[Line]) -> int:
    """Above it are titles and comments."""
    sample = lines[:LINES_SAMPLED]
    counts = list(map(count_filled, sample))
    usual = max(Counter(counts).most_common(), key=lambda item: (item[1] * min(item[0], 2), item[0]))[0]
    for position, (count, (number, cells)) in enumerate(zip(counts, sample, strict=True)):
        below = sample[position + 1] if position + 1 < len(sample) else None
        has_gap = below is not None and below[0] > number + 1
        is_caption = count == 2 and (has_gap or next(filter(None, cells)).endswith(":"))
        is_stamp = has_gap and any(map(is_datum, cells)) and _reads_as_header(sample, position + 1)
        is_narrow = count < usual and (count == 1 or 2 * count <= usual or is_caption or is_stamp)
        is_comment = cells[0].startswith(COMMENT_SIGNS) and below is not None and _reads_as_header(sample, position + 1)
        # A data frame's index has no name, and the other columns have.
        if not is_comment and (not is_narrow or (count == usual - 1 == len(cells) - 1 and not cells[0])):
            return position
    return 0


def _reads_as_header(lines: Sequence[Line], position: int) -> bool:
    """Or as one more comment."""
    cells = lines[position][1]
    return cells[0].startswith(COMMENT_SIGNS) or has_words_over_numbers(cells, lines[position + 1 : position + 4])


def has_words_over_numbers(cells: Sequence[str], below: Sequence[Line]) -> bool:
    """Years are the one kind of number that often names columns."""
    if any(is_datum(cell) and not YEAR.fullmatch(cell) for cell in cells):
        return False
    columns = zip(cells, *(row for _, row in below), strict=False)
    return any(is_word(cell) and any(map(is_datum, own)) and not any(map(is_word, own)) for cell, *own in columns)


def is_data(first: list[str], below: Sequence[Line]) -> bool:
    """For a table without a header."""
    rest = [row for _, row in below[:LINES_SAMPLED]]
    has_numbers = any(is_datum(cell) and not YEAR.fullmatch(cell) for cell in first)
    numeric = [n for n in range(len(first)) if all(is_datum(row[n]) for row in rest if row[n:] and row[n])]
    for n in (n for n in numeric if DAY_OR_MONTH.fullmatch(first[n])):
        if (own := [row[n] for row in rest if row[n:] and row[n]]) and not any(map(DAY_OR_MONTH.match, own)):
            return False
    return has_numbers and bool(rest) and all(is_datum(first[n]) or not first[n] for n in numeric)


def header_lines(lines: Sequence[Line], at: int, merged: Sequence[Box]) -> range:
    """The positions of a header of one row or of two. The upper one names groups of columns, so it has blanks."""
    number, cells = lines[at]
    spans = {box.top for box in merged if box.left < box.right}
    if at + 2 < len(lines) and lines[at + 1][0] == number + 1:
        lower, below = lines[at + 1][1], lines[at + 2 : at + 8]
        numeric = [n for n in range(len(lower)) if any(is_datum(row[n]) for _, row in below if row[n:])]
        is_over_all = all(not is_datum(lower[n]) or YEAR.fullmatch(lower[n]) for n in numeric)
        is_second = has_words_over_numbers(lower, below) or (number in spans and _are_years(lower, below))
        is_uneven = not (all(cells) and all(lower)) or len(set(cells)) < len(cells) or cells[0] == lower[0]
        if is_second and is_over_all and is_uneven and cells != lower:
            return range(at, at + 2)
    if at and lines[at - 1][0] == number - 1:
        upper, named = lines[at - 1][1], list(filter(None, cells))
        is_over_groups = count_filled(lines[at - 1]) > 1 or (number - 1 in spans and not upper[0])
        if is_over_groups and (number - 1 in spans or len(set(named)) < len(named) or not cells[0]):
            return range(at - 1, at + 1)
    return range(at, at + 1)


def _are_years(cells: Sequence[str], below: Sequence[Line]) -> bool:
    places = [n for n, cell in enumerate(cells) if YEAR.fullmatch(cell)]
    return len(places) > 1 and not any(YEAR.fullmatch(row[n]) for _, row in below for n in places)


def joined(upper: Line, lower: Line, merged: Sequence[Box]) -> list[str]:
    """`2023` over `units` and `sales` gives `2023 units` and `2023 sales`."""
    ends = {box.left: box.right for box in merged if box.top == upper[0]}
    names, group, end = [], "", 0
    for place, (above, below) in enumerate(zip(upper[1], lower[1], strict=True)):
        if above:
            group, end = above, ends.get(place, place if ends or not below else len(lower[1]))
        parts = [group if place <= end and (above or below) else "", below]
        names.append(" ".join(dict.fromkeys(filter(None, parts))))
    return names


def column_names(header: Sequence[str]) -> list[str]:
    names: dict[str, str] = {}
    for position, cell in enumerate(header, 1):
        name = base = " ".join(cell.replace("\ufeff", "").split()) or f"column{position}"
        for number in range(2, len(header) + 2):
            if name.lower() in names:
                name = f"{base}_{number}"
        names[name.lower()] = name
    return list(names.values())

"""Finds the table in a grid: its header below any titles, and its rows above any total."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from text2sql.db.tabular.grids import Grid
from text2sql.errors import ConfigError
from text2sql.language import chinese, german
from text2sql.language.english import cells as english

ROWS_SAMPLED = 200
MAX_FOOTER = 5
TOTAL = re.compile(rf"(?i)({english.BEFORE_TOTAL})?({english.TOTAL}|{german.TOTAL}|{chinese.TOTAL})\s*:?")
LIKE_A_TOTAL = re.compile(f"{TOTAL.pattern}|{english.LIKE_A_TOTAL}")
DATUM = re.compile(r"[-+$€£]?\d[\d.,/: -]*%?")

Line = tuple[int, list[str]]


def table_in(grid: Grid, header_row: int | None, warnings: list[str]) -> tuple[list[str], Iterator[Line]]:
    """The names of the columns, and the rows. Whatever is left out, but for empty rows, is named in `warnings`."""
    filled = _filled(grid, warnings)
    sample = list(islice(filled, max(ROWS_SAMPLED, (header_row or 0) + 1)))
    if not sample:
        raise ConfigError(f"{grid.place} has no rows.")
    at = _header_position(sample) if header_row is None else sum(line < header_row for line, _ in sample)
    if at >= len(sample):
        raise ConfigError(f"{grid.place} has no row {header_row}, which `header_row` names.")
    header = sample[at][1]
    is_data = header_row is None and _is_data(header, [row for _, row in sample[at + 1 :]])
    if header_row == 0 or is_data:
        header, at = [""] * max(len(row) for _, row in sample), at - 1
        if is_data:
            warnings.append(f"{grid.place} seems to have no header. If it has, set `files: {{header_row: 1}}`.")
    elif at and header_row is None:
        warnings.append(
            f"{grid.place}: line {sample[at][0]} is taken for the header, and what is above it for a title."
        )
    if grid.sheet:  # A sheet's table need not start in column A.
        used = [n for n in range(len(header)) if header[n] or any(row[n] for _, row in sample[at + 1 :])]
        start = used[0]
    else:
        start = 0
    while (
        len(header) > start + 1
        and not header[-1]
        and not any(any(row[len(header) - 1 :]) for _, row in sample[at + 1 :])
    ):
        header = header[:-1]
    return _names(header[start:]), _body(grid, header, start, chain(sample[at + 1 :], filled), warnings)


def _filled(grid: Grid, warnings: list[str]) -> Iterator[Line]:
    dashes = []
    for line, row in grid.rows:
        if set(cells := [cell.strip() for cell in row]) - {"", "-"}:
            yield line, cells
        elif any(cells):
            dashes.append(line)
    if dashes:
        warnings.append(f"{grid.place}: {len(dashes)} rows of dashes alone are left out, from line {dashes[0]} on.")


def _header_position(sample: list[Line]) -> int:
    counts = [sum(map(bool, row)) for _, row in sample]
    usual = max(Counter(counts).most_common(), key=lambda item: (item[1] * min(item[0], 2), item[0]))[0]
    for position, count in enumerate(counts):
        has_gap = position + 1 < len(sample) and sample[position + 1][0] > sample[position][0] + 1
        is_caption = count == 2 and (has_gap or sample[position][1][0].endswith(":"))
        is_narrow = count < usual and (count == 1 or 2 * count <= usual or is_caption)
        # A data frame's index has no name, and the other columns have.
        if not is_narrow or (count == usual - 1 == len(sample[position][1]) - 1 and not sample[position][1][0]):
            return position
    return 0


def _is_data(first: list[str], rest: list[list[str]]) -> bool:
    """A header has words above the numbers. Years are the one kind of number that often names columns."""
    numbers = [
        n for n, cell in enumerate(first) if DATUM.fullmatch(cell) and not re.match(r"(19|20)\d\d(-\d\d)?$", cell)
    ]
    numeric = [n for n in range(len(first)) if all(DATUM.fullmatch(row[n]) for row in rest if row[n:] and row[n])]
    return bool(numbers and rest) and all(DATUM.fullmatch(first[n]) or not first[n] for n in numeric)


def _names(header: list[str]) -> list[str]:
    names: dict[str, str] = {}
    for position, cell in enumerate(header, 1):
        name = base = " ".join(cell.replace("\ufeff", "").split()) or f"column{position}"
        for number in range(2, len(header) + 2):
            if name.lower() in names:
                name = f"{base}_{number}"
        names[name.lower()] = name
    return list(names.values())


def _body(grid: Grid, header: list[str], start: int, lines: Iterator[Line], warnings: list[str]) -> Iterator[Line]:
    held: list[Line] = []
    repeated: list[int] = []
    totals: list[int] = []
    for line, row in lines:
        if any(row[len(header) :]) or any(row[:start]):
            raise ConfigError(
                f"{grid.place}:{line}: this row has {len(row)} cells, and the header has {len(header)}. Put text that "
                "holds the delimiter in quotes, or set `files: {delimiter: ..., header_row: ...}` in the namespace."
            )
        row = [*row[: len(header)], *[""] * (len(header) - len(row))]
        if row == header:
            repeated.append(line)
            continue
        held.append((line, row[start:]))
        if len(totals) < MAX_FOOTER and _is_total(row, LIKE_A_TOTAL):
            totals.append(line)
        if len(held) > 2 * MAX_FOOTER:
            yield held.pop(0)
    end = _footer_position(held)
    yield from held[:end]
    if kept := [str(line) for line in totals if end == len(held) or line < held[end][0]]:
        warnings.append(f"{grid.place}: rows that look like totals are kept as data, at line {', '.join(kept)}.")
    if repeated:
        warnings.append(
            f"{grid.place}: {len(repeated)} repeats of the header are left out, from line {repeated[0]} on."
        )
    for line, row in held[end:]:
        warnings.append(f"{grid.place}:{line} is left out as a total or a footnote: {' '.join(filter(None, row))[:60]}")


def _footer_position(last: list[Line]) -> int:
    """A footnote is one cell under a wider table, after a gap or a total."""
    end = len(last)
    while end > 1 and sum(map(bool, last[end - 1][1])) == 1 and len(last[end - 1][1]) > 1:
        end -= 1
    is_apart = 0 < end < len(last) and (last[end][0] > last[end - 1][0] + 1 or _is_total(last[end - 1][1], TOTAL))
    if not is_apart or end < len(last) - MAX_FOOTER:
        end = len(last)
    ends_with_total = end > 1 and _is_total(last[end - 1][1], TOTAL)
    return end - 1 if ends_with_total else end


def _is_total(row: list[str], label: re.Pattern[str]) -> bool:
    first = next(filter(None, row), "")
    return bool(label.fullmatch(first)) and sum(not DATUM.fullmatch(cell) for cell in filter(None, row)) == 1

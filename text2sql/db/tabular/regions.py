"""Finds the tables in a grid: Excel's own, those side by side, and those one above another."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from text2sql.db.tabular.grids import Box, Grid, Line
from text2sql.db.tabular.headers import (
    YEAR,
    column_names,
    count_filled,
    has_words_over_numbers,
    header_lines,
    header_position,
    is_data,
    is_datum,
    is_word,
    joined,
)
from text2sql.db.tabular.interruptions import column_numbers, comments, page_headings, rules
from text2sql.errors import ConfigError

OVERRIDE = "`files: {header_row: N}` reads one table from that line"
MOST_TITLES = 4
YEARS_APART = 5


@dataclass
class Region:
    columns: range
    names: list[str]
    header: list[str]
    """Its last row, as it is written."""
    header_line: int
    body: list[Line]
    name: str = ""
    """Of Excel's own table."""
    title: str = ""
    goes_on: bool = False
    """Into the rest of the grid."""


@dataclass
class _Part:
    """Lines that are cut to these columns."""

    columns: range
    lines: list[Line]

    def within(self, columns: range) -> "_Part":
        if columns == self.columns:
            return self
        start, stop = columns.start - self.columns.start, columns.stop - self.columns.start
        return _Part(columns, [(number, own) for number, cells in self.lines if any(own := cells[start:stop])])


def regions_in(grid: Grid, header_row: int | None, warnings: list[str]) -> list[Region]:
    """Whatever is left out, but for empty rows, is named in `warnings`."""
    if not grid.lines:
        raise ConfigError(f"{grid.place} has no rows.")
    width = max(len(cells) for _, cells in grid.lines)
    whole = _Part(range(width), [(number, cells + [""] * (width - len(cells))) for number, cells in grid.lines])
    finder = _Finder(grid, warnings)
    if header_row is not None:
        regions = [finder.below_line(whole, header_row)]
    else:
        for what, find in {"ruled lines": rules, "page headings": page_headings}.items():
            if (gone := find(whole.lines)) and len(gone) < len(whole.lines):
                warnings.append(f"{grid.place}: {len(gone)} {what} are left out, from line {min(gone)} on.")
                whole.lines = [line for line in whole.lines if line[0] not in gone]
        regions = [found for name, box in grid.named.items() if (found := finder.named(whole, name, box))]
        regions += finder.tables(_without(whole, list(grid.named.values())), is_beside_a_table=bool(regions))
    if len(regions) > 1:
        lines = ", ".join(str(number) for number in sorted({region.header_line for region in regions}))
        warnings.append(f"{grid.place} is read as {len(regions)} tables, from line {lines}. {OVERRIDE}.")
    for region in regions:
        last = region.body[-1][0] if region.body else region.header_line
        region.goes_on = bool(grid.rest) and last >= grid.lines[max(-20, -len(grid.lines))][0]
    if grid.rest and not any(region.goes_on for region in regions):
        regions[-1].goes_on = True
    return sorted(regions, key=lambda region: (region.header_line, region.columns.start))


class _Finder:
    def __init__(self, grid: Grid, warnings: list[str]) -> None:
        self._grid, self._warnings = grid, warnings
        self._widths = {number: len(cells) for number, cells in grid.lines}

    def below_line(self, whole: _Part, header_row: int) -> Region:
        at = sum(number < header_row for number, _ in whole.lines)
        if at >= len(whole.lines):
            raise ConfigError(f"{self._grid.place} has no row {header_row}, which `header_row` names.")
        part = self._trimmed(_Part(whole.columns, whole.lines[at:]))
        return self._region(part, range(1 if header_row else 0))

    def named(self, whole: _Part, name: str, box: Box) -> Region | None:
        rows = _Part(whole.columns, [line for line in whole.lines if box.top <= line[0] <= box.bottom])
        part = rows.within(range(box.left, min(box.right + 1, whole.columns.stop)))
        if not part.lines:
            return None
        region = self._region(part, range(1))
        region.name = name
        return region

    def tables(self, part: _Part, is_beside_a_table: bool) -> Iterator[Region]:
        if not part.lines:
            return
        for pieces in (self._side_by_side(part), _stacked(part)):
            if len(pieces) > 1:
                largest = max(pieces, key=lambda piece: sum(map(count_filled, piece.lines)))
                for piece in pieces:
                    yield from self.tables(piece, is_beside_a_table or piece is not largest)
                return
        if is_beside_a_table and sum(count_filled(line) > 1 for line in part.lines) < 2 and not _is_a_list(part):
            number, cells = part.lines[0]
            note = f"a note of {len(part.lines)} lines" if len(part.lines) > 2 else "a note"
            self._warn(f":{number}: {note} beside the table is left out: {' '.join(filter(None, cells))[:60]}")
        else:
            yield self._table(self._trimmed(part))

    def _side_by_side(self, part: _Part) -> list[_Part]:
        """An empty column parts tables, unless what follows it only adds columns to the same rows."""
        covered = Counter(n for box in self._merged(part) for n in range(box.left + 1, box.right + 1))
        used = [
            any(cells[n] for _, cells in part.lines) or covered[n] > max(len(part.lines) / 2, 2)
            for n in range(len(part.columns))
        ]
        runs = [list(run) for is_used, run in groupby(part.columns, lambda n: used[n - part.columns.start]) if is_used]
        if len(runs) < 2 or (not self._grid.sheet and len({self._widths[number] for number, _ in part.lines}) > 1):
            return [part]
        pieces = [part.within(range(runs[0][0], runs[0][-1] + 1))]
        for run in runs[1:]:
            piece = part.within(range(run[0], run[-1] + 1))
            if _continues(pieces[-1], piece):
                pieces[-1] = part.within(range(pieces[-1].columns.start, piece.columns.stop))
            else:
                pieces.append(piece)
        return pieces

    def _trimmed(self, part: _Part) -> _Part:
        """A sheet's table need not start in column A."""
        used = [n for at, n in enumerate(part.columns) if any(cells[at] for _, cells in part.lines)]
        return part.within(range(used[0] if self._grid.sheet else part.columns.start, used[-1] + 1))

    def _table(self, part: _Part) -> Region:
        at = header_position(part.lines)
        header = header_lines(part.lines, at, self._merged(part))
        if len(header) == 1 and is_data(part.lines[at][1], part.lines[at + 1 :]):
            header = range(at, at)
            self._warn(" seems to have no header. If it has, set `files: {header_row: 1}`.")
        elif len(header) > 1:
            self._warn(f": lines {part.lines[header[0]][0]} and the next are taken for one header. {OVERRIDE}.")
        elif at:
            self._warn(
                f": line {part.lines[at][0]} is taken for the header, and what is above it for a title. {OVERRIDE}."
            )
        titles = part.lines[: header.start]
        lines = part.lines[header.start :]
        if remarks := comments(titles, lines[len(header) :]):
            self._warn(f": {len(remarks)} comments are left out, from line {min(remarks)} on.")
            lines = [line for line in lines if line[0] not in remarks]
        if header and (numbers := column_numbers(lines[len(header) :])):
            self._warn(f":{min(numbers)} only numbers the columns, and is left out. {OVERRIDE}.")
            lines = [line for line in lines if line[0] not in numbers]
        region = self._region(self._trimmed(_Part(part.columns, lines)), range(len(header)))
        region.title = " ".join(cell for _, cells in titles for cell in cells if cell)[:200]
        repeated = [line for line in region.body if titles and list(filter(None, line[1])) == [region.title]]
        region.body = [line for line in region.body if line not in repeated] if repeated else region.body
        return region

    def _region(self, part: _Part, header: range) -> Region:
        rows, body = part.lines[: len(header)], part.lines[len(header) :]
        written = rows[-1][1] if rows else [""] * len(part.columns)
        for number, cells in body if rows and not self._grid.sheet else ():
            if any(cells[max(self._widths[line] for line, _ in rows) - part.columns.start :]):
                raise too_wide(self._grid.place, number, self._widths[number], self._widths[rows[-1][0]])
        names = joined(rows[0], rows[1], self._merged(part)) if len(rows) > 1 else written
        return Region(part.columns, column_names(names), written, rows[-1][0] if rows else body[0][0] - 1, body)

    def _merged(self, part: _Part) -> list[Box]:
        start = part.columns.start
        own = (box for box in self._grid.merged if box.left in part.columns)
        return [box._replace(left=box.left - start, right=box.right - start) for box in own]

    def _warn(self, text: str) -> None:
        self._warnings.append(self._grid.place + text)


def too_wide(place: str, line: int, cells: int, header: int) -> ConfigError:
    return ConfigError(
        f"{place}:{line}: this row has {cells} cells, and the header has {header}. Put text that "
        "holds the delimiter in quotes, or set `files: {delimiter: ..., header_row: ...}` in the namespace."
    )


def _without(whole: _Part, boxes: Sequence[Box]) -> _Part:
    def outside(number: int, cells: list[str]) -> list[str]:
        taken = [range(box.left, box.right + 1) for box in boxes if box.top <= number <= box.bottom]
        return ["" if any(n in columns for columns in taken) else cell for n, cell in enumerate(cells)]

    lines = [(number, outside(number, cells)) for number, cells in whole.lines] if boxes else whole.lines
    return _Part(whole.columns, [line for line in lines if any(line[1])])


def _is_a_list(part: _Part) -> bool:
    """One column of numbers under a header."""
    return sum(any(map(is_datum, cells)) for _, cells in part.lines) > 2


def _continues(left: _Part, right: _Part) -> bool:
    (left_line, left_header), (right_line, right_header) = (
        one.lines[header_position(one.lines)] for one in (left, right)
    )
    if left_line != right_line:
        return False
    if len(right.columns) == 1 or len(left.columns) == 1:
        return len(right.lines) > 1 and len(left.lines) > 1
    has_own_labels = all(not is_datum(cells[0]) for _, cells in right.lines) or right_header[0] == left_header[0]
    return left.lines[-1][0] == right.lines[-1][0] and not has_own_labels


def _stacked(part: _Part) -> list[_Part]:
    """At each header below the first. The titles just above one go with it."""
    lines, starts = part.lines, [0]
    header = at = header_position(lines[: _first_block(lines)])
    while (at := at + 1) < len(lines) - 1:
        cells = lines[at][1]
        is_apart = lines[at][0] > lines[at - 1][0] + 1 or count_filled(lines[at - 1]) == 1
        if at < header + 2 or not (is_apart or cells[0] == lines[header][1][0]) or count_filled(lines[at]) < 2:
            continue
        first = at
        while first > max(at - MOST_TITLES, header + 2) and count_filled(lines[first - 1]) == 1:
            first -= 1
            if lines[first][0] > lines[first - 1][0] + 1:
                break
        has_new_title = first < at and all(lines[first][1] != title for _, title in lines[starts[-1] : header])
        if _is_header(lines, at, header) and (cells != lines[header][1] or has_new_title):
            starts.append(first)
            header = at
    return [_Part(part.columns, lines[a:b]) for a, b in zip(starts, [*starts[1:], len(lines)], strict=True)]


def _first_block(lines: Sequence[Line]) -> int:
    """Up to the first gap after the rows of a table, so that a wider table below is no rival for the header."""
    for at in range(3, len(lines)):
        if lines[at][0] > lines[at - 1][0] + 1 and _is_body(lines[at - 3 : at]):
            return at
    return len(lines)


def _is_body(lines: Sequence[Line]) -> bool:
    return all(count_filled(line) > 1 and not line[1][0].endswith(":") for line in lines)


def _is_header(lines: Sequence[Line], at: int, earlier: int) -> bool:
    cells, before = lines[at][1], lines[earlier][1]
    below = [line for n, line in enumerate(lines[at + 1 : at + 4], 1) if line[0] == lines[at][0] + n]
    if not below or any(is_datum(cell) and not YEAR.fullmatch(cell) for cell in cells):
        return False
    if years := [n for n, cell in enumerate(cells) if YEAR.fullmatch(cell)]:
        column_has_years = any(YEAR.fullmatch(lines[earlier + 1][1][n]) for n in years)
        numbers = [int(cells[n][:4]) for n in years]
        are_in_a_row = len(years) > 1 and all(abs(a - b) <= YEARS_APART for a, b in pairwise(numbers))
        return not column_has_years and (cells[0] == before[0] or are_in_a_row)
    is_other_width = count_filled(lines[at]) == count_filled(below[0]) != count_filled(lines[at - 1])
    is_after_gap = lines[at][0] > lines[at - 1][0] + 1
    is_all_words = all(map(is_word, filter(None, cells)))
    return any(has_words_over_numbers(cells, below[n:]) for n in (0, 1)) or (
        is_after_gap and is_other_width and is_all_words
    )

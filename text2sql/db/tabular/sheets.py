"""The sheets of a workbook, as calamine reads them."""

import datetime as dt
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from text2sql.db.options import FileSettings
from text2sql.db.tabular.grids import ROWS_LAID_OUT, Box, Grid
from text2sql.db.tabular.xlsx import SheetFacts, facts_of
from text2sql.errors import ConfigError
from text2sql.language.english.common import counted

AS_TEXT = {
    float: "CASE WHEN {0} = trunc({0}) AND abs({0}) < 1e18 THEN {0}::BIGINT::VARCHAR ELSE {0}::VARCHAR END",
    dt.date: "{0}::VARCHAR",
    str: "nullif(trim({0}, ' \t\n\u00a0'), '')",
}


def sheet_grids(
    path: Path, settings: FileSettings, connection: duckdb.DuckDBPyConnection, warnings: list[str]
) -> list[Grid]:
    """A sheet that cannot be read is named in `warnings`."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    all_facts, mark, grids, problems = facts_of(path), settings.decimal or ".", [], []
    try:
        book = CalamineWorkbook.from_path(path)
    except (CalamineError, OSError) as error:
        raise ConfigError(
            f"{path} cannot be read as a workbook. It may be damaged, cut short or locked by a password ({error})."
        ) from None
    with book:
        for about in book.sheets_metadata:
            place, facts = f"{path}, sheet {about.name}", all_facts.get(about.name) or SheetFacts()
            try:
                if facts.too_large:
                    raise CalamineError(facts.too_large)
                sheet = book.get_sheet_by_name(about.name)
                rows = sheet.to_python(skip_empty_area=False)
            except CalamineError as error:
                problems.append(f"{place} cannot be read and was left out: {error}.")
                continue
            if not all_facts:
                facts.merged = [Box(a[0] + 1, a[1], b[0] + 1, b[1]) for a, b in sheet.merged_cell_ranges or ()]
            merging = _fill_merged(rows, facts.merged)
            texts = ((n, [_text(cell, mark) for cell in row]) for n, row in enumerate(rows[:ROWS_LAID_OUT], 1))
            grid = Grid(
                place, [line for line in texts if any(line[1])], "", about.name, mark, facts.merged, facts.named
            )
            numbers = {cell for row in rows[:ROWS_LAID_OUT] for cell in row if isinstance(cell, float)}
            grid.fractions = {_text(one, mark) for one in numbers if round(one, 2) != one == round(one, 3)}
            if len(rows) > ROWS_LAID_OUT:
                grid.rest = partial(_rest, rows[ROWS_LAID_OUT:], mark, connection)
            if grid.lines or grid.rest:
                grids.append(grid)
                warnings += _remarks(place, facts, about.visible != SheetVisibleEnum.Visible, merging)
    if not grids:
        raise ConfigError(problems[0] if problems else f"{path} has no rows.")
    warnings += problems
    return grids


def _remarks(place: str, facts: SheetFacts, is_hidden: bool, merging: set[str]) -> list[str]:
    said = [f"{place} is hidden in the workbook, and is read all the same. `hide` leaves it out."] if is_hidden else []
    said += [f"{place}: {remark}" for remark in sorted(merging)]
    if cells := facts.errors:
        said.append(f"{place}: {counted(len(cells), 'cell')} with an error, from {cells[0]} on, count as empty.")
    if cells := facts.without_result:
        said.append(
            f"{place}: {counted(len(cells), 'formula')} with no stored result, from {cells[0]} on, count as empty. "
            "Open the workbook in a spreadsheet program, and save it."
        )
    return said


def _fill_merged(rows: list[list[Any]], merged: Sequence[Box]) -> set[str]:
    """A merged amount belongs to its rows together, so it stays in the first. A number at the left is a label."""
    remarks = set()
    for top, left, bottom, _ in (box for box in merged if box.top < box.bottom and box.top <= len(rows)):
        first = rows[top - 1]
        cell = first[left] if left < len(first) else ""
        is_amount = isinstance(cell, int | float | dt.timedelta) and any(one != "" for one in first[:left])
        if is_amount:
            remarks.add("a number that is merged over several rows is kept in the first. `fill_down` repeats it.")
        for row in rows[top:bottom] if cell != "" and not is_amount else ():
            if any(isinstance(one, int | float) for one in row):
                remarks.add("a label that is merged over several rows is repeated in each.")
            if any(one != "" for one in row):
                row[left] = cell
    return remarks


def _rest(rows: list[list[Any]], mark: str, connection: duckdb.DuckDBPyConnection) -> str:
    """DuckDB writes a column of one type as text, and Python any other."""
    import pyarrow

    arrays = {"line": pyarrow.array(range(ROWS_LAID_OUT + 1, ROWS_LAID_OUT + 1 + len(rows)))}
    items = []
    for n in range(len(rows[0])):
        cells = [None if (cell := row[n]) == "" else cell for row in rows]
        kinds = set(map(type, cells)) - {type(None)}
        kind = kinds.pop() if len(kinds) == 1 else None
        if kind not in AS_TEXT or (kind is float and mark != "."):
            kind, cells = str, [None if cell is None else _text(cell, mark) for cell in cells]
        arrays[f"c{n}"] = pyarrow.array(cells, pyarrow.string() if kind is str else None)
        items.append(f"{AS_TEXT[kind].format(f'c{n}')} AS c{n}")
    connection.register("sheet", pyarrow.table(arrays))
    return f"SELECT line, {', '.join(items)} FROM sheet"


def _text(cell: object, mark: str) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else repr(cell).replace(".", mark)
    if isinstance(cell, dt.datetime) and cell.time() == dt.time():
        return str(cell.date())
    if isinstance(cell, dt.timedelta):  # Three digits of hours tell it from a time of day.
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' if cell < dt.timedelta() else ''}{minutes // 60:03}:{minutes % 60:02}:{seconds:02}"
    return str(cell).strip()

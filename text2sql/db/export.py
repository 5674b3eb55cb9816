"""Rows as a CSV or xlsx file that a spreadsheet can open safely."""

import csv
import datetime as dt
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from text2sql.base.files import replacing
from text2sql.db.result import Row, to_json, to_text
from text2sql.errors import QueryError

FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
SHEET_ROWS, SHEET_CELL, SHEET_DIGITS = 2**20, 32_767, 15


def write_csv(target: Path, columns: Sequence[str], batches: Iterable[Iterable[Row]]) -> None:
    with replacing(target) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_field, columns))
        for rows in batches:
            writer.writerows(map(_field, row) for row in rows)


def write_xlsx(target: Path, columns: Sequence[str], batches: Iterable[Iterable[Row]]) -> None:
    """Text is written as text, so no cell is a formula or a link. Raises QueryError for what a sheet cannot hold."""
    import xlsxwriter

    with (
        replacing(target) as draft,
        TemporaryDirectory() as folder,
        xlsxwriter.Workbook(draft, {"constant_memory": True, "tmpdir": folder}) as book,
    ):
        sheet = book.add_worksheet("Answer")
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(columns), 18)
        formats: dict[type, Any] = {
            dt.date: book.add_format({"num_format": "yyyy-mm-dd"}),
            dt.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        for number, row in enumerate(chain([tuple(columns)], chain.from_iterable(batches))):
            if number >= SHEET_ROWS:
                raise QueryError(f"A sheet holds {SHEET_ROWS - 1:,} rows, and the result has more. Use CSV.")
            for position, cell in enumerate(row):
                _write_cell(sheet, (number, position), cell, formats)


def _write_cell(sheet: Any, place: tuple[int, int], cell: Any, formats: dict[type, Any]) -> None:
    is_number = isinstance(cell, int | float | Decimal) and not isinstance(to_json(cell), str)
    if isinstance(cell, bool):
        sheet.write_boolean(*place, cell)
    elif is_number and (isinstance(cell, float) or len(Decimal(cell).normalize().as_tuple().digits) <= SHEET_DIGITS):
        sheet.write_number(*place, cell)
    elif type(cell) in formats and cell.year > 1900 and not getattr(cell, "tzinfo", None):
        sheet.write_datetime(*place, cell, formats[type(cell)])
    elif cell is not None:
        if len(text := to_text(cell)) > SHEET_CELL:
            raise QueryError(f"A cell of a sheet holds {SHEET_CELL:,} characters, and one has {len(text):,}. Use CSV.")
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy this into the file as XML.
            sheet.write_rich_string(*place, text[:1], text[1:2], text[2:])
        else:
            sheet.write_string(*place, text)


def _field(cell: Any) -> str:
    if type(cell) is int:
        return str(cell)
    if isinstance(cell, str):
        return f"'{cell}" if FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell
    return "" if cell is None else to_text(cell)

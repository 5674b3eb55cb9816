"""Rows as a CSV file that a spreadsheet can open safely."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from text2sql.db.result import Row, to_text
from text2sql.files import replacing

FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def write_csv(target: Path, columns: Sequence[str], batches: Iterable[Iterable[Row]]) -> None:
    with replacing(target) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_field, columns))
        for rows in batches:
            writer.writerows(map(_field, row) for row in rows)


def _field(cell: Any) -> str:
    if isinstance(cell, str):
        return f"'{cell}" if FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell
    return "" if cell is None else to_text(cell)

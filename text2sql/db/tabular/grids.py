"""Text files and sheets as rows of text, each with its line."""

import codecs
import csv
import datetime as dt
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from text2sql.db.options import FileSettings
from text2sql.errors import ConfigError

DELIMITERS = (",", ";", "\t", "|")
LINES_SAMPLED = 200

MAX_LINE = 16_000_000
MAX_WORKBOOK_MEGABYTES = 1024
"""Unpacked."""
MAX_SHEET_CELLS = 50_000_000
FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>')

csv.field_size_limit(MAX_LINE)

Rows = Iterator[tuple[int, list[str]]]


@dataclass
class Grid:
    place: str
    """For messages."""
    rows: Rows
    sheet: str = ""
    decimal: str | None = None
    """What the format implies where the numbers do not show it."""


def text_grid(path: Path, settings: FileSettings, warnings: list[str]) -> Grid:
    encoding = settings.encoding or _encoding(path)
    if encoding == "cp1252" and not settings.encoding:
        warnings.append(
            f"{path} is not all UTF-8, and is read as cp1252. If letters look wrong, set `files: {{encoding: ...}}`."
        )
    try:
        with path.open(encoding=encoding, newline="") as file:
            sample = list(islice(_lines(file, path), LINES_SAMPLED))
    except (LookupError, UnicodeError):
        raise _not_in(path, encoding) from None
    declared = sample[0][4:5] if sample and sample[0].lower().startswith("sep=") else ""
    default = "\t" if path.suffix.lower() == ".tsv" else ","
    delimiter = settings.delimiter or declared or max([default, *DELIMITERS], key=lambda one: _fit(sample, one))
    quote = None if delimiter == "\t" and _has_bare_quotes(path, encoding) else '"'

    def rows() -> Rows:
        with path.open(encoding=encoding, newline="") as file:
            # Strictly, so that a quote that is never closed cannot swallow the rows after it.
            lines = _lines(file, path)
            reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True, quotechar=quote)
            line = 0
            try:
                for row in reader:
                    if line or not declared:
                        yield line + 1, row
                    line = reader.line_num
            except csv.Error as error:
                raise ConfigError(f"{path}:{line + 1}: a quote is misplaced or not closed ({error}).") from None
            except UnicodeError:
                raise _not_in(path, encoding) from None

    return Grid(str(path), rows(), decimal="." if delimiter == "," else None)


def sheet_grids(path: Path, settings: FileSettings) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    _check_size(path)
    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
    except (CalamineError, OSError) as error:
        raise ConfigError(f"{path} cannot be read as a workbook: {error}.") from None
    mark = settings.decimal or "."
    return [
        Grid(
            f"{path}, sheet {name}",
            iter([(n, [_text(c, mark) for c in row]) for n, row in enumerate(rows, 1)]),
            name,
            mark,
        )
        for name, rows in sheets.items()
        if any(cell != "" for row in rows for cell in row)
    ]


def _has_bare_quotes(path: Path, encoding: str) -> bool:
    """Many programs that write tabs quote nothing, so that a quote is only a sign in a cell."""
    with path.open(encoding=encoding, errors="replace", newline="") as file:
        try:
            rows = csv.reader(_lines(file, path), delimiter="\t", skipinitialspace=True, strict=True)
            return any("\t" in cell and "\n" in cell for row in rows for cell in row)
        except csv.Error:
            return True


def _lines(file: TextIO, path: Path) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise ConfigError(f"{path}:{number}: this line has more than {MAX_LINE:,} characters.")
        yield line


def _check_size(path: Path) -> None:
    """A sheet is read whole, as a full rectangle, so a small file with one far-off cell could fill the memory."""
    with suppress(zipfile.BadZipFile, zlib.error, RuntimeError, EOFError), zipfile.ZipFile(path) as book:
        if sum(part.file_size for part in book.infolist()) > MAX_WORKBOOK_MEGABYTES << 20:
            raise ConfigError(f"{path} unpacks to more than {MAX_WORKBOOK_MEGABYTES:,} MB. Save it as CSV.")
        for name in (name for name in book.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)):
            columns, rows = {b"A"}, 0
            with book.open(name) as sheet:
                for chunk in iter(lambda: sheet.read(2**22), b""):
                    if cells := FILLED_CELL.findall(chunk):
                        columns.update(letters for letters, _ in cells)
                        rows = max(rows, int(cells[-1][1]))
            last = max(columns, key=lambda letters: (len(letters), letters))
            if rows * sum((letter - 64) * 26**at for at, letter in enumerate(reversed(last))) > MAX_SHEET_CELLS:
                raise ConfigError(
                    f"{path}: a sheet reaches to column {last.decode()} and row {rows:,}, "
                    f"which is over {MAX_SHEET_CELLS:,} cells. Remove stray cells, or save it as CSV."
                )


def _text(cell: object, mark: str) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else repr(cell).replace(".", mark)
    if isinstance(cell, dt.datetime) and cell.time() == dt.time():
        return str(cell.date())
    return str(cell)


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(4096)
        if start[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            return "utf-16"
        if b"\0" in start:
            raise ConfigError(
                f"{path} is not text. If it is UTF-16 without a mark, set `files: {{encoding: utf-16-le}}`."
            )
        decoder = codecs.getincrementaldecoder("utf-8")()
        try:
            while start:
                decoder.decode(start)
                start = file.read(2**20)
            decoder.decode(b"", final=True)
        except UnicodeDecodeError:
            return "cp1252"
    return "utf-8-sig"


def _not_in(path: Path, encoding: str) -> ConfigError:
    return ConfigError(
        f"{path} cannot be read as {encoding}. Name its encoding in the namespace: `files: {{encoding: ...}}`."
    )


def _fit(sample: list[str], delimiter: str) -> tuple[int, bool]:
    """How many rows have the usual width. Where commas fit as well as another sign, they are decimal commas."""
    try:
        widths = Counter(len(row) for row in csv.reader(sample, delimiter=delimiter) if "".join(row).strip())
    except csv.Error:
        return 0, False
    first = next((row for row in csv.reader(sample, delimiter=delimiter) if len(row) > 1), [])
    is_header = any(cell.strip() and not cell.strip().lstrip("-").replace(".", "").isdigit() for cell in first)
    count = max((count for width, count in widths.items() if width > 1), default=0)
    if 2 * count <= widths.total():
        return 0, False
    return count + 1 if is_header else count, delimiter != ","

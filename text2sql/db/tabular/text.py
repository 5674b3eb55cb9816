"""A CSV file. We look at its first rows to find the table, and DuckDB reads the others."""

import codecs
import csv
import io
import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO

from text2sql.base.delimiters import declared_delimiter, delimiter_of
from text2sql.base.files import encoding_of
from text2sql.db.options import FileSettings
from text2sql.db.tabular import kind_of, unpacked
from text2sql.db.tabular.grids import ROWS_LAID_OUT, Grid, Line
from text2sql.errors import ConfigError
from text2sql.sql.describe import literal

MAX_LINE = 16_000_000

csv.field_size_limit(MAX_LINE)


def as_utf8(path: Path, encoding: str | None, scratch: Path, warnings: list[str]) -> Path:
    """A copy, unpacked and with one kind of line ending."""
    if not encoding:
        with _opened(path) as file:
            lines = (line for line in file if not line.isascii() or b"\0" in line)
            start = file.read(2)
            is_utf16 = start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            encoding = "utf_16" if is_utf16 else encoding_of(start + file.readline() + b"".join(islice(lines, 2000)))
        if not encoding.startswith("utf"):
            warnings.append(
                f"{path} is not all UTF-8, and is read as {encoding}. "
                f"If letters look wrong, set `files: {{encoding: ...}}`."
            )
    copy = scratch / f"utf8{kind_of(path)}"
    try:
        with io.TextIOWrapper(_opened(path), encoding) as source, copy.open("w", encoding="utf-8") as target:
            shutil.copyfileobj(source, target)
    except (LookupError, UnicodeError):
        raise ConfigError(
            f"{path} cannot be read as {encoding}. Name its encoding in the namespace: `files: {{encoding: ...}}`."
        ) from None
    return copy


def text_grid(path: Path, readable: Path, settings: FileSettings) -> Grid:
    """`readable` has the content of `path`, under a name that DuckDB takes for no pattern. Raises UnicodeError."""
    with io.TextIOWrapper(_opened(readable), "utf-8-sig", newline="") as file:
        texts = list(islice(_texts(file, path), ROWS_LAID_OUT))
        is_whole = not file.read(1)
    declared = declared_delimiter(texts[0]) if texts else ""
    delimiter = settings.delimiter or declared or delimiter_of(texts) or ("\t" if kind_of(path) == ".tsv" else ",")
    quote = "" if delimiter == "\t" and _has_bare_quotes(texts) else '"'
    lines = _parsed(["\n", *texts[1:]] if declared else texts, delimiter, quote, is_whole, path)
    sign = {"\t": "tabs"}.get(delimiter, repr(delimiter))
    grid = Grid(str(path), lines, f"split at {sign}", decimal="." if delimiter == "," else None)

    def reader(width: int, options: str) -> str:
        columns = {f"c{n}": "VARCHAR" for n in range(width)}
        dialect = f"delim = {literal(delimiter)}, quote = '{quote}', escape = '{quote}', max_line_size = {MAX_LINE}"
        return f"read_csv({literal(str(readable))}, columns = {columns}, auto_detect = false, {dialect}, {options})"

    def rest() -> str:
        """DuckDB skips empty lines, so the numbers of these lines may be too low."""
        width = max(len(cells) for _, cells in lines)
        cells = ", ".join(f"nullif(trim(c{n}, ' \t\u00a0'), '') AS c{n}" for n in range(width + 1))
        rows = f"SELECT {cells} FROM {reader(width + 1, 'header = false, null_padding = true, parallel = false')}"
        is_filled = f"coalesce({', '.join(f'c{n}' for n in range(width + 1))}) IS NOT NULL"
        numbered = f"SELECT row_number() OVER () AS n, * FROM ({rows}) WHERE {is_filled}"
        known = len(lines) + bool(declared)
        return f"SELECT n - {known} + {lines[-1][0]} AS line, * EXCLUDE n FROM ({numbered}) WHERE n > {known}"

    if not is_whole and lines:
        grid.rest = rest
        grid.plain_reader = lambda header, width: reader(width, f"header = false, skip = {header}")
    return grid


def _parsed(texts: list[str], delimiter: str, quote: str, is_whole: bool, path: Path) -> list[Line]:
    """Strictly, so that a quote that is never closed cannot swallow the rows after it."""
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=True, quotechar=quote or None)
    lines, read = [], 0
    try:
        for row in reader:
            if any(cells := list(map(str.strip, row))):
                lines.append((read + 1, cells))
            read = reader.line_num
    except csv.Error as error:
        if is_whole or "unexpected end" not in str(error):
            raise ConfigError(f"{path}:{read + 1}: a quote is misplaced or not closed ({error}).") from None
    return lines


def _opened(path: Path) -> IO[bytes]:
    if unpacked(path) == path:
        return path.open("rb")
    import pyarrow

    return io.BufferedReader(pyarrow.input_stream(path.open("rb"), pyarrow.Codec.detect(path.name.lower()).name))


def _has_bare_quotes(texts: list[str]) -> bool:
    """Many programs that write tabs quote nothing, so that a quote is only a sign in a cell."""
    try:
        rows = csv.reader(texts, delimiter="\t", skipinitialspace=True, strict=True)
        return any("\t" in cell and "\n" in cell for row in rows for cell in row)
    except csv.Error:
        return True


def _texts(file: IO[str], path: Path) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise ConfigError(f"{path}:{number}: this line has more than {MAX_LINE:,} characters.")
        if "\0" in line:
            raise ConfigError(
                f"{path} is not text. If it is UTF-16 without a mark, set `files: {{encoding: utf-16-le}}`."
            )
        yield line

"""Records from JSON, JSON Lines and CSV files, as editors and spreadsheets save them."""

import csv
import io
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from text2sql.base.delimiters import declared_delimiter, delimiter_of
from text2sql.base.files import read_text
from text2sql.errors import ConfigError

TITLE_ROWS = 5

csv.field_size_limit(2**28)


@dataclass(frozen=True)
class Record:
    fields: dict[str, Any]
    place: str

    def get(self, *keys: str) -> Any:
        """The value under the first of `keys` that has one, whatever the case and spacing of its name."""
        values = (self.fields.get(_plain(key)) for key in keys)
        return next((value for value in values if value is not None and str(value).strip()), None)

    def text(self, *keys: str) -> str:
        return "" if (value := self.get(*keys)) is None else str(value).strip()

    def needed(self, *keys: str) -> str:
        if not (text := self.text(*keys)):
            filled = ", ".join(key for key in self.fields if self.text(key)) or "nothing"
            raise ConfigError(f"{self.place}: there is no `{keys[0]}`. It has: {filled}.")
        return text


def first_file(folder: Path, names: Iterable[str]) -> Path:
    """`folder` itself if it is a file."""
    names = list(names)
    if not folder.exists():
        raise ConfigError(f"{folder} does not exist.")
    found = [folder] if folder.is_file() else [path for name in names for path in sorted(folder.glob(name))]
    if not found:
        raise ConfigError(f"{folder} has no {' or '.join(names)}.")
    return found[0]


def read_json(path: Path) -> Any:
    return _json(read_text(path), path, 0)


def read_records(path: Path) -> list[Record]:
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        table = csv_rows(read_text(path, any_encoding=True), str(path)) or [(0, [])]
        wide = (at for at, (_, row) in enumerate(table[:TITLE_ROWS]) if sum(map(bool, row)) > 1)
        header, *rows = table[next(wide, 0) :]  # Above it there may be a title.
        for line, row in rows:
            if any(cell.strip() for cell in row[len(header[1]) :]):
                raise ConfigError(
                    f"{path}:{line}: this row has more cells than the header. Put text with commas in quotes."
                )
        items = [
            (f"{path}:{line}", dict(zip(header[1], row, strict=False))) for line, row in rows if "".join(row).strip()
        ]
    elif (text := read_text(path)).lstrip().startswith("["):
        items = [(f"{path}, item {number}", item) for number, item in enumerate(_json(text, path, 0), 1)]
    elif text.lstrip().startswith(("{\n", "{\r")):
        items = [(str(path), _json(text, path, 0))]
    else:
        items = [(f"{path}:{n + 1}", _json(line, path, n)) for n, line in enumerate(text.split("\n")) if line.strip()]
    for place, item in items:
        if not isinstance(item, dict):
            raise ConfigError(f"{place}: expected an object with named fields.")
    return [Record({_plain(key): value for key, value in item.items()}, place) for place, item in items]


def csv_rows(text: str, place: str) -> list[tuple[int, list[str]]]:
    """From the header on, each with its line."""
    lines = text.splitlines()
    declared = declared_delimiter(next(filter(str.strip, lines), ""))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=declared or delimiter_of(lines[:200]) or ",")
    try:
        rows = [(reader.line_num, row) for row in reader if row]
    except csv.Error as error:
        raise ConfigError(f"{place}:{reader.line_num}: this is not valid CSV: {error}.") from error
    if declared:
        rows = rows[1:]
    while len(rows) > 1 and len(rows[0][1]) > 1 and not "".join(rows[0][1]).strip():
        rows.pop(0)
    return rows


def _json(text: str, path: Path, lines_before: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ConfigError(f"{path}:{lines_before + error.lineno}: this is not valid JSON: {error.msg}.") from error
    except RecursionError:
        raise ConfigError(f"{path}: the JSON nests too deeply.") from None


def _plain(key: str) -> str:
    return "_".join(key.lower().replace("\ufeff", "").split())

"""The statements of a log: SQL with semicolons, or CSV or JSON Lines with a column of queries."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from text2sql.base.files import read_text
from text2sql.base.records import TITLE_ROWS, csv_rows
from text2sql.errors import ConfigError

COLUMNS = ("query", "sql", "query_text", "sql_text", "statement", "statement_text", "digest_text", "text")
# A quote that is not closed on its line counts as no quote, so junk cannot swallow the statements after it.
PIECE = re.compile(r"""'[^'\n]*'|"[^"\n]*"|--[^\n]*|/\*.{0,5000}?\*/|;""", re.DOTALL)


def read_statements(path: Path) -> list[str]:
    """A line or a row that cannot be read is given as it is, and counts as junk. Raises ConfigError."""
    text = read_text(path, any_encoding=True)
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        return _from_csv(text, path)
    if suffix in (".jsonl", ".ndjson", ".json"):
        return list(_from_json(text))
    return list(_from_sql(text))


def _from_sql(text: str) -> Iterator[str]:
    start = 0
    for piece in PIECE.finditer(text):
        if piece[0] == ";":
            if statement := text[start : piece.start()].strip():
                yield statement
            start = piece.end()
    if PIECE.sub("", text[start:]).strip():
        yield text[start:].strip()


def _from_csv(text: str, path: Path) -> list[str]:
    rows = [row for _, row in csv_rows(text, str(path))]
    for number, header in enumerate(rows[:TITLE_ROWS], 1):
        names = [name.strip().lower().replace(" ", "_") for name in header]
        if (place := next((names.index(name) for name in COLUMNS if name in names), None)) is not None:
            return [row[place] if place < len(row) else ",".join(row) for row in rows[number:]]
    raise ConfigError(f"{path} has no column of queries. Name it one of: {', '.join(COLUMNS)}.")


def _from_json(text: str) -> Iterator[str]:
    whole = _decoded(text) if text.lstrip().startswith("[") else None
    items = whole if isinstance(whole, list) else [_decoded(line) for line in re.split(r"[\r\n]", text) if line.strip()]
    for item in items:
        if isinstance(item, dict):
            fields = {str(key).lower(): value for key, value in item.items()}
            item = next((fields[name] for name in COLUMNS if isinstance(fields.get(name), str)), "?")
        yield str(item)


def _decoded(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text

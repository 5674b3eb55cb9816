"""The delimiter of a CSV file, as DuckDB finds it."""

import csv
import re
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

TITLE_LINES, LINES_SNIFFED = 12, 50


def declared_delimiter(first_line: str) -> str:
    """As in Excel's `sep=;`."""
    return first_line[4:5] if first_line.lower().startswith("sep=") else ""


def delimiter_of(lines: Sequence[str]) -> str | None:
    """DuckDB goes by the first line, so it is asked again below each line that turns out to be a title."""
    import duckdb

    filled = [line.rstrip("\r\n") for line in lines if line.strip()][: TITLE_LINES + LINES_SNIFFED]
    filled = [re.sub(r"(?<=\d),(?=\d)", ".", line) if re.search("[;\t]", line) else line for line in filled]
    with tempfile.TemporaryDirectory() as folder, closing(duckdb.connect()) as connection:
        sample = Path(folder) / "sample.csv"
        for start in (n for n, line in enumerate(filled[:TITLE_LINES]) if re.search("[,;|\t]", line)):
            below = filled[start : start + LINES_SNIFFED]
            sample.write_text("\n".join(below), encoding="utf-8", errors="replace")
            try:
                sniff = "SELECT Delimiter FROM sniff_csv(?, all_varchar = true, ignore_errors = true, comment = '')"
                ((found,),) = connection.execute(sniff, [str(sample)]).fetchall()
                first, *others = map(len, csv.reader(below, delimiter=found))
            except (duckdb.Error, csv.Error):
                continue
            if first > 1 and 2 * sum(width > 1 for width in others) >= len(others):
                return str(found)
    return None

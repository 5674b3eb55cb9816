"""Copies data files into DuckDB tables, and gives the columns of text their types."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from text2sql.base.files import read_text
from text2sql.db.options import FileSettings
from text2sql.db.tabular import JSON, SHEETS, TEXT
from text2sql.db.tabular.grids import Grid, sheet_grids, text_grid
from text2sql.db.tabular.layout import table_in
from text2sql.db.tabular.types import OFFSET, UNITS, Way, is_missing, ways
from text2sql.errors import ConfigError, suggest
from text2sql.sql.describe import literal

VALUES_SAMPLED = 200
MOSTLY = 0.7
MAX_JSON_MEGABYTES = 2048
SETTINGS = {"number": "decimal", "time": "date_order"}
MEANINGS = {
    ".": "a decimal point",
    ",": "a decimal comma",
    "dmy": "the day first",
    "mdy": "the month first",
    "ymd": "the year first",
}


@dataclass
class _Column:
    name: str
    cell: str
    fitting: list[Way]
    doubt: tuple[int, str] | None = None
    """A cell that the fitting ways read differently."""


class Loader:
    def __init__(self, connection: duckdb.DuckDBPyConnection, settings: FileSettings, scratch: Path) -> None:
        self.warnings: list[str] = []
        self._connection = connection
        self._settings = settings
        self._scratch = scratch
        self._names: set[str] = set()
        self._columns: set[str] = set()

    def load(self, file: Path) -> None:
        suffix = file.suffix.lower()
        try:
            if suffix in TEXT:
                self._load_grid(
                    text_grid(file, self._settings, self.warnings), [file.stem, file.name.replace(".", "_")]
                )
            elif suffix in SHEETS:
                grids = sheet_grids(file, self._settings)
                for grid in grids:
                    self._load_grid(grid, [file.stem if len(grids) == 1 else grid.sheet, f"{file.stem}_{grid.sheet}"])
            else:
                self._load_typed(file)
        except (duckdb.Error, OSError) as error:
            cause = str(error).replace(str(self._scratch / "source"), str(file)).splitlines()[0]
            raise ConfigError(f"Cannot read {file}: {cause}") from None

    def check_settings(self) -> None:
        for name in self._settings.text_columns:
            if name.lower() not in self._columns:
                self.warnings.append(f"`text_columns` names {name}, which is no column. {suggest(name, self._columns)}")

    def _load_typed(self, file: Path) -> None:
        source = self._scratch / "source"  # DuckDB would read a `*` or a `[` in the real name as a pattern.
        source.unlink(missing_ok=True)
        if file.suffix.lower() in JSON:
            source.write_text(read_text(file, "cp1252", MAX_JSON_MEGABYTES), encoding="utf-8")
            # Any date but an ISO one stays text, where DuckDB would guess its order.
            reader = f"read_json({literal(str(source))}, sample_size = -1, dateformat = 'iso', timestampformat = 'iso')"
        else:
            source.symlink_to(file)
            reader = f"read_parquet({literal(str(source))})"
        self._run(f"CREATE TABLE {self._new_name([file.stem, file.name.replace('.', '_')])} AS FROM {reader}")

    def _load_grid(self, grid: Grid, table_names: list[str]) -> None:
        names, lines = table_in(grid, self._settings.header_row, self.warnings)
        self._columns.update(map(str.lower, names))
        cells = [f"c{position}" for position in range(len(names))]
        with (plain := self._scratch / "plain.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows([line, *row] for line, row in lines)
        kinds = {"line": "BIGINT"} | dict.fromkeys(cells, "VARCHAR")
        self._run(
            f"CREATE OR REPLACE TEMP TABLE cells AS FROM read_csv({literal(str(plain))}, columns = {kinds}, "
            """auto_detect = false, header = false, quote = '"', escape = '"', max_line_size = 16000000)"""
        )
        columns = [self._examined(name, cell, grid) for name, cell in zip(names, cells, strict=True)]
        items = [f"{self._typed(column, columns, grid)} AS {_quoted(column.name)}" for column in columns]
        self._run(f"CREATE TABLE {self._new_name(table_names)} AS SELECT {', '.join(items)} FROM temp.cells")

    def _examined(self, name: str, cell: str, grid: Grid) -> _Column:
        column, present = _Column(name, cell, []), f"FROM temp.cells WHERE NOT {is_missing(cell)}"
        if name.lower() in map(str.lower, self._settings.text_columns):
            return column
        options = [
            way
            for way in ways(cell, self._settings.date_order)
            if getattr(self._settings, SETTINGS.get(way.kind, ""), None) in (None, way.setting)
        ]
        counts = ", ".join(f"count({way.value})" for way in options)
        total, *fits = self._run(f"SELECT count(*), {counts} FROM (SELECT {cell} {present} LIMIT {VALUES_SAMPLED})")
        misfits = []
        for way in (way for way, count in zip(options, fits, strict=True) if count > MOSTLY * total):
            misfit = self._run(f"SELECT min(line), arg_min({cell}, line), count(*) {present} AND ({way.value}) IS NULL")
            if not misfit[2]:
                column.fitting.append(way)
            misfits.append((misfit[2], *misfit[:2], way.kind))
        if len(column.fitting) > 1:
            differ = " OR ".join(f"({column.fitting[0].value}) <> ({way.value})" for way in column.fitting[1:])
            line, text = self._run(f"SELECT min(line), arg_min({cell}, line) {present} AND ({differ})")
            column.doubt = (line, text) if line else None
        elif misfits and not column.fitting:
            _, line, text, kind = min(misfits)
            if not (kind == "number" and text.lstrip("+").isdigit()):
                self.warnings.append(
                    f"{grid.place}:{line}: {name} is kept as text, because {text[:40]!r} is no {kind}."
                )
        return column

    def _typed(self, column: _Column, columns: list[_Column], grid: Grid) -> str:
        if not column.fitting:
            return column.cell
        way = self._settled(column, columns, grid) if column.doubt else column.fitting[0]
        value = f"({way.value})"
        self._note_losses(column, way.kind, grid)
        if way.kind == "time":
            (has_clock,) = self._run(f"SELECT bool_or({value} <> date_trunc('day', {value})) FROM temp.cells")
            return value if has_clock else f"CAST({value} AS DATE)"
        if way.kind == "truth":
            return value
        has_exponent, places, digits = self._run(
            f"SELECT bool_or(contains(lower(v), 'e')), max(length(split_part(v, '.', 2))), "
            f"max(length(split_part(v, '.', 1))) FROM (SELECT {value} AS v FROM temp.cells)"
        )
        if not has_exponent and not places:
            return f"CAST({value} AS BIGINT)" if digits <= 18 else column.cell
        is_exact = not has_exponent and 17 < digits + places <= 38  # More digits than a double keeps.
        return f"CAST({value} AS {f'DECIMAL(38, {places})' if is_exact else 'DOUBLE'})"

    def _note_losses(self, column: _Column, kind: str, grid: Grid) -> None:
        cell, about = column.cell, f"{grid.place}: {column.name}"
        signs = f"list(DISTINCT regexp_extract({cell}, '{UNITS if kind == 'number' else OFFSET}'))"
        found = set(
            self._run(f"SELECT {signs} FROM temp.cells WHERE NOT {is_missing(cell)} AND {cell} <> '0'")[0] or ()
        )
        if kind == "time" and found - {""}:
            self.warnings.append(f"{about} has times with an offset, which are turned into UTC.")
        elif kind == "number" and len(found) > 1 and (len(found - {""}) > 1 or "%" in found):
            units = ", ".join(sorted(unit or "none" for unit in found))
            self.warnings.append(f"{about} mixes units ({units}). They are dropped, and nothing is converted.")

    def _settled(self, column: _Column, columns: list[_Column], grid: Grid) -> Way:
        """By the file's other columns, or by its format. Raises ConfigError."""
        assert column.doubt
        kind, (line, text) = column.fitting[0].kind, column.doubt
        shown = {one.fitting[0].setting for one in columns if len(one.fitting) == 1 and one.fitting[0].kind == kind}
        date_order = "dmy" if "." in text[:3] else None
        implied = grid.decimal if kind == "number" else date_order
        chosen = shown.pop() if len(shown) == 1 else implied
        for way in column.fitting:
            if way.setting == chosen:
                return way
        first, second = (way.setting for way in column.fitting[:2])
        raise ConfigError(
            f"{grid.place}:{line}: {text!r} in {column.name} may have {MEANINGS[first]} or {MEANINGS[second]}, and "
            f'nothing in the file tells which. Set `files: {{{SETTINGS[kind]}: "{first}"}}` or "{second}" '
            "in a namespace of agent.yml."
        )

    def _new_name(self, options: list[str]) -> str:
        name = next((one for one in options if one.lower() not in self._names), f"{options[-1]}_{len(self._names)}")
        self._names.add(name.lower())
        return f"main.{_quoted(name)}"

    def _run(self, sql: str) -> tuple[Any, ...]:
        return self._connection.execute(sql).fetchone() or ()


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'

"""Makes tables of data files, and notes how each was read."""

import glob
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from os.path import commonprefix
from pathlib import Path
from typing import Any

import duckdb

from text2sql.db.options import FileSettings
from text2sql.db.tabular import JSON, PARQUET, SHEETS, kind_of, unpacked
from text2sql.db.tabular.grids import Grid
from text2sql.db.tabular.regions import regions_in
from text2sql.db.tabular.sheets import sheet_grids
from text2sql.db.tabular.tables import TableBuilder
from text2sql.db.tabular.text import as_utf8, text_grid
from text2sql.errors import ConfigError, suggest
from text2sql.sql.catalog import Table
from text2sql.sql.describe import exact, literal

NAMING_COLUMNS = ("text_columns", "number_columns", "date_columns", "fill_down")


@dataclass
class Loaded:
    warnings: list[str] = field(default_factory=list)
    readings: dict[str, str] = field(default_factory=dict)
    """For each table, where it comes from and how that was read."""
    rows: dict[str, int] = field(default_factory=dict)
    """Of the tables that are read where they lie."""
    files: list[str] = field(default_factory=list)
    """Those tables' files."""


class Loader:
    def __init__(self, connection: duckdb.DuckDBPyConnection, settings: FileSettings, scratch: Path) -> None:
        self.loaded = Loaded()
        self._connection, self._settings, self._scratch = connection, settings, scratch
        self._problems: list[str] = []
        self._readers: dict[str, str] = {}

    def load(self, source: Path, files: Sequence[Path]) -> None:
        """A file, or a folder of Parquet with its `files`. One that cannot be read costs only itself."""
        try:
            if kind_of(files[0]) == PARQUET:
                self._add_view(source, files)
            elif kind_of(source) in SHEETS:
                self._load_workbook(source)
            else:
                self._load_text(source)
        except (duckdb.Error, OSError) as error:
            cause = re.sub(rf"{re.escape(str(self._scratch))}[^\s\"']*", lambda _: str(source), str(error))
            self._problems.append(f"Cannot read {source}: {cause.splitlines()[0]}")
        except ConfigError as error:
            self._problems.append(str(error))

    def finish(self, name: str) -> Loaded:
        """`name` is for combined tables whose names share no start. Raises ConfigError if there is no table."""
        if not self.loaded.readings:
            raise ConfigError(self._problems[0])
        self.loaded.warnings += [f"Left out: {problem}" for problem in self._problems]
        columns = {one.lower() for (one,) in self._run("SELECT column_name FROM duckdb_columns() WHERE NOT internal")}
        for setting in NAMING_COLUMNS:
            for column in (one for one in getattr(self._settings, setting) if one.lower() not in columns):
                self.loaded.warnings.append(
                    f"`{setting}` names {column}, which is no column. {suggest(column, columns)}"
                )
        if self._settings.combine:
            self._combine(name)
        return self.loaded

    def _add_view(self, source: Path, files: Sequence[Path]) -> None:
        name, paths = self._new_name([source.stem, source.name.replace(".", "_")]), list(map(str, files))
        listed = ", ".join(literal(glob.escape(path)) for path in paths)
        options = "union_by_name = true" if source.is_dir() else "hive_partitioning = false"
        reader = f"read_parquet([{listed}], {options})"
        ((self.loaded.rows[name],),) = self._run(f"SELECT count(*) FROM {reader}")
        self._run(f"CREATE VIEW {_sql(name)} AS FROM {reader}")
        self.loaded.readings[name] = f"{source}, queried where it lies"
        self.loaded.files += paths
        self._readers[name] = reader

    def _load_workbook(self, path: Path) -> None:
        grids = sheet_grids(path, self._settings, self._connection, self.loaded.warnings)
        for grid in grids:
            try:
                self._load_grid(grid, [path.stem if len(grids) == 1 else grid.sheet, f"{path.stem}_{grid.sheet}"])
            except ConfigError as error:
                self._problems.append(str(error))

    def _load_text(self, path: Path) -> None:
        """DuckDB reads UTF-8 with one kind of line ending. Any other file is first copied as that."""
        link = self._scratch / f"source{kind_of(path)}{path.name.removeprefix(unpacked(path).name).lower()}"
        link.unlink(missing_ok=True)
        link.symlink_to(path)  # DuckDB would read a `*` or a `[` in the real name as a pattern.
        said = len(self.loaded.warnings)
        if not self._settings.encoding and link.suffix != ".bz2":
            try:
                return self._load_utf8(path, link)
            except (UnicodeError, duckdb.InvalidInputException):
                del self.loaded.warnings[said:]
        return self._load_utf8(path, as_utf8(path, self._settings.encoding, self._scratch, self.loaded.warnings))

    def _load_utf8(self, path: Path, readable: Path) -> None:
        names = [unpacked(path).stem, path.name.replace(".", "_")]
        if kind_of(path) not in JSON:
            self._load_grid(text_grid(path, readable, self._settings), names)
            return
        # Any date but an ISO one stays text, where DuckDB would guess its order.
        reader = f"read_json({literal(str(readable))}, sample_size = -1, dateformat = 'iso', timestampformat = 'iso')"
        self._run(f"CREATE TABLE {_sql(name := self._new_name(names))} AS FROM {reader}")
        self.loaded.readings[name] = str(path)

    def _load_grid(self, grid: Grid, names: list[str]) -> None:
        regions = regions_in(grid, self._settings.header_row, self.loaded.warnings)
        for number, region in enumerate(regions, 1):
            options = names if number == 1 else [f"{one}_{number}" for one in names]
            name = self._new_name([region.name, *options] if region.name and len(regions) > 1 else options)
            builder = TableBuilder(self._connection, grid, region, self._settings, _sql(name))
            builder.build()
            if region.title:  # It may hold the unit, as in "Targets (EUR thousands)".
                about = f"Its title is “{region.title.replace('”', '')}”."
                self._run(f"COMMENT ON TABLE {_sql(name)} IS {literal(about)}")
            header = f"header in line {region.header_line}" if any(region.header) else "no header"
            self.loaded.readings[name] = ", ".join(filter(None, [grid.place, region.name, grid.how, header]))
            self.loaded.warnings += builder.warnings

    def _combine(self, fallback: str) -> None:
        """The column `source` says which file or sheet a row is from."""
        loaded, alike = self.loaded, defaultdict(list)
        for name in loaded.readings:
            alike[frozenset(row[0].lower() for row in self._run(f"DESCRIBE {_sql(name)}"))].append(name)
        for columns, names in ((columns, names) for columns, names in alike.items() if len(names) > 1):
            source = "source_" if "source" in columns else "source"
            parts = [f"SELECT *, {literal(n)} AS {source} FROM {self._readers.get(n, _sql(n))}" for n in names]
            kind = "VIEW" if self._readers.keys() >= set(names) else "TABLE"
            self._run(f"CREATE {kind} {_sql(' combined')} AS {' UNION ALL BY NAME '.join(parts)}")
            for name in names:
                self._run(f"DROP {'VIEW' if name in self._readers else 'TABLE'} {_sql(name)}")
            where, rows = "; ".join(map(loaded.readings.pop, names)), [loaded.rows.pop(name, 0) for name in names]
            start = re.sub(r"[\W\d_]+$", "", commonprefix(names))  # noqa: RUF071
            whole = self._new_name([start or fallback, fallback])
            self._run(f"ALTER {kind} {_sql(' combined')} RENAME TO {exact(Table(name=whole))}")
            loaded.readings[whole] = where
            loaded.rows |= {whole: sum(rows)} if kind == "VIEW" else {}

    def _new_name(self, options: list[str]) -> str:
        taken = set(map(str.lower, self.loaded.readings))
        return next((one for one in options if one.lower() not in taken), f"{options[-1]}_{len(taken)}")

    def _run(self, sql: str) -> list[tuple[Any, ...]]:
        return self._connection.execute(sql).fetchall()


def _sql(name: str) -> str:
    return exact(Table(schema_name="main", name=name))

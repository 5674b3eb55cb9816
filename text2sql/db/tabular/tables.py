"""From a region of a grid to a table of DuckDB."""

from typing import Any

import duckdb

from text2sql.db.options import FileSettings
from text2sql.db.tabular.columns import TypedColumn, Typing
from text2sql.db.tabular.grids import Grid
from text2sql.db.tabular.headers import YEAR, is_datum, is_word
from text2sql.db.tabular.regions import Region, too_wide
from text2sql.db.tabular.totals import MAX_FOOTER, NAMES_A_TOTAL, Row, judge
from text2sql.db.tabular.types import PLAIN, ways
from text2sql.sql.catalog import Column
from text2sql.sql.describe import exact, literal

ROWS_SAMPLED = 200
ROWS_AT_EACH_END = 2 * MAX_FOOTER
MOST_NAMED = 3


class TableBuilder:
    """`name` is the table's, as SQL."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, grid: Grid, region: Region, settings: FileSettings, name: str
    ) -> None:
        self._connection, self._grid, self._region, self._settings, self._name = (
            connection,
            grid,
            region,
            settings,
            name,
        )
        self._cells = [f"c{n}" for n in range(len(region.names))]
        self.warnings: list[str] = []

    def build(self) -> None:
        region = self._region
        has_subtotals = False
        if region.goes_on:  # Its first rows show whether the others can be read as they are.
            self._stage(with_rest=False)
            has_subtotals = self._leave_out_totals(is_whole=True, is_start=True)
            if not has_subtotals and not self.warnings and self._read_plainly(self._typed_columns()):
                return
            self.warnings.clear()
        self._stage(region.goes_on)
        self._leave_out_totals(is_whole=has_subtotals or not region.goes_on)
        self._fill_down()
        self._create(self._typed_columns())

    def _stage(self, with_rest: bool) -> None:
        """Puts the rows into `temp.cells`, less those of dashes and repeats of the header."""
        import pyarrow

        region = self._region
        columns = list(zip(*(cells for _, cells in region.body), strict=True)) or [()] * len(self._cells)
        arrays = {cell: pyarrow.array(own, pyarrow.string()) for cell, own in zip(self._cells, columns, strict=True)}
        lines = pyarrow.array([line for line, _ in region.body], pyarrow.int64())
        self._connection.register("first_rows", pyarrow.table({"line": lines, **arrays}))
        items = ", ".join(f"nullif({cell}, '') AS {cell}" for cell in self._cells)
        self._run(f"CREATE OR REPLACE TEMP TABLE cells AS SELECT line, {items} FROM first_rows")
        if with_rest:
            self._add_rest()
        pairs = zip(self._cells, region.header, strict=True)
        tests = {
            "repeats of the header": " AND ".join(f"coalesce({cell}, '') = {literal(text)}" for cell, text in pairs),
            "rows of dashes alone": " AND ".join(f"coalesce({cell}, '-') = '-'" for cell in self._cells),
        }
        for what, test in tests.items():
            if gone := self._run(f"DELETE FROM temp.cells WHERE {test} RETURNING line"):
                self._warn(f": {len(gone)} {what} are left out, from line {min(gone)[0]} on.")

    def _add_rest(self) -> None:
        assert self._grid.rest
        self._run(f"CREATE OR REPLACE TEMP TABLE rest AS {self._grid.rest()}")
        own = [f"c{n}" for n in self._region.columns]
        others = [name for name, *_ in self._run("DESCRIBE temp.rest") if name not in ("line", *own)]
        for line, text in (
            self._run(f"SELECT line, coalesce({', '.join(others)}) AS t FROM temp.rest WHERE t IS NOT NULL LIMIT 1")
            if others
            else ()
        ):
            if not self._grid.sheet:
                raise too_wide(self._grid.place, line, len(own) + 1, len(own))
            self._warn(f":{line}: cells beside the table are left out, from here on: {text[:60]}")
        listed = ", ".join(own)
        self._run(f"INSERT INTO temp.cells SELECT line, {listed} FROM temp.rest WHERE coalesce({listed}) IS NOT NULL")
        self._run("DROP TABLE temp.rest")

    def _leave_out_totals(self, is_whole: bool, is_start: bool = False) -> bool:
        """Says whether there were any. Unless `is_whole`, only the rows at both ends are judged."""
        numbers, cells = self._amounts(), ", ".join(self._cells)
        listed = f"SELECT line, [{cells}], [{', '.join(numbers)}]::DOUBLE[] FROM"
        if is_whole:
            rows = [Row(*row) for row in self._run(f"{listed} temp.cells ORDER BY line")]
        else:
            first, last = (
                [
                    Row(*row)
                    for row in self._run(f"{listed} (FROM temp.cells ORDER BY line {way} LIMIT {ROWS_AT_EACH_END})")
                ]
                for way in ("ASC", "DESC")
            )
            sums = ", ".join(f"sum({number})" for number in numbers)
            between = f"FROM temp.cells WHERE line > {first[-1].line} AND line < {last[-1].line}"
            ((line, middle, count),) = self._run(f"SELECT max(line), [{sums}]::DOUBLE[], count(*) {between}")
            rows = [*first, Row(line, first[-1].cells, middle, count), *reversed(last)]
        verdict = judge(rows, self._settings.totals)
        if is_start:
            return bool(verdict.left_out)
        if left_out := verdict.left_out:
            self._connection.execute("DELETE FROM temp.cells WHERE line IN ?", [[row.line for row in left_out]])
        for row in left_out[:MOST_NAMED]:
            said = row.text[:60]
            self._warn(
                f":{row.line} is left out as a total or a footnote: {said}. `files: {{totals: keep}}` keeps totals."
            )
        if len(left_out) > MOST_NAMED:
            self._warn(f": so are {len(left_out) - MOST_NAMED} more rows, up to line {left_out[-1].line}.")
        if verdict.doubted:
            lines = ", ".join(str(row.line) for row in verdict.doubted[:MAX_FOOTER])
            cure = "`files: {totals: drop}` drops those that equal the sum of the rows above or below"
            self._warn(f": rows that look like totals are kept as data, at line {lines}. {cure}.")
        return bool(left_out)

    def _amounts(self) -> list[str]:
        """A number for each column that has mostly numbers, unless they are years or only count the rows."""
        found, sample = [], f"(FROM temp.cells LIMIT {ROWS_SAMPLED})"
        for n, cell in enumerate(self._cells):
            texts = [cells[n] for _, cells in self._region.body[:ROWS_SAMPLED] if cells[n]]
            data = list(filter(is_datum, texts))
            counts_rows = data == [str(number) for number in range(1, len(data) + 1)]
            if 2 * len(data) < sum(map(is_word, texts)) + len(data) or counts_rows or all(map(YEAR.fullmatch, data)):
                continue
            if all(text.removeprefix("-").replace(".", "", 1).isdigit() for text in data) and self._grid.decimal == ".":
                found.append(f"TRY_CAST({cell} AS DOUBLE)")
                continue
            options = [f"TRY_CAST({w.value} AS DOUBLE)" for w in ways(cell, None) if w.kind in ("number", "duration")]
            if (self._settings.decimal or self._grid.decimal) != ".":
                options[:2] = reversed(options[:2])
            (counts,) = self._run(f"SELECT {', '.join(f'count({one})' for one in options)} FROM {sample}")
            found += [options[counts.index(max(counts))]] if any(counts) else []
        return found

    def _fill_down(self) -> None:
        named = [name.lower() for name in self._settings.fill_down]
        for cell, name in zip(self._cells, self._region.names, strict=True):
            if name.lower() in named:
                filled = f"SELECT line, last_value({cell} IGNORE NULLS) OVER (ORDER BY line) AS v FROM temp.cells"
                self._run(f"UPDATE temp.cells SET {cell} = v FROM ({filled}) AS f WHERE f.line = cells.line")
        ((rows, labels, distinct, starts_filled),) = self._run(
            "SELECT count(*), count(c0), count(DISTINCT c0), "
            "min(line) = min(line) FILTER (c0 IS NOT NULL) FROM temp.cells"
        )
        if starts_filled and labels == distinct and 3 * labels <= 2 * rows:
            name = self._region.names[0]
            self._warn(
                f": {name} is blank below each label. If a blank repeats it, set `files: {{fill_down: [{name}]}}`."
            )

    def _typed_columns(self) -> list[TypedColumn]:
        return Typing(self._connection, self._grid, self._settings, self.warnings).columns(self._region.names)

    def _create(self, columns: list[TypedColumn]) -> None:
        """In a long table, a value that takes work is worked out once, and looked up."""
        items, joins = [], []
        for column in columns:
            value = column.value or column.cell
            if self._region.goes_on and column.value and not column.plain_type:
                values = f"SELECT {column.cell}, {value} AS value_{column.cell} FROM {column.distinct}"
                joins.append(f"LEFT JOIN ({values}) USING ({column.cell})")
                value = f"value_{column.cell}"
            items.append(f"{value} AS {exact(Column(name=column.name))}")
        order = "ORDER BY cells.line" if joins else ""
        self._run(f"CREATE TABLE {self._name} AS SELECT {', '.join(items)} FROM temp.cells {' '.join(joins)} {order}")
        for column in (one for one in columns if one.comment):
            self._run(f"COMMENT ON COLUMN {self._name}.{exact(Column(name=column.name))} IS {literal(column.comment)}")

    def _read_plainly(self, columns: list[TypedColumn]) -> bool:
        """In one pass of DuckDB's reader, which is given up at the first cell that needs more than a cast."""
        grid, region = self._grid, self._region
        is_plain = all(one.plain_type or not one.value for one in columns) and not self.warnings
        is_empty = self._run(f"SELECT {' OR '.join(f'count({cell}) = 0' for cell in self._cells)} FROM temp.cells")[0][
            0
        ]
        if not (grid.plain_reader and is_plain and region.columns.start == 0) or is_empty or self._settings.fill_down:
            return False
        items = []
        for one in columns:
            value = f"nullif(trim({one.cell}, ' \t\u00a0'), '')"
            if one.plain_type:
                test = PLAIN[one.plain_type].format(one.cell)
                value = f"CASE WHEN {one.cell} IS NULL OR {test} THEN {one.value} ELSE error('not plain') END"
            items.append(f"{value} AS {exact(Column(name=one.name))}")
        reader = grid.plain_reader(region.header_line, len(columns))
        is_filled = f"coalesce({', '.join(self._cells)}) IS NOT NULL"
        try:
            self._run(f"CREATE TABLE {self._name} AS SELECT {', '.join(items)} FROM {reader} WHERE {is_filled}")
        except (duckdb.InvalidInputException, duckdb.ConversionException):
            return False
        if self._ends_oddly(columns):
            self._run(f"DROP TABLE {self._name}")
            return False
        return True

    def _ends_oddly(self, columns: list[TypedColumn]) -> bool:
        """Whether one of the last rows may be a total or a footnote."""
        rows = self._run(f"FROM {self._name} WHERE rowid >= (SELECT count(*) - {MAX_FOOTER} FROM {self._name})")
        if any(NAMES_A_TOTAL.search(cell) for row in rows for cell in row if isinstance(cell, str)):
            return True
        places = [n for n, one in enumerate(columns) if one.plain_type in ("BIGINT", "DOUBLE")]
        sums = self._run(f"SELECT {', '.join(['count(*)', *(f'sum(#{n + 1})' for n in places)])} FROM {self._name}")
        is_large = any(
            row[n] and abs(row[n]) > abs(total) / 4
            for n, total in zip(places, sums[0][1:], strict=True)
            for row in rows
        )
        return is_large or (len(columns) > 1 and sum(cell is not None for cell in rows[-1]) == 1)

    def _warn(self, text: str) -> None:
        self.warnings.append(self._grid.place + text)

    def _run(self, sql: str) -> list[tuple[Any, ...]]:
        return self._connection.execute(sql).fetchall()

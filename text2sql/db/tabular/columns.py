"""Gives each column of text its type. The cells are in `temp.cells`, and each distinct one is looked at once."""

import re
from dataclasses import dataclass, field
from typing import Any

import duckdb

from text2sql.db.options import FileSettings
from text2sql.db.tabular.grids import Grid
from text2sql.db.tabular.types import OFFSET, PLAIN, SERIAL, UNITS, Way, is_a_symbol, is_missing, ways
from text2sql.errors import ConfigError
from text2sql.language.sheets import DATE
from text2sql.language.words import spoken
from text2sql.sql.catalog import MIXED_UNITS

VALUES_SAMPLED = 200
MOSTLY = 0.5
SETTINGS = {"number": "decimal", "time": "date_order"}
TYPED_BY = {"number": "number_columns", "time": "date_columns"}
UNAMBIGUOUS = {"number": "numbers as in 1234.5", "time": "dates as in 2025-12-31"}
MEANINGS = {
    ".": "a decimal point",
    ",": "a decimal comma",
    "dmy": "the day first",
    "mdy": "the month first",
    "ymd": "the year first",
}


@dataclass
class TypedColumn:
    name: str
    cell: str
    value: str = ""
    """An expression of `cell`. It is empty for text."""
    plain_type: str = ""
    """Set if a cast is all that it needs."""
    comment: str = ""
    fitting: list[Way] = field(default_factory=list)
    doubt: tuple[int, str] | None = None
    """A cell that the fitting ways read differently."""

    @property
    def distinct(self) -> str:
        """The table of its distinct cells, each with its first line."""
        return f"temp.distinct_{self.cell}"


class Typing:
    def __init__(
        self, connection: duckdb.DuckDBPyConnection, grid: Grid, settings: FileSettings, warnings: list[str]
    ) -> None:
        self._connection, self._grid, self._settings, self._warnings = connection, grid, settings, warnings

    def columns(self, names: list[str]) -> list[TypedColumn]:
        columns = [TypedColumn(name, f"c{n}") for n, name in enumerate(names)]
        for column in columns:
            if not _is_among(column.name, self._settings.text_columns) and not self._is_plain(column):
                self._examine(column)
        for column in (one for one in columns if one.fitting and not one.plain_type):
            self._convert(column, self._settled(column, columns) if column.doubt else column.fitting[0])
        return columns

    def _is_plain(self, column: TypedColumn) -> bool:
        cell, present = column.cell, f"FROM temp.cells WHERE {column.cell} IS NOT NULL"
        if self._may_be_serials(column):
            return False
        tests = {name: f"bool_and(coalesce({test.format(cell)}, false))" for name, test in PLAIN.items()}
        first = self._run(f"SELECT {', '.join(tests.values())} FROM (SELECT {cell} {present} LIMIT {VALUES_SAMPLED})")
        for kind in (kind for kind, fits in zip(tests, first, strict=True) if fits):
            # `1.234` may be a thousand, and a time of midnight a day.
            clear = {
                "DOUBLE": f"bool_or(NOT regexp_full_match({cell}, '-?[1-9]\\d{{0,2}}(\\.\\d{{3}})?|0')) "
                f"AND bool_or(contains({cell}, '.')) AND {self._settings.decimal != ','}",
                "TIMESTAMP": f"bool_or({cell} NOT LIKE '%00:00:00')",
            }.get(kind, "true")
            if self._run(f"SELECT {tests[kind]} AND {clear} {present}")[0]:
                column.plain_type, column.value = kind, f"CAST({cell} AS {kind})"
                column.fitting = [Way("number", column.value, ".")] if kind == "DOUBLE" else []
                return True
        return False

    def _may_be_serials(self, column: TypedColumn) -> bool:
        """A number alone does not show that it is a day, so the column's name must."""
        if _is_among(column.name, self._settings.number_columns):
            return False
        if _is_among(column.name, self._settings.date_columns):
            return True
        is_serial = f"regexp_full_match({column.cell}, '{SERIAL}')"
        is_named = re.search(f"(?<!\\bto )({DATE})$|^(date|datum|fecha)\\b", spoken(column.name).lower())
        return bool(is_named and self._run(f"SELECT bool_or({is_serial}) FROM temp.cells")[0])

    def _examine(self, column: TypedColumn) -> None:
        cell, settings = column.cell, self._settings
        sample = f"(SELECT {cell} FROM temp.cells WHERE NOT {is_missing(cell)} LIMIT {VALUES_SAMPLED})"
        if not self._run(f"SELECT bool_or(regexp_matches(lower({cell}), '\\pN|^(true|false)$|-$')) FROM {sample}")[0]:
            return
        if self._has_number_cells(cell):
            settings = settings.replace(decimal=self._grid.decimal)
        options = [
            way
            for way in ways(cell, settings.date_order, not _is_among(column.name, settings.number_columns))
            if getattr(settings, SETTINGS.get(way.kind, ""), None) in (None, way.setting)
        ]
        total, *fits = self._run(
            f"SELECT count(*), {', '.join(f'count({way.value})' for way in options)} FROM {sample}"
        )
        if not (likely := [way for way, count in zip(options, fits, strict=True) if count > MOSTLY * total]):
            return
        rows = f"SELECT {cell}, min(line) AS line FROM temp.cells WHERE {cell} IS NOT NULL GROUP BY {cell}"
        self._run(f"CREATE OR REPLACE TEMP TABLE {column.distinct.removeprefix('temp.')} AS {rows}")
        present = f"FROM {column.distinct} WHERE NOT {is_missing(cell)}"
        misfits: list[tuple[Any, ...]] = []
        for way in likely:
            misfit = self._run(f"SELECT min(line), arg_min({cell}, line), count(*) {present} AND ({way.value}) IS NULL")
            if not misfit[2]:
                column.fitting.append(way)
            misfits.append((misfit[2], *misfit[:2], way.kind))
        if {way.kind for way in column.fitting} == {"number", "time"}:
            wanted = "time" if self._may_be_serials(column) else "number"
            column.fitting = [way for way in column.fitting if way.kind == wanted]
        if not column.fitting:
            count, line, text, kind = min(misfits)
            about, cell_is = f":{line}: {column.name}", f"{text[:40]!r} is no {kind}"
            if kind in TYPED_BY and _is_among(column.name, getattr(settings, TYPED_BY[kind])):
                column.fitting = [way for way, one in zip(likely, misfits, strict=True) if one == min(misfits)]
                self._warn(f"{about}: {cell_is}, and counts as empty{f', as do {count - 1} more' * (count > 1)}.")
            elif not (kind == "number" and text.lstrip("+").isdigit()):
                cure = f" `{TYPED_BY[kind]}` makes such cells empty." if kind in TYPED_BY else ""
                self._warn(f"{about} is kept as text, because {cell_is}.{cure}")
        if len(column.fitting) > 1:
            differ = " OR ".join(f"({column.fitting[0].value}) <> ({way.value})" for way in column.fitting[1:])
            line, text = self._run(f"SELECT min(line), arg_min({cell}, line) {present} AND ({differ})")
            column.doubt = (line, text) if line else None

    def _has_number_cells(self, cell: str) -> bool:
        fractions, sql = list(self._grid.fractions), f"SELECT 1 FROM temp.cells WHERE {cell} IN (SELECT unnest(?))"
        return bool(fractions and self._connection.execute(f"{sql} LIMIT 1", [fractions]).fetchall())

    def _convert(self, column: TypedColumn, way: Way) -> None:
        value, cell, source = f"({way.value})", column.cell, f"FROM {column.distinct}"
        self._note_losses(column, way.kind)
        if way.kind == "time":
            (has_clock,) = self._run(f"SELECT bool_or({value} <> date_trunc('day', {value})) {source}")
            column.value = value if has_clock else f"CAST({value} AS DATE)"
        elif way.kind == "truth":
            column.value = value
        elif way.kind == "duration":
            is_long, is_uneven = self._run(
                f"SELECT bool_or({value} NOT BETWEEN 0 AND 24 OR regexp_matches({cell}, '^\\d{{3}}')), "
                f"bool_or({cell} LIKE '_:%') {source}"
            )
            if is_long:
                column.value, column.comment = value, "A duration, in hours."
                self._warn(
                    f": {column.name} holds durations, which are read as hours. `text_columns` keeps their text."
                )
            elif is_uneven:  # As text, 9:00 would come after 10:00.
                column.value = f"TRY_CAST({cell} AS TIME)"
        else:
            column.value = self._as_number(value, source)

    def _as_number(self, value: str, source: str) -> str:
        has_exponent, places, digits = self._run(
            f"SELECT bool_or(contains(lower(v), 'e')), max(length(split_part(v, '.', 2))), "
            f"max(length(split_part(v, '.', 1))) FROM (SELECT {value} AS v {source})"
        )
        if not has_exponent and not places:
            return f"CAST({value} AS BIGINT)" if digits <= 18 else ""
        is_exact = not has_exponent and 17 < digits + places <= 38  # More digits than a double keeps.
        return f"CAST({value} AS {f'DECIMAL(38, {places})' if is_exact else 'DOUBLE'})"

    def _note_losses(self, column: TypedColumn, kind: str) -> None:
        cell, about = column.cell, f": {column.name}"
        signs = f"trim(regexp_extract({cell}, '{UNITS if kind == 'number' else OFFSET}'))"
        listed, symbols, has_serials = self._run(
            f"SELECT list(DISTINCT {signs}) FILTER (NOT {is_missing(cell)} AND {cell} <> '0'), "
            f"list({cell} ORDER BY line) FILTER ({is_a_symbol(cell)}), "
            f"bool_or(regexp_full_match({cell}, '{SERIAL}')) FROM {column.distinct}"
        )
        found = set(listed or ())
        if symbols:
            self._warn(f"{about} has {', '.join(symbols)}, which counts as empty. `text_columns` keeps its text.")
        if kind == "time" and has_serials:
            self._warn(f"{about} has numbers that are read as a spreadsheet's dates. `number_columns` keeps them.")
        if kind == "time" and found - {""}:
            self._warn(f"{about} has times with an offset, which are turned into UTC.")
        elif kind == "number" and len(found) > 1 and (len(found - {""}) > 1 or "%" in found):
            units = ", ".join(sorted(unit or "none" for unit in found))
            column.comment = f"{MIXED_UNITS} ({units}), which were dropped."
            self._warn(f"{about} mixes units ({units}). They are dropped, and nothing is converted.")

    def _settled(self, column: TypedColumn, columns: list[TypedColumn]) -> Way:
        """By the file's other columns, or by its format. Raises ConfigError."""
        assert column.doubt
        kind, (line, text) = column.fitting[0].kind, column.doubt
        shown = {one.fitting[0].setting for one in columns if len(one.fitting) == 1 and one.fitting[0].kind == kind}
        date_order = "dmy" if "." in text[:3] else None
        implied = self._grid.decimal if kind == "number" else date_order
        is_a_guess = len(shown) != 1
        chosen = implied if is_a_guess else shown.pop()
        for way in column.fitting:
            if way.setting == chosen:
                if is_a_guess and kind == "number" and "." in text:
                    self._warn(f':{line}: {text!r} is read with a decimal point. Else set `files: {{decimal: ","}}`.')
                return way
        first, second = (way.setting for way in column.fitting[:2])
        raise ConfigError(
            f"{self._grid.place}:{line}: {text!r} in {column.name} may have {MEANINGS[first]} or {MEANINGS[second]}, "
            f"and nothing in the file tells which. Write {UNAMBIGUOUS[kind]}. "
            f'Or set `files: {{{SETTINGS[kind]}: "{first}"}}` or "{second}" in a namespace of agent.yml.'
        )

    def _warn(self, text: str) -> None:
        self._warnings.append(self._grid.place + text)

    def _run(self, sql: str) -> tuple[Any, ...]:
        return self._connection.execute(sql).fetchone() or ()


def _is_among(name: str, names: tuple[str, ...]) -> bool:
    return name.lower() in map(str.lower, names)

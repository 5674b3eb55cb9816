"""How each column of a result is best shown to a reader. A download has the full values."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal

from text2sql.answer.ratios import scale_of
from text2sql.answer.shape import ISO, Shape, figure, is_number, moment, plotted
from text2sql.db.result import Result, Row
from text2sql.language.english.names import MONEY, PERCENTS, RATIOS, SHARES, SHARES_AS_RATES
from text2sql.language.words import terms

Format = Literal["text", "key", "number", "money", "share", "percent", "month", "date", "time", "duration"]
"""A `key`, such as an id or a year, is a number without grouping. A `share` runs to 1, and a `percent` to 100."""


def formats_of(result: Result, sql: str = "") -> list[Format]:
    return formats_in(result, Shape.of(result, sql))


def formats_in(result: Result, shape: Shape) -> list[Format]:
    columns = ([row[at] for row in result.rows if row[at] is not None] for at in range(len(result.columns)))
    amounts = {*shape.measures, *shape.levels}
    return [_format(result.columns[at], cells, at in amounts, shape.sql) for at, cells in enumerate(columns)]


def amount_text(cell: Any, format: Format) -> str:
    """As `figure`, with the per cent sign that the format calls for."""
    size = plotted(cell)
    if size is None or format not in ("share", "percent"):
        return figure(cell)
    return f"{figure(cell if format == 'percent' else 100 * size)}%"


def with_real_dates(batches: Iterable[Iterable[Row]], formats: Sequence[Format]) -> Iterator[Iterator[Row]]:
    """SQLite keeps dates as text, which a spreadsheet could not sort or group as dates."""
    dated = {at: format for at, format in enumerate(formats) if format in ("month", "date", "time")}

    def converted(at: int, cell: Any) -> Any:
        if at in dated and isinstance(cell, str) and ISO.fullmatch(cell):
            with suppress(ValueError):
                found = dt.datetime.fromisoformat(cell)
                return cell if found.tzinfo else found.date() if len(cell) == len("2025-01-31") else found
        return cell

    for rows in batches:
        yield (tuple(converted(at, cell) for at, cell in enumerate(row)) if dated else row for row in rows)


def _format(name: str, cells: list[Any], is_an_amount: bool, sql: str) -> Format:
    if cells and all(map(is_number, cells)):
        return _number_format(name, cells, sql) if is_an_amount else "key"
    if cells and all(isinstance(cell, dt.timedelta) for cell in cells):
        return "duration"
    days = [moment(cell) for cell in cells if len(str(cell)) >= len("2025-01-31")]
    if not cells or len(days) < len(cells) or not all(days):
        return "text"
    if any(day and day.time() != dt.time() for day in days) or any(_has_offset(cell) for cell in cells):
        return "time"
    is_monthly = "month" in terms(name) and all(day and day.day == 1 for day in days)
    return "month" if is_monthly else "date"


def _has_offset(cell: Any) -> bool:
    return bool(len(str(cell)) > len("2025-01-31") and dt.datetime.fromisoformat(str(cell)).utcoffset())


def _number_format(name: str, cells: list[Any], sql: str) -> Format:
    """A per cent sign is added only where the name calls for one, and the query shows the scale."""
    words = set(terms(name))
    sizes = [abs(size) for size in map(plotted, cells) if size is not None]
    has_fractions = any(size % 1 for size in sizes)
    hints = words if words.isdisjoint({"per", "price"}) else set()
    is_share = bool(hints & SHARES or ("rate" in hints and hints & SHARES_AS_RATES))
    scale = scale_of(name, sql) if is_share or words & PERCENTS or hints & RATIOS else None
    if scale and scale.is_pure and scale.whole in (1, 100):
        return "share" if scale.whole == 1 else "percent"
    if is_share or words & PERCENTS:
        if scale and scale.whole == 100:
            return "percent"
        is_a_fraction = has_fractions and max(sizes) <= 1 and not words & PERCENTS
        return "share" if scale and scale.whole == 1 and is_a_fraction else "number"
    return "money" if words & MONEY and words != {"value"} and has_fractions and max(sizes) >= 1 else "number"

"""A result in a sentence or two. Every number in it is a cell or a count of rows."""

import datetime as dt
import math
import re
from collections.abc import Sequence

from text2sql.answer.formats import Format, amount_text, formats_in
from text2sql.answer.partial_periods import partial_periods
from text2sql.answer.shape import MAX_LABEL, Shape, figure, plotted, title
from text2sql.db.result import Result, Row, short_text
from text2sql.sql.explanation.names import listed

MAX_LISTED = 5
MAX_TIED = 3


def summarize(result: Result, sql: str = "", today: dt.date | None = None) -> str:
    rows, shape, names = result.rows, Shape.of(result, sql), list(map(title, result.columns))
    formats = formats_in(result, shape)
    if not rows:
        return "No row matches."
    if len(rows) == 1 and len(names) <= MAX_LISTED:
        shown = (
            amount_text(c, formats[at]) if at in shape.measures else _text(shape, rows[0], at)
            for at, c in enumerate(rows[0])
        )
        return f"The {'; the '.join(f'{_one(name)} is {cell}' for name, cell in zip(names, shown, strict=True))}."
    size = f"There {'is' if len(rows) == 1 else 'are'} {result.size}."
    lead = shape.leading_measure(rows) if shape.measures else None
    if lead is None or sum(plotted(row[lead]) is not None for row in rows) < 2:
        first = [_text(shape, row, 0) for row in rows[:MAX_LISTED]]
        return f"{size} The {names[0]}: {', '.join(first)}{' and more' if len(rows) > MAX_LISTED else ''}."
    if len(names) > MAX_LISTED and shape.is_plain_list(rows, sql):
        return size
    parts = _without_total(shape, rows, lead)
    if shape.roles.has_subtotals and len(parts) == len(rows):
        return f"{size} Some of them are totals of the others."
    among = f"Of the {'first ' if result.truncated else ''}{len(parts):,} rows"
    if len(parts) < len(rows):
        among += f" besides {listed(sorted(shape.roles.extra_rows)) or 'the total'}"
    course = "" if result.truncated else _course(shape, parts, lead, formats[lead])
    return " ".join(
        [course or f"{among}, {_extremes(shape, parts, lead, formats[lead])}.", *partial_periods(shape, parts, today)]
    )


def _without_total(shape: Shape, rows: Sequence[Row], at: int) -> Sequence[Row]:
    """A query may put a row of totals first or last."""
    parts = [row for row in rows if not any(str(row[label]) in shape.roles.extra_rows for label in shape.labels)]
    if len(rows) > len(parts) and sum(plotted(row[at]) is not None for row in parts) > 1:
        return parts
    if shape.roles.has_subtotals and len(rows) > 2:
        for total, others in ((rows[-1], rows[:-1]), (rows[0], rows[1:])):
            sizes = [size for row in others if (size := plotted(row[at])) is not None]
            if len(sizes) > 1 and math.isclose(plotted(total[at]) or 0, sum(sizes), rel_tol=1e-4):
                return others
    return rows


def _course(shape: Shape, rows: Sequence[Row], at: int, format: Format) -> str:
    """Empty unless each row is the value at one time."""
    if not shape.times or shape.labels or shape.is_top_list(rows):
        return ""
    measured = [row for row in rows if plotted(row[at]) is not None]
    dated = {when: row for row in measured if (when := shape.when(row, shape.times[-1]))}
    if len(dated) < len(rows) or len({row[at] for row in rows}) == 1:
        return ""
    start, end = (
        f"{amount_text(dated[w][at], format)} in {shape.label_of(dated[w])}" for w in (min(dated), max(dated))
    )
    high = max(row[at] for row in rows)
    highest = _named(shape, [row for row in rows if row[at] == high])
    name = _one(title(shape.names[at]))
    return f"It goes from {start} to {end}. The highest {name} is {amount_text(high, format)}, in {highest}."


def _extremes(shape: Shape, rows: Sequence[Row], at: int, format: Format) -> str:
    measured, name = [row for row in rows if plotted(row[at]) is not None], title(shape.names[at])
    low, high = (pick(row[at] for row in measured) for pick in (min, max))
    least, most = amount_text(low, format), amount_text(high, format)
    if low == high:
        return f"{'all' if len(measured) == len(rows) else 'those with a value'} have the same {name} ({least})"
    if not shape.labels and not shape.times:
        return f"the highest {_one(name)} is {most}, and the lowest {least}"
    lowest, highest = ([row for row in measured if row[at] == value] for value in (low, high))
    top, bottom = ("has" if len(tied) == 1 else "share" for tied in (highest, lowest))
    last = _named(shape, lowest) if top == bottom else f"{_named(shape, lowest)} {bottom}"
    return f"{_named(shape, highest)} {top} the highest {name} ({most}), and {last} the lowest ({least})"


def _one(name: str) -> str:
    """So that `is` can follow a name such as "orders"."""
    return f"value of {name}" if re.search(r"(?i)[^\Wsui]s$", name) and " of " not in name else name


def _text(shape: Shape, row: Row, at: int) -> str:
    if at in shape.times and at not in shape.parts:
        return shape.text_of(row, at)
    return (
        figure(row[at]) if at in shape.levels or isinstance(row[at], dt.timedelta) else short_text(row[at], MAX_LABEL)
    )


def _named(shape: Shape, tied: Sequence[Row]) -> str:
    return listed([shape.label_of(row) for row in tied]) if len(tied) <= MAX_TIED else f"{len(tied):,} rows"

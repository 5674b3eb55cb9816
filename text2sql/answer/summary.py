"""A result in a sentence or two. Every number in it is a cell or a count of rows."""

import datetime as dt
import re
from collections.abc import Sequence

from text2sql.answer.shape import MAX_LABEL, Shape, figure, plotted, title
from text2sql.db.result import Result, Row, short_text
from text2sql.sql.explanation.names import listed

MAX_LISTED = 5
MAX_TIED = 3


def summarize(result: Result, sql: str = "", today: dt.date | None = None) -> str:
    rows, shape, names = result.rows, Shape.of(result, sql), list(map(title, result.columns))
    if not rows:
        return "No row matches."
    if len(rows) == 1 and len(names) <= MAX_LISTED:
        shown = (figure(c) if at in shape.measures else _text(shape, rows[0], at) for at, c in enumerate(rows[0]))
        return f"The {'; the '.join(f'{_one(name)} is {cell}' for name, cell in zip(names, shown, strict=True))}."
    size = f"There {'is' if len(rows) == 1 else 'are'} {result.size}."
    measured = [row for row in rows if shape.measures and plotted(row[shape.measures[0]]) is not None]
    if len(measured) < 2:
        first = [_text(shape, row, 0) for row in rows[:MAX_LISTED]]
        return f"{size} The {names[0]}: {', '.join(first)}{' and more' if len(rows) > MAX_LISTED else ''}."
    if len(names) > MAX_LISTED and shape.is_plain_list(rows, sql):
        return size
    at = shape.measures[0]
    low, high = (pick(row[at] for row in measured) for pick in (min, max))
    lowest, highest = (_named(shape, [row for row in measured if row[at] == value]) for value in (low, high))
    among, name = f"Of the {'first ' if result.truncated else ''}{len(rows):,} rows", names[at]
    if low == high:
        which = "all" if len(measured) == len(rows) else "those with a value"
        return f"{among}, {which} have the same {name} ({figure(low)})."
    if not shape.labels and not shape.times:
        return f"{among}, the highest {_one(name)} is {figure(high)}, and the lowest {figure(low)}."
    dated = {when: row for row in measured if shape.times and (when := shape.when(row, shape.times[-1]))}
    if len(dated) == len(rows) and not shape.labels and not result.truncated and not shape.is_top_list(rows):
        start, end = (f"{figure(dated[w][at])} in {shape.label_of(dated[w])}" for w in (min(dated), max(dated)))
        if today and _is_under_way(sorted(dated), today):
            end += ", which is not over yet"
        return f"It goes from {start} to {end}. The highest {_one(name)} is {figure(high)}, in {highest}."
    top, bottom = ("has" if sum(row[at] == value for row in measured) == 1 else "share" for value in (high, low))
    last = f"{lowest} the lowest" if top == bottom else f"{lowest} {bottom} the lowest"
    return f"{among}, {highest} {top} the highest {name} ({figure(high)}), and {last} ({figure(low)})."


def _is_under_way(times: list[dt.datetime], today: dt.date) -> bool:
    """Whether the last of a series of years or months is the present one."""
    if any(one.day > 1 for one in times) or times[-1].year != today.year:
        return False
    return times[-1].month == today.month or all(one.month == 1 for one in times)


def _one(name: str) -> str:
    """So that `is` can follow a name such as "orders"."""
    return f"value of {name}" if re.search(r"(?i)[^\Wsui]s$", name) and " of " not in name else name


def _text(shape: Shape, row: Row, at: int) -> str:
    return shape.text_of(row, at) if at in shape.times and at not in shape.months else short_text(row[at], MAX_LABEL)


def _named(shape: Shape, tied: Sequence[Row]) -> str:
    return listed([shape.label_of(row) for row in tied]) if len(tied) <= MAX_TIED else f"{len(tied):,} rows"

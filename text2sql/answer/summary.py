"""A result in a sentence or two. Every number in it is a cell or the count of rows."""

from text2sql.answer.shape import MAX_LABEL, Shape, figure, moment, plotted, title
from text2sql.db.result import Result, short_text

MAX_LISTED = 5


def summarize(result: Result) -> str:
    rows, shape, names = result.rows, Shape.of(result), list(map(title, result.columns))
    if not rows:
        return "No row matches."
    if len(rows) == 1 and len(names) <= MAX_LISTED:
        shown = (figure(c) if at in shape.measures else short_text(c, MAX_LABEL) for at, c in enumerate(rows[0]))
        return f"The {'; the '.join(f'{name} is {cell}' for name, cell in zip(names, shown, strict=True))}."
    size = f"There {'is' if len(rows) == 1 else 'are'} {result.size}."
    measured = [row for row in rows if shape.measures and plotted(row[shape.measures[0]]) is not None]
    if len(measured) < 2:
        listed = [short_text(row[0], MAX_LABEL) for row in rows[:MAX_LISTED]]
        return f"{size} The {names[0]}: {', '.join(listed)}{' and more' if len(rows) > MAX_LISTED else ''}."
    at = shape.measures[0]
    low, high = (pick(measured, key=lambda row: row[at]) for pick in (min, max))
    among, name = f"Of the {'first ' if result.truncated else ''}{len(rows):,} rows", names[at]
    if low[at] == high[at]:
        which = "all" if len(measured) == len(rows) else "those with a value"
        return f"{among}, {which} have the same {name} ({figure(low[at])})."
    if not shape.labels and not shape.times:
        return f"{among}, the highest {name} is {figure(high[at])}, and the lowest {figure(low[at])}."
    dated = {when: row for row in measured if shape.times and (when := moment(row[shape.times[-1]]))}
    if len(dated) == len(rows) and not shape.labels and not result.truncated:
        first, last = (
            f"{figure(dated[when][at])} in {shape.label_of(dated[when])}" for when in (min(dated), max(dated))
        )
        return f"It goes from {first} to {last}. The highest {name} is {figure(high[at])}, in {shape.label_of(high)}."
    highest = f"{shape.label_of(high)} has the highest {name} ({figure(high[at])})"
    return f"{among}, {highest}, and {shape.label_of(low)} the lowest ({figure(low[at])})."

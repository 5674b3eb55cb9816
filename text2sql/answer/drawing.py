"""Vega-Lite for one choice of chart. Fields have our own names, so a column's name is only a title."""

import datetime as dt
import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

from text2sql.answer.formats import Format, amount_text, formats_in
from text2sql.answer.shape import WEEK, Shape, is_number, plotted, step_of, title
from text2sql.base.frozen import Frozen
from text2sql.dates.calendar import shift
from text2sql.db.result import Result, Row

Spec = dict[str, Any]
Kind = Literal["figure", "line", "bar", "scatter", "pie"]

MAX_BARS = 40
MAX_SERIES = 10
MAX_MEASURES = 4
FEW_TICKS = 12
MOST_TIMES_LARGER = 10
"""Measures that differ more get a panel each, or the smaller would lie flat."""
PER_CENT = {"share": 1, "percent": 100}
COLOUR = "#2f7ed8"


class Choice(Frozen):
    """Columns are named by their position, from 0."""

    kind: Kind | Literal["none"]
    x: int | None = None
    """Without it, a bar is named by all of its row's labels."""
    y: tuple[int, ...] = ()
    series: int | None = None


class Unfit(Exception):
    """These rows cannot be drawn so. The message says why."""


@dataclass(frozen=True)
class _Plot:
    result: Result
    shape: Shape
    choice: Choice
    formats: list[Format]

    def field(self, field: str, kind: str, at: int | None) -> Spec:
        # Vega-Lite copies a title into expressions, where it escapes quotes but not backslashes.
        name = None if at is None else title(self.result.columns[at]).replace("\\", "∖")
        return {"field": field, "type": kind, "title": name}

    def amount(self, field: str, measures: tuple[int, ...]) -> Spec:
        spec = self.field(field, "quantitative", measures[0] if len(measures) == 1 else None)
        formats = {self.formats[at] for at in measures}
        if formats == {"share"}:
            return spec | {"format": ".1~%", "axis": {"format": ".1~%"}}
        return spec | {"axis": {"labelExpr": "datum.label + '%'"}} if formats == {"percent"} else spec

    def label(self, row: Row) -> str:
        return self.shape.label_of(row) if self.choice.x is None else self.shape.text_of(row, self.choice.x)

    def series(self, row: Row, at: int, measures: tuple[int, ...]) -> str:
        parts = [] if self.choice.series is None else [self.shape.text_of(row, self.choice.series)]
        return " / ".join([*parts, title(self.result.columns[at])] if len(measures) > 1 else parts)

    def panels(self, draw: Callable[[tuple[int, ...]], Spec]) -> Spec:
        sizes = {at: max(abs(plotted(row[at]) or 0) for row in self.result.rows) for at in self.choice.y}

        def share_an_axis(*measures: int) -> bool:
            own, in_per_cent = [sizes[at] for at in measures], {PER_CENT.get(self.formats[at]) for at in measures}
            return self.choice.series is None and len(in_per_cent) == 1 and max(own) <= MOST_TIMES_LARGER * min(own)

        panels: list[list[int]] = []
        for at in sizes:
            if fitting := next((panel for panel in panels if share_an_axis(*panel, at)), None):
                fitting.append(at)
            else:
                panels.append([at])
        if len(panels) == 1:
            return draw(self.choice.y)
        stacked: Spec = {"vconcat": [{"width": 640, "height": 170} | draw(tuple(one)) for one in panels]}
        return stacked | ({"resolve": {"scale": {"color": "independent"}}} if self.choice.series is None else {})


def drawn(result: Result, shape: Shape, choice: Choice) -> Spec:
    """Raises Unfit."""
    named = [at for at in (choice.x, choice.series, *choice.y) if at is not None]
    if choice.kind == "none" or not result.rows:
        raise Unfit("there is nothing to draw")
    if not all(0 <= at < len(result.columns) for at in named) or len(set(named)) < len(named):
        raise Unfit("each part of a chart needs a column of its own")
    if not 0 < len(choice.y) <= MAX_MEASURES:
        raise Unfit(f"it needs from 1 to {MAX_MEASURES} columns of numbers")
    for at in choice.y:
        if all(plotted(row[at]) is None for row in result.rows):
            raise Unfit(f"{title(result.columns[at])} holds no numbers")
    spec = KINDS[choice.kind](_Plot(result, shape, choice, formats_in(result, shape)))
    config = {
        "view": {"stroke": None},
        "mark": {"color": COLOUR},
        "text": {"color": "#555"},
        "axis": {"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": 400, "labelLimit": 160},
        "axisQuantitative": {"tickCount": 5, "labelOverlap": True, "labelSeparation": 8},
        "legend": {"orient": "bottom", "columns": 4, "labelFontSize": 12},
        "title": {"fontSize": 12, "fontWeight": 400, "anchor": "start"},
    }
    frame: Spec = {"$schema": "https://vega.github.io/schema/vega-lite/v6.json", "config": config}
    frame |= {} if "vconcat" in spec else {"width": 640, "height": 280}
    return frame | ({"title": f"The first {len(result.rows):,} rows"} if result.truncated else {}) | spec


def _figure(plot: _Plot) -> Spec:
    if len(plot.result.rows) != 1:
        raise Unfit("a figure shows one row")
    (row,) = plot.result.rows
    about = f"{plot.shape.label_of(row)}: " if plot.shape.labels or plot.shape.times else ""
    values = [
        {
            "place": place,
            "figure": amount_text(row[at], plot.formats[at]),
            "name": about + title(plot.result.columns[at]),
        }
        for place, at in enumerate(plot.choice.y)
    ]
    layers = [
        {"mark": {"type": "text", "fontSize": 34, "fontWeight": 600, "dy": -10, "color": COLOUR}, "field": "figure"},
        {"mark": {"type": "text", "fontSize": 13, "dy": 22}, "field": "name"},
    ]
    return {
        "data": {"values": values},
        "height": 80 * len(values),
        "encoding": {"y": {"field": "place", "type": "ordinal", "axis": None}},
        "layer": [{"mark": one["mark"], "encoding": {"text": {"field": one["field"]}}} for one in layers],
    }


def _line(plot: _Plot) -> Spec:
    x, is_timed = plot.choice.x, plot.choice.x in plot.shape.times
    if x is None:
        raise Unfit("a line needs a column to run along")
    rows = [(n, row) for n, row in enumerate(plot.result.rows) if not is_timed or plot.shape.when(row, x)]
    places, axis = _times(plot, x, rows) if is_timed else _steps(plot, x, rows)
    lines = [plot.series(row, 0, ()) for _, row in rows]
    if len(set(lines)) > MAX_SERIES:
        raise Unfit(f"it would have more than {MAX_SERIES} lines")
    if len(rows) < 2 * len(set(lines)) or len(set(zip(places, lines, strict=True))) < len(rows):
        raise Unfit("a line needs at least two points, and one row for each")
    gaps = list(_gaps(plot, x, [row for _, row in rows]))

    def draw(measures: tuple[int, ...]) -> Spec:
        values = [
            {
                "row": n,
                "column": at,
                "x": place,
                "when": when,
                "line": plot.series(row, at, measures),
                "y": plotted(row[at]),
            }
            for (n, row), (place, when) in zip(rows, places, strict=True)
            for at in measures
        ]
        values += [
            {"x": place, "line": plot.series(row, at, measures), "y": None} for place, row in gaps for at in measures
        ]
        encoding = {"x": axis, "y": plot.amount("y", measures)}
        if len(measures) > 1 or plot.choice.series is not None:
            encoding["color"] = plot.field("line", "nominal", plot.choice.series) | {"sort": None}
        tips = [plot.field("when", "nominal", x), *(one for key, one in encoding.items() if key != "x")]
        mark = {"type": "line", "point": len(set(places)) <= 60 or bool(gaps)}
        return {"data": {"values": values}, "mark": mark, "encoding": encoding | {"tooltip": _titled(tips)}}

    return plot.panels(draw)


def _gaps(plot: _Plot, x: int, rows: list[Row]) -> Iterator[tuple[float, Row]]:
    """Where a line must break, and the row before. A day with no sales has no row, and is not like its neighbours."""
    dated = [(plot.series(row, 0, ()), when, row) for row in rows if (when := plot.shape.when(row, x))]
    unit = step_of([when for _, when, _ in dated])
    if not unit or x not in plot.shape.roles.grouped:
        return
    steps = [
        (dt.datetime.combine(shift(when.date(), unit, 1), when.timetz()), later, row)
        for (line, when, row), (other, later, _) in pairwise(sorted(dated, key=lambda one: one[:2]))
        if line == other and when.year < dt.MAXYEAR
    ]
    if any(due == later for due, later, _ in steps):  # The ends of months are no days with gaps between them.
        yield from ((due.timestamp() * 1000, row) for due, later, row in steps if due < later)


def _times(plot: _Plot, x: int, rows: list[tuple[int, Row]]) -> tuple[list[tuple[Any, str]], Spec]:
    """Each row's place and its name, and the axis."""
    moments = [when for _, row in rows if (when := plot.shape.when(row, x))]
    times = sorted(set(moments))
    if any(one.hour or one.minute for one in times):
        pattern = "%Y-%m-%d %H:%M"
    elif any(one.day > 1 for one in times):
        pattern = "%Y-%m-%d"
    else:
        pattern = "%b %Y" if any(one.month > 1 for one in times) else "%Y"
    ticks = [one.timestamp() * 1000 for one in times[:: max(math.ceil(len(times) / FEW_TICKS), 1)]]
    # A temporal axis loses its ticks in Vega's interpreter, which the page's policy needs.
    axis = {"labelExpr": f"utcFormat(datum.value, '{pattern}')", "values": ticks, "grid": False, "labelSeparation": 8}
    axis |= {"tickCount": len(ticks), "labelOverlap": True}
    field = plot.field("x", "quantitative", plot.shape.parts.get(x, x))
    places = [(one.timestamp() * 1000, one.strftime(pattern)) for one in moments]
    return places, field | {"scale": {"zero": False, "nice": False}, "axis": axis}


def _steps(plot: _Plot, x: int, rows: list[tuple[int, Row]]) -> tuple[list[tuple[Any, str]], Spec]:
    """Weeks stand in their own order, and numbers and other labels in that of the rows."""
    names = [str(row[x]) if is_number(row[x]) else plot.label(row) for _, row in rows]
    axis = {"labelOverlap": True, "labelAngle": 0, "labelSeparation": 8}
    order = "ascending" if all(WEEK.fullmatch(str(row[x])) for _, row in rows) else None
    return list(zip(names, names, strict=True)), plot.field("x", "ordinal", x) | {"sort": order, "axis": axis}


def _bar(plot: _Plot) -> Spec:
    if len(plot.result.rows) < 2 or (plot.choice.x is None and not (plot.shape.labels or plot.shape.times)):
        raise Unfit("bars need at least two rows, and a column to name them")
    rows = list(_named_rows(plot, plot.result.rows[:MAX_BARS]))
    if len({plot.series(row, 0, ()) for _, _, row in rows}) > MAX_SERIES:
        raise Unfit(f"it would have more than {MAX_SERIES} series")
    label = plot.field("label", "nominal", _label_column(plot))

    def draw(measures: tuple[int, ...]) -> Spec:
        values = [
            {"row": n, "column": at, "label": name, "series": plot.series(row, at, measures), "x": plotted(row[at])}
            for n, name, row in rows
            for at in measures
        ]
        x = plot.amount("x", measures)
        encoding: Spec = {"y": label | {"sort": None, "axis": {"title": None}}, "x": x, "tooltip": [label, x]}
        count = len({one["series"] for one in values})
        if count > 1:
            series = plot.field("series", "nominal", plot.choice.series) | {"sort": None}
            encoding |= {"color": series, "yOffset": series, "tooltip": _titled([label, series, x])}
        height = len({one["label"] for one in values}) * (12 + 14 * count)
        mark = {"type": "bar", "cornerRadiusEnd": 3}
        return {"data": {"values": values}, "height": height, "mark": mark, "encoding": encoding}

    return plot.panels(draw) | ({"title": f"The first {MAX_BARS} rows"} if len(plot.result.rows) > MAX_BARS else {})


def _pie(plot: _Plot) -> Spec:
    at, result = plot.choice.y[0], plot.result
    if not 2 <= len(result.rows) <= MAX_SERIES or result.truncated or _label_column(plot) is None:
        raise Unfit(f"a pie needs from 2 to {MAX_SERIES} rows with names")
    if len(plot.choice.y) > 1 or plot.choice.series is not None or any((plotted(r[at]) or 0) < 0 for r in result.rows):
        raise Unfit("a pie shows one column of numbers, none of them below zero")
    sizes, roles = [plotted(row[at]) or 0 for row in result.rows], plot.shape.roles
    if roles.has_subtotals or (roles.extra_rows and math.isclose(2 * max(sizes), sum(sizes), rel_tol=1e-4)):
        raise Unfit("a pie cannot show a total beside its parts")
    values = [
        {"row": n, "column": at, "label": name, "size": plotted(row[at])}
        for n, name, row in _named_rows(plot, result.rows)
    ]
    label, size = plot.field("label", "nominal", _label_column(plot)), plot.field("size", "quantitative", at)
    encoding = {"theta": size, "color": label | {"sort": None}, "order": {"field": "row"}, "tooltip": [label, size]}
    return {"data": {"values": values}, "mark": {"type": "arc", "innerRadius": 50}, "encoding": encoding}


def _scatter(plot: _Plot) -> Spec:
    choice, rows = plot.choice, plot.result.rows
    if len(rows) < 3 or choice.x is None or all(plotted(row[choice.x]) is None for row in rows):
        raise Unfit("a scatter needs three rows, and numbers for both of its axes")
    places = {"x": choice.x, "y": choice.y[0]}
    axes = {key: plot.field(key, "quantitative", at) for key, at in places.items()}
    tips = list(axes.values())
    if plot.shape.labels or plot.shape.times:
        tips.append({"field": "label", "type": "nominal", "title": "row"})
    values = [
        {"row": n, "label": plot.shape.label_of(row), "series": plot.series(row, 0, ())}
        | {key: plotted(row[at]) for key, at in places.items()}
        for n, row in enumerate(rows)
    ]
    encoding: Spec = {key: axis | {"scale": {"zero": False}} for key, axis in axes.items()} | {"tooltip": tips}
    if choice.series is not None:
        encoding["color"] = plot.field("series", "nominal", choice.series)
    return {"data": {"values": values}, "mark": {"type": "circle", "size": 60}, "encoding": encoding}


def _named_rows(plot: _Plot, rows: tuple[Row, ...]) -> Iterator[tuple[int, str, Row]]:
    """Bars of one name would be stacked into a total that no row has, so a repeated name gets a number."""
    seen: Counter[tuple[str, str]] = Counter()
    for position, row in enumerate(rows):
        seen[key := (plot.label(row), plot.series(row, 0, ()))] += 1
        yield position, f"{key[0]} ({seen[key]})" if seen[key] > 1 else key[0], row


def _label_column(plot: _Plot) -> int | None:
    return min(plot.shape.labels + plot.shape.times, default=None) if plot.choice.x is None else plot.choice.x


def _titled(tips: list[Spec]) -> list[Spec]:
    return [one | {"title": one["title"] or ("value" if one["type"] == "quantitative" else "series")} for one in tips]


KINDS: dict[str, Callable[[_Plot], Spec]] = {
    "figure": _figure,
    "line": _line,
    "bar": _bar,
    "scatter": _scatter,
    "pie": _pie,
}

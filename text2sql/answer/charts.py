"""Vega-Lite charts, chosen from a result's shape. Fields have our own names, so a column's name is only a title."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

from text2sql.answer.shape import MAX_LABEL, Shape, figure, moment, plotted, title
from text2sql.db.result import Result, short_text
from text2sql.errors import ConfigError, suggest

Spec = dict[str, Any]

MAX_BARS = 40
MAX_LINES = 10
MAX_FIGURES = 4
FEW_TICKS = 12
COLOUR = "#2f7ed8"


def _figure(result: Result, shape: Shape) -> Spec | None:
    if len(result.rows) != 1 or not 0 < len(shape.measures) <= MAX_FIGURES:
        return None
    (row,) = result.rows
    about = f"{shape.label_of(row)}: " if shape.labels or shape.times else ""
    values = [
        {"place": place, "figure": figure(row[at]), "name": about + title(result.columns[at])}
        for place, at in enumerate(shape.measures)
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


def _line(result: Result, shape: Shape) -> Spec | None:
    if not (shape.times and shape.measures) or len(shape.labels) > 1:
        return None
    x, y = shape.times[-1], shape.measures[0]
    points = [
        (when, short_text(row[shape.labels[0]], MAX_LABEL) if shape.labels else "", plotted(row[y]))
        for row in result.rows
        if (when := moment(row[x]))
    ]
    times, lines = sorted({point[0] for point in points}), {point[1] for point in points}
    if len(lines) > MAX_LINES or len(points) < 2 * len(lines) or len({point[:2] for point in points}) < len(points):
        return None
    if any(one.hour or one.minute for one in times):
        pattern = "%Y-%m-%d %H:%M"
    elif any(one.day > 1 for one in times):
        pattern = "%Y-%m-%d"
    else:
        pattern = "%b %Y" if any(one.month > 1 for one in times) else "%Y"
    ticks = [one.timestamp() * 1000 for one in times[:: math.ceil(len(times) / FEW_TICKS)]]
    # A temporal axis loses its ticks in Vega's interpreter, which the page's policy needs.
    axis = {"labelExpr": f"utcFormat(datum.value, '{pattern}')", "values": ticks, "grid": False, "labelSeparation": 8}
    axis |= {"tickCount": len(ticks), "labelOverlap": True}
    encoding = {
        "x": _field("x", "quantitative", result.columns[x]) | {"scale": {"zero": False, "nice": False}, "axis": axis},
        "y": _field("y", "quantitative", result.columns[y]),
    }
    if shape.labels:
        encoding["color"] = _field("line", "nominal", result.columns[shape.labels[0]])
    tips = [_field("when", "nominal", result.columns[x]), *(one for key, one in encoding.items() if key != "x")]
    values = [{"x": t.timestamp() * 1000, "when": t.strftime(pattern), "line": line, "y": v} for t, line, v in points]
    mark = {"type": "line", "point": len(times) <= 60}
    return {"data": {"values": values}, "mark": mark, "encoding": encoding | {"tooltip": tips}}


def _bar(result: Result, shape: Shape) -> Spec | None:
    if len(result.rows) < 2 or not shape.measures or not (shape.labels or shape.times):
        return None
    seen: Counter[str] = Counter()
    values = []
    for row in result.rows[:MAX_BARS]:
        seen[name := shape.label_of(row)] += 1  # Bars of one name would be stacked into a total that no row has.
        distinct = f"{name} ({seen[name]})" if seen[name] > 1 else name
        values.append({"label": distinct, "x": plotted(row[shape.measures[0]])})
    x = _field("x", "quantitative", result.columns[shape.measures[0]])
    label = _field("label", "nominal", result.columns[min(shape.labels + shape.times)])
    spec = {
        "data": {"values": values},
        "height": 26 * len(values),
        "mark": {"type": "bar", "cornerRadiusEnd": 3},
        "encoding": {"y": label | {"sort": None, "axis": {"title": None}}, "x": x, "tooltip": [label, x]},
    }
    return spec | ({"title": f"The first {MAX_BARS} rows"} if len(result.rows) > MAX_BARS else {})


def _scatter(result: Result, shape: Shape) -> Spec | None:
    if len(result.rows) < 3 or len(shape.measures) < 2:
        return None
    places = dict(zip("xy", shape.measures, strict=False))
    axes = {key: _field(key, "quantitative", result.columns[at]) for key, at in places.items()}
    tips = list(axes.values())
    if shape.labels or shape.times:
        tips.append(_field("label", "nominal", "row"))
    values = [
        {"label": shape.label_of(row), **{key: plotted(row[at]) for key, at in places.items()}} for row in result.rows
    ]
    encoding = {key: axis | {"scale": {"zero": False}} for key, axis in axes.items()} | {"tooltip": tips}
    return {"data": {"values": values}, "mark": {"type": "circle", "size": 60}, "encoding": encoding}


KINDS: dict[str, Callable[[Result, Shape], Spec | None]] = {
    "figure": _figure,
    "line": _line,
    "bar": _bar,
    "scatter": _scatter,
}


def charts(result: Result) -> dict[str, Spec]:
    """Those that fit, the best first."""
    shape = Shape.of(result)
    config = {
        "view": {"stroke": None},
        "mark": {"color": COLOUR},
        "text": {"color": "#555"},
        "axis": {"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": 400, "labelLimit": 160},
        "axisQuantitative": {"tickCount": 5},
        "legend": {"orient": "bottom", "columns": 4, "labelFontSize": 12},
        "title": {"fontSize": 12, "fontWeight": 400, "anchor": "start"},
    }
    frame = {
        "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
        "width": 640,
        "height": 280,
        "config": config,
    }
    if result.truncated:
        frame["title"] = f"The first {len(result.rows):,} rows"
    found = {kind: frame | spec for kind, make in KINDS.items() if (spec := make(result, shape))}
    if "scatter" in found and len(result.rows) > MAX_BARS and "bar" in found:
        found["bar"] = found.pop("bar")
    return found


def chart(result: Result, kind: str | None = None) -> Spec:
    fitting = charts(result)
    if not fitting:
        raise ConfigError("No chart fits this result. A chart needs a column of numbers.")
    if kind and kind not in fitting:
        raise ConfigError(f"A chart of the kind '{kind}' does not fit this result. {suggest(kind, fitting)}")
    return fitting[kind or next(iter(fitting))]


def _field(field: str, kind: str, name: str) -> Spec:
    # Vega-Lite copies a title into expressions, where it escapes quotes but not backslashes.
    return {"field": field, "type": kind, "title": title(name).replace("\\", "∖")}

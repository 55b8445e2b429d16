"""Each kind of chart as panels for the page, which draws them with Vega."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.colors import to_hex

from skillexp.analysis.report.figures import Chart
from skillexp.analysis.report.vega import (
    LINE,
    Spec,
    at,
    flat_data,
    json_numbers,
    mark,
    named_axis,
    number_axis,
    number_scale,
    panel_spec,
    rule_at,
    span,
)
from skillexp.plots.canvas import WALL, extent
from skillexp.plots.charts import Dots, Interval, Intervals, Scatter, row_heights
from skillexp.plots.curves import FEW_LINES, STEPS, Curve, Lines, Panel, spread
from skillexp.plots.heat_maps import NO_DATA, GoalMap, GoalMaps, HeatMaps, Scale
from skillexp.plots.panels import wrapped
from skillexp.plots.style import CHANGE, GUIDE, LineStyle

MOST_POINTS = 250  # of a curve; a panel is not much wider in pixels
_IS_CHOSEN = "indexof(chosen, datum.line) >= 0"
_FADING = {"signal": f"!length(chosen) || {_IS_CHOSEN} ? 1 : 0.12"}
_COLOUR = {"field": "colour"}
_GUIDE = {"stroke": {"value": GUIDE["color"]}, "strokeWidth": {"value": 1}, "strokeDash": {"value": [3, 3]}}


class Plot(NamedTuple):
    title: str
    spec: Spec
    hides_bands: bool = False  # but for those of the lines that are singled out


def plots(chart: Chart) -> list[Plot]:
    match chart:
        case Lines():
            return [_lines(chart, panel) for panel in chart.panels]
        case Intervals():
            return [_intervals(chart, title, items) for title, items in chart.panels.items()]
        case Scatter():
            return [_scatter(chart, panel) for panel in chart.panels]
        case HeatMaps():
            return list(_heat_maps(chart))
        case GoalMaps():
            return [_goal_map(chart, panel) for row in chart.rows for panel in row if panel]


def _owner(name: str, style: LineStyle) -> Spec:
    return {"line": name, "family": style.family, "colour": style.colour}


def _lines(chart: Lines, panel: Panel) -> Plot:
    values, steps = panel.x_values, chart.x_label == STEPS
    data = [flat_data("points", [_curve(line, chart.styles[line.name], values) for line in panel.curves])]
    marks = [rule_at("x", step, {"stroke": CHANGE["color"]}) for step in panel.changes]
    heights = [line.mean + sign * np.nan_to_num(line.error) for line in panel.curves for sign in (-1, 1)]
    if optimum := panel.optimum:
        data.append(flat_data("optimum", [{"x": json_numbers(optimum.x), "y": json_numbers(optimum.y)}]))
        shape = "step-before" if optimum.where == "pre" else "step"
        marks.append(mark("line", "optimum", x=at("x"), y=at("y"), interpolate=shape, **_GUIDE))
        heights.append(optimum.y)
    crowded = len(panel.curves) > FEW_LINES
    marks.append(_curve_marks(crowded, dots=max(len(line.x) for line in panel.curves) <= 12))
    from_zero = steps and not panel.log
    x = number_scale(
        "x", [0, values[-1]] if from_zero else span(values), panel.log, padding=8 * (not from_zero)
    )
    y = number_scale("y", [0, 1] if panel.share else span(*heights), padding=6)
    across, scales = number_axis("x", chart.x_label, "~s" if steps else "~r"), [x, y]
    if ticks := chart.ticks(panel):
        across, names = named_axis("x", chart.x_label, ticks)
        scales.append(names)
    tip = "near.line + '\\n' + format(near.y, '.4~r')"
    tip += " + (near.error == null ? '' : ' ± ' + format(near.error, '.2r'))"
    tip += " + ' after ' + format(near.x, ',.0f') + ' steps'" if steps else " + ' at ' + near.x"
    axes = [across, number_axis("y", panel.label, grid=True)]
    return Plot(panel.title, panel_spec(data, scales, axes, marks, tip), crowded)


def _curve(curve: Curve, style: LineStyle, across: np.ndarray) -> Spec:
    """A constant is drawn at the values `across`."""
    name, x, mean, error = curve
    look = {"dash": [1.6 * length for length in style.dashes], "constant": not len(x)}
    if not len(x):
        x, mean, error = across, mean.repeat(len(across)), error.repeat(len(across))
    kept = spread(len(x), MOST_POINTS)
    columns = {"x": json_numbers(x[kept]), "y": json_numbers(mean[kept]), "error": json_numbers(error[kept])}
    return _owner(name, style) | look | columns


def _curve_marks(crowded: bool, dots: bool) -> Spec:
    """Each line with its band. The line under the pointer stands out, as the chosen ones do."""
    stands_out = f"({_IS_CHOSEN} || (near && near.line == datum.line))"
    usual = "false" if crowded else "!length(chosen)"
    edges = {
        end: {"signal": f"scale('y', datum.y {sign} datum.error)"} for end, sign in [("y", "-"), ("y2", "+")]
    }
    shown = {"signal": f"{stands_out} || {usual} ? 0.2 : 0"}
    marks = [mark("area", "own", x=at("x"), **edges, fill=_COLOUR, opacity=shown)]
    place = {"x": at("x"), "y": at("y"), "opacity": _FADING}
    width = {"signal": f"{stands_out} ? 2.6 : datum.constant ? 1 : 1.6"}
    marks.append(
        mark("line", "own", **place, stroke=_COLOUR, strokeWidth=width, strokeDash={"field": "dash"})
    )
    marks += [mark("symbol", "own", **place, fill=_COLOUR, size={"signal": "datum.constant ? 0 : 30"})] * dots
    facet = {"facet": {"name": "own", "data": "points", "groupby": "line"}}
    return {
        "type": "group",
        "from": facet,
        "marks": marks,
        "encode": {"update": {"zindex": {"signal": f"+({_IS_CHOSEN})"}}},
    }


def _intervals(chart: Intervals, title: str, items: Sequence[Interval]) -> Plot:
    labels = [wrapped(row, 1.4, most=20) for row in chart.rows]
    heights = row_heights([label.count("\n") + 1 for label in labels])
    places = dict(zip(chart.rows, (heights.cumsum() - heights / 2).round(3).tolist(), strict=True))
    rows = [
        _interval(item, chart.styles[item.name], chart.limits) | {"y": places[item.row]} for item in items
    ]
    up, names = named_axis(
        "y", "", dict(zip(places.values(), labels, strict=True)), grid=True, labelOverlap=False
    )
    scales = [number_scale("x", chart.limits, chart.ratio), number_scale("y", [heights.sum(), 0]), names]
    ticks: Spec = (
        {"values": chart.ratio_ticks, "tickCount": 20, "form": "~r"} if chart.ratio else {"tickCount": 4}
    )
    across = number_axis("x", chart.label, **ticks)
    look = {"y": at("y"), "opacity": _FADING, "fill": _COLOUR}
    marks = [rule_at("x", 1, _GUIDE)] * chart.ratio
    marks.append(
        mark("rule", "points", **look, x=at("x", "low"), x2=at("x", "high"), stroke=_COLOUR, strokeWidth=2)
    )
    for field, shape in ("low", "triangle-left"), ("high", "triangle-right"), ("x", "circle"):
        size = {"signal": f"datum.marks_{field} ? 55 : 0"}
        marks.append(mark("symbol", "points", **look, x=at("x", field), shape=shape, size=size))
    side = {"signal": "datum.x > 1 ? 'right' : 'left'"}
    marks.append(mark("text", "points", **look, x=at("x"), text={"field": "words"}, align=side, dy=-2))
    height = round((LINE + 1) * heights.sum() + 36 + LINE * (across["title"].count("\n") + 1))
    data = [{"name": "points", "values": rows}]
    return Plot(
        title, panel_spec(data, scales, [across, up], marks, "near.line + '\\n' + near.text", height=height)
    )


def _interval(item: Interval, style: LineStyle, limits: tuple[float, float]) -> Spec:
    """An end beyond the axis gets an arrowhead. A value that the axis cannot show is written out."""
    low, high = limits
    inside = bool(low < item.value < high)
    text = f"{item.value:.3g}" if inside else item.in_words
    text += f" [{item.low:.3g}, {item.high:.3g}]".replace("inf", "∞") * (not np.isnan(item.low))
    x = low if np.isnan(item.value) else item.value
    places = json_numbers(np.clip(np.nan_to_num([x, item.low, item.high], nan=x), low, high))
    marks = {"marks_x": inside, "marks_low": bool(item.low < low), "marks_high": bool(item.high > high)}
    words = {"text": text, "words": "" if inside else item.in_words}
    return _owner(item.name, style) | dict(zip(("x", "low", "high"), places, strict=True)) | marks | words


def _scatter(chart: Scatter, panel: Dots) -> Plot:
    (title, name, x, y, names, families), rows = panel, []
    for family, style in chart.styles.items():
        own = families == family
        columns = {
            "x": json_numbers(x[own]),
            "y": json_numbers(y[own]),
            "name": names[own].tolist(),
        }
        rows += [_owner(family, style) | columns] * bool(own.any())
    scales = [
        number_scale("x", span(x), chart.needs_logarithm(x), padding=8),
        number_scale("y", span(y, 0), padding=8),
    ]
    axes = [number_axis("x", name, "~r"), number_axis("y", chart.label)]
    dots = mark(
        "symbol", "points", x=at("x"), y=at("y"), fill=_COLOUR, size=36, opacity=_FADING, fillOpacity=0.75
    )
    tip = "near.name + '\\n' + format(near.y, '.3~r') + ' at ' + format(near.x, '.4~r')"
    return Plot(
        title, panel_spec([flat_data("points", rows)], scales, axes, [rule_at("y", 0, _GUIDE), dots], tip)
    )


def _coloured(scale: Scale) -> tuple[Spec, Spec, Spec]:
    """A scale of colours, its legend, and the fill of a datum's `value`."""
    scheme = [to_hex(colour) for colour in scale.mappable.cmap(np.linspace(0, 1, 11))]
    colours = number_scale("colour", span(scale.low, scale.high), range={"scheme": scheme})
    legend = {"fill": "colour", "type": "gradient", "title": scale.label, "tickCount": 4}
    return colours, legend, {"signal": f"datum.value == null ? '{NO_DATA}' : scale('colour', datum.value)"}


def _cells(fill: Spec) -> Spec:
    """A square of side 1 round each point."""
    sides = [("x", "-"), ("x2", "+"), ("y", "-"), ("y2", "+")]
    edges = {
        edge: {"signal": f"round(scale('{edge[0]}', datum.{edge[0]} {sign} 0.5))"} for edge, sign in sides
    }
    return mark("rect", "points", **edges, fill=fill)


def _heat_maps(chart: HeatMaps) -> Iterator[Plot]:
    for title, scale, x, y, values in chart.panels:
        rows, columns = np.indices(values.shape)
        settings = [f"{chart.x_label}={a:g}, {chart.y_label}={b:g}" for b in y for a in x]
        points = {
            "x": json_numbers(columns),
            "y": json_numbers(rows),
            "value": json_numbers(values),
            "settings": settings,
        }
        across, x_names = named_axis(
            "x", chart.x_label, {place: f"{value:g}" for place, value in enumerate(x)}
        )
        up, y_names = named_axis("y", chart.y_label, {place: f"{value:g}" for place, value in enumerate(y)})
        colours, legend, fill = _coloured(scale)
        scales = [
            number_scale("x", [-0.5, len(x) - 0.5]),
            number_scale("y", [-0.5, len(y) - 0.5]),
            x_names,
            y_names,
            colours,
        ]
        fits = f"datum.value != null && width > {32 * len(x)} && height > {LINE * len(y)}"
        places = 2 if np.nanmax(np.abs(values)) < 10 else 0
        text = {"signal": f"{fits} ? format(datum.value, '.{places}f') : ''"}
        ink = {"signal": "luminance(scale('colour', datum.value)) < 0.25 ? 'white' : 'black'"}
        numbers = mark(
            "text", "points", x=at("x"), y=at("y"), text=text, fill=ink, align="center", baseline="middle"
        )
        tip = "near.settings + '\\n' + (near.value == null ? 'not run' : format(near.value, '.3~r'))"
        data, marks = [flat_data("points", [points])], [_cells(fill), numbers]
        yield Plot(title, panel_spec(data, scales, [across, up], marks, tip, legends=[legend]))


def _goal_map(chart: GoalMaps, panel: GoalMap) -> Plot:
    (top, left), (bottom, right) = extent(chart.layout)
    rows, columns = chart.layout.positions.T
    points = {"x": json_numbers(columns), "y": json_numbers(rows), "value": json_numbers(panel.values)}
    colours, legend, fill = _coloured(panel.scale)
    unit = {
        "name": "unit",
        "update": f"min(width / {right - left}, height / {bottom - top})",
    }  # pixels, either way
    far = {"x": {"signal": f"unit * {right - left}"}, "y": {"signal": f"unit * {bottom - top}"}}
    scales = [
        number_scale("x", [left, right], range=[0, far["x"]]),
        number_scale("y", [top, bottom], range=[0, far["y"]]),
        colours,
    ]
    if chart.layout.cells:
        marks = [
            mark("rect", None, x=0, y=0, x2=far["x"], y2=far["y"], fill="#" + bytes(WALL[:3]).hex()),
            _cells(fill),
        ]
    else:
        size = min(120, 6000 / len(rows))
        marks = [
            mark(
                "symbol",
                "points",
                x=at("x"),
                y=at("y"),
                fill=fill,
                size=size,
                stroke="#555555",
                strokeWidth=0.5,
            )
        ]
    tip = "near.value == null ? 'never a goal' : format(near.value, '.3~r')"
    return Plot(
        panel.title,
        panel_spec(
            [flat_data("points", [points])], scales, [], marks, f"({tip})", signals=[unit], legends=[legend]
        ),
    )

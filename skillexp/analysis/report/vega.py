"""The parts of a panel, in Vega's grammar (https://vega.github.io/vega/).

Every panel has the scales `x` and `y`, and the data `points`, which a reader can point at. report.js sets two
signals: `near`, the point under the pointer, and `chosen`, the lines that are singled out. It shows the
signal `tip`. Names go into a specification only as data, never into an expression.
"""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from vl_convert import javascript_bundle

from skillexp.plots.panels import wrapped

Spec = dict[str, Any]

HEIGHT, LINE = 250, 14  # pixels of a panel, and of a line of text
_TEXT = {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": "normal", "titleLimit": 0}
_CONFIG = {
    "lineBreak": "\n",
    "axis": _TEXT | {"labelOverlap": "greedy", "labelSeparation": 5, "labelLimit": 0, "gridColor": "#eeeeee"},
    "legend": _TEXT | {"titleOrient": "right", "gradientThickness": 10, "gradientLength": 170, "offset": 8},
}


@cache
def library() -> str:
    """Vega as one script. Its package takes two seconds to put that together, so a copy is kept."""
    kept = Path(__file__).with_name("__pycache__") / f"vega-{version('vl-convert-python')}.js"
    with suppress(OSError):
        return kept.read_text("utf-8")
    script = javascript_bundle("window.vegaEmbed = vegaEmbed;")
    with suppress(OSError):  # as where the installation is read-only
        kept.parent.mkdir(exist_ok=True)
        (draft := kept.with_suffix(f".{os.getpid()}")).write_text(script, "utf-8")
        draft.replace(kept)
    return script


def json_numbers(values: ArrayLike) -> list[float | None]:
    """With seven figures, and None for what JSON cannot hold."""
    return [float(f"{value:.7g}") if abs(value) < np.inf else None for value in np.ravel(values).tolist()]


def flat_data(name: str, rows: Sequence[Spec], *transforms: Spec) -> Spec:
    """Data with a datum for each item of a row's lists. Its other values, and its dashes, are shared."""
    lists = [key for key, value in rows[0].items() if isinstance(value, list) and key != "dash"]
    return {"name": name, "values": rows, "transform": [{"type": "flatten", "fields": lists}, *transforms]}


def panel_spec(
    data: list[Spec], scales: list[Spec], axes: list[Spec], marks: list[Spec], tip: str, **more: Any
) -> Spec:
    """`tip` is an expression for the text about the point `near`."""
    signals = [{"name": "near", "value": None}, {"name": "chosen", "value": []}]
    signals += [{"name": "tip", "update": f"near ? {tip} : ''"}, *more.pop("signals", [])]
    ring = mark(
        "symbol", None, fillOpacity=0, stroke="#1c1c1c", strokeWidth=1.5, size={"signal": "near ? 90 : 0"}
    )
    ring["encode"]["update"] |= {
        axis: {"signal": f"near ? scale('{axis}', near.{axis}) : 0"} for axis in "xy"
    }
    frame = {
        "height": HEIGHT,
        "padding": 4,
        "autosize": {"type": "fit", "contains": "padding"},
        "config": _CONFIG,
    }
    return (
        frame
        | {"signals": signals, "data": data, "scales": scales, "axes": axes, "marks": [*marks, ring]}
        | more
    )


def mark(kind: str, data: str | None, **channels: Any) -> Spec:
    """A mark for each datum. A channel that is no dict is a constant."""
    encoded = {key: value if isinstance(value, dict) else {"value": value} for key, value in channels.items()}
    return {"type": kind, "interactive": False, "encode": {"update": encoded}} | (
        {"from": {"data": data}} if data else {}
    )


def at(scale: str, field: str = "") -> Spec:
    return {"scale": scale, "field": field or scale}


def number_scale(name: str, domain: ArrayLike, log: bool = False, **more: Any) -> Spec:
    kind = {"type": "log" if log else "linear", "range": "width" if name == "x" else "height", "zero": False}
    return {"name": name, "domain": json_numbers(domain)} | kind | more


def span(*values: ArrayLike) -> list[float]:
    """From the least of the values to the most; round a single value, something either side."""
    everything = np.concatenate([np.ravel(own) for own in values])
    low, high = np.nanmin(everything), np.nanmax(everything)
    return [low, high] if low < high else [low - (abs(low) or 1) / 10, high + (abs(low) or 1) / 10]


def number_axis(scale: str, title: str = "", form: str = "", **more: Any) -> Spec:
    """`form` is a format of D3's for each label on its own. By default all get the same decimal places."""
    side = "bottom" if scale == "x" else "left"
    labels = {"labels": {"update": {"text": {"signal": f"format(datum.value, '{form}')"}}}} if form else {}
    return {
        "scale": scale,
        "orient": side,
        "title": wrapped(title, 1.9),
        "tickCount": 5,
        "encode": labels,
    } | more


def named_axis(scale: str, title: str, labels: Mapping[float, str], **more: Any) -> tuple[Spec, Spec]:
    """An axis with these labels at these places, and the scale that holds their text."""
    names = {
        "name": f"{scale}_names",
        "type": "ordinal",
        "domain": list(labels),
        "range": list(labels.values()),
    }
    text = f"scale('{scale}_names', datum.value)"
    encoding = {
        "text": {"signal": text},
        "dy": {"signal": f"{-LINE / 2} * (length(split({text}, '\\n')) - 1)"},
    }
    ticks: Spec = {"values": list(labels), "tickCount": len(labels), "labelLineHeight": LINE}
    return number_axis(scale, title, **ticks, encode={"labels": {"update": encoding}}, **more), names


def rule_at(axis: str, value: float, look: Spec) -> Spec:
    """A line across the whole panel, at this value of the axis x or y."""
    other, length = ("y", "height") if axis == "x" else ("x", "width")
    ends = {axis: {"scale": axis, "value": value}, other: 0, f"{other}2": {"signal": length}}
    return mark("rule", None, **ends, **look)

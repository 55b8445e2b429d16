"""A different style for each line of a figure."""

from collections.abc import Iterable, Sequence
from itertools import count
from math import inf
from typing import Any

from skillexp.analysis.report.selection import MOST_LINES
from skillexp.analysis.runs.configurations import Configuration
from skillexp.analysis.runs.settings import Settings, frozen, grouped, is_number, without
from skillexp.colours import ramp
from skillexp.plots.style import LineStyle

Lines = dict[str, list[Configuration]]  # what each line is drawn from, by its name


def line_styles(named: Iterable[tuple[str, Configuration]]) -> dict[str, LineStyle]:
    """The style of each name, in the order of the legend. A name may come with several configurations.

    A method's variants have its colour. Along a numeric sweep they run from light to dark, and whatever else
    sets them apart shows as dashes and markers.
    """
    pairs = grouped(sorted(named, key=lambda pair: pair[1].place), lambda pair: pair[0])
    lines = {name: [c for _, c in same] for name, same in pairs.items()}
    styles: dict[str, LineStyle] = {}
    for names in grouped(lines, lambda name: lines[name][0].family).values():
        styles |= _family_styles({name: lines[name] for name in names})
    together = grouped(lines, lambda name: (lines[name][0].place, lines[name][0].family)).values()
    return {name: styles[name] for names in together for name in styles if name in names}


def variant_styles(shown: Sequence[Configuration], everyone: Sequence[Configuration]) -> dict[str, LineStyle]:
    """The styles of the variants shown, which are the same in every figure unless there are very many."""
    few, names = len({c.variant for c in everyone}) <= MOST_LINES, {c.variant for c in shown}
    styles = line_styles((c.variant, c) for c in (everyone if few else shown))
    return {name: style for name, style in styles.items() if name in names}


def _family_styles(lines: Lines) -> dict[str, LineStyle]:
    first = next(iter(lines.values()))[0]
    key, numbers = _sweep(lines)
    values = sorted(set(numbers.values()))
    shades = dict(zip(values, ramp(first.colour, len(values)), strict=True))
    rest = {
        name: (name in numbers, frozen(without(_common([c.chosen for c in own]), key)))
        for name, own in lines.items()
    }
    # The ramp gets the solid lines, or else the plainest variant does.
    kinds = sorted(dict.fromkeys(rest.values()), key=lambda kind: (not kind[0], len(kind[1])))
    styles: dict[str, LineStyle] = {}
    for name in sorted(lines, key=lambda name: numbers.get(name, -inf)):
        colour = shades[numbers[name]] if name in numbers else first.colour
        options = (LineStyle(first.family, colour, variant) for variant in count(kinds.index(rest[name])))
        styles[name] = next(style for style in options if style not in styles.values())
    return styles


def _sweep(lines: Lines) -> tuple[str, dict[str, float]]:
    """The numeric setting that was given the most values, and each line's; nothing unless there are two."""
    settings = {
        name: _common([c.settings for c in own]) for name, own in lines.items() if not own[0].is_tuned
    }
    keys = sorted({key for name in settings for c in lines[name] for key in c.chosen})
    sweeps = [
        (key, {name: own[key] for name, own in settings.items() if is_number(own.get(key))}) for key in keys
    ]
    sweeps = [sweep for sweep in sweeps if len(set(sweep[1].values())) > 1]
    return max(sweeps, key=lambda sweep: len(set(sweep[1].values())), default=("", {}))


def _common(everyone: Sequence[Settings]) -> dict[str, Any]:
    return dict(frozenset.intersection(*map(frozen, everyone)))

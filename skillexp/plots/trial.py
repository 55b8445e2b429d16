"""One trial at a glance: how it learned, where it went, its values, its choices, and a greedy episode."""

import textwrap
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, NullFormatter

from skillexp.experiment.policy import play
from skillexp.experiment.replayed import Replay
from skillexp.mdp.dynamics import owners
from skillexp.plots.canvas import BLANK, colour_bytes, edges, panel_size
from skillexp.plots.clusters import CLUSTER_COLOURS, colour_level
from skillexp.plots.episode import (
    FLOOR,
    WARNING,
    add_warning,
    key_below,
    paint_domain,
    plot_episode,
)
from skillexp.plots.growth import MARK_STYLE, MARKS, MOST_MARKS
from skillexp.plots.placement import layout_of
from skillexp.plots.sampled import with_states
from skillexp.plots.style import CHANGE, FONT_SIZE, GUIDE, NotebookFigure, label_axes, plain
lazy from skillexp.experiment.policy import Episode
lazy from skillexp.experiment.result import Trial

ZOOM = 1.35
WIDEST_PANEL = 5.5  # inches
MOST_NUMBERS = 330  # states on which the number of a skill can be read


def draw_trial(trial: Trial, episode: Episode | None = None) -> Figure:
    """A panel for each thing that is known of a replay, or of `Result.first`.

    The episode is by default a greedy one.
    """
    replayed = trial if isinstance(trial, Replay) else None
    episode = episode or (replayed.episode if replayed else play(trial))
    trial = with_states(trial, episode)
    width, height = panel_size(layout_of(trial.domain))
    zoom = min(ZOOM, WIDEST_PANEL / width)
    choice = greedy_choices(trial)
    panels: list[Callable[[Axes], None]] = [partial(_plot_progress, replayed)] if replayed else []
    if trial.visits is not None:
        panels.append(partial(_plot_visits, trial, zoom))
    if trial.agent is None:  # A user's own agent does not show its values.
        panels.append(partial(_plot_values, trial, zoom))
    of_choices = (_plot_levels, _plot_skills) if trial.skills.level.any() else (_plot_actions,)
    panels += [partial(plot, trial, choice, zoom) for plot in of_choices]
    panels.append(partial(plot_episode, trial=trial, episode=episode, zoom=zoom))

    columns = 2 if len(panels) == 4 else 3
    rows, across = -(-len(panels) // columns), columns * max(zoom * width + 0.3, 4.2)
    figure = NotebookFigure(
        figsize=(across, rows * (max(zoom * height, 1.6) + 1.25) + 0.4), layout="constrained"
    )
    if replayed:
        figure.suptitle(plain(textwrap.fill(replayed.title, int(across / 0.095))))
    for place, plot in enumerate(panels, 1):
        plot(figure.add_subplot(rows, columns, place))
    return add_warning(figure, trial)


def greedy_choices(trial: Trial) -> np.ndarray:
    """The skill or action that is best in each state, with ties broken at random, as in evaluation.

    It is −1 where the agent has no preference: it has no choices there, or all have the same value.
    """
    table, values = trial.skills, trial.values
    state, best = owners(table.first_entry), state_values(trial)
    tied = np.random.default_rng(0).permutation(np.flatnonzero(values == best[state]))
    choice = np.full(len(best), -1)
    choice[state[tied]] = table.skill[tied]
    ties, valued = (np.bincount(state[which], minlength=len(best)) for which in (tied, values > -np.inf))
    return np.where((ties < valued) | (valued == 1), choice, -1)


def state_values(trial: Trial) -> np.ndarray:
    """The highest Q-value in each state; NaN where there are none."""
    first = trial.skills.first_entry
    acting, best = np.diff(first) > 0, np.full(len(first) - 1, np.nan)
    best[acting] = np.maximum.reduceat(trial.values, first[:-1][acting])
    return best


def _plot_progress(replayed: Replay, axes: Axes) -> None:
    progress = replayed.progress
    steps, stored = progress.steps, progress.stored[replayed.number]
    key: dict[str, Any] = {"this trial": (progress.own, {"color": "#0077BB", "zorder": 3})}
    if not np.array_equal(progress.own, stored):
        key = {"this replay": key["this trial"], "the stored trial": (stored, {"color": WARNING})}
    if len(progress.stored) > 1:
        key[f"mean of {len(progress.stored):,} trials"] = progress.stored.mean(axis=0), {"color": "#999999"}
    if progress.optimal is not None:
        key["optimum"] = progress.optimal, GUIDE | {"zorder": 4}
    for name, (curve, style) in key.items():
        axes.plot(steps, curve, label=name, marker="o" if len(steps) == 1 else "", **style)
    for step in () if progress.change_steps is None else progress.change_steps:
        axes.axvline(step, **CHANGE)
    label_axes(axes, "Training steps", "Return", "How it learned")
    axes.xaxis.set(major_locator=MaxNLocator(5), major_formatter=EngFormatter(sep=""))
    axes.legend(
        loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=2, frameon=False, fontsize=FONT_SIZE - 1
    )


def _plot_visits(trial: Trial, zoom: float, axes: Axes) -> None:
    visits: Any = trial.visits
    shown = np.where(visits > 0, visits, np.nan)
    bar = _plot_scale(axes, trial, shown, ScalarMappable(LogNorm(1, max(visits.max(), 10)), "plasma_r"), zoom)
    bar.xaxis.set(major_formatter=EngFormatter(sep=""), minor_formatter=NullFormatter())
    bar.set_xlabel("Visits in training; white is never", fontsize=FONT_SIZE - 1)
    reached = "" if visits.all() else f"{np.count_nonzero(visits):,} of "
    axes.set_title(f"Where it went: {reached}{len(visits):,} states", fontsize=FONT_SIZE + 1)


def _plot_values(trial: Trial, zoom: float, axes: Axes) -> None:
    values = state_values(trial)
    values[trial.task.goals] = np.nan  # Nothing is chosen there.
    if trial.visits is not None:
        values[trial.visits == 0] = np.nan
    scale = ScalarMappable(Normalize(np.nanmin(values), np.nanmax(values)), "viridis")
    bar = _plot_scale(axes, trial, values, scale, zoom)
    bar.locator_params(nbins=4)
    bar.set_xlabel("The highest Q-value in each state", fontsize=FONT_SIZE - 1)
    axes.set_title("Its values", fontsize=FONT_SIZE + 1)


def _plot_scale(axes: Axes, trial: Trial, numbers: np.ndarray, scale: ScalarMappable, zoom: float) -> Axes:
    """Colour the states by their numbers, with NaN left blank. Returns the colour bar."""
    bar = axes.inset_axes((0.12, -0.07, 0.76, 0.04))
    axes.figure.colorbar(scale, bar, orientation="horizontal")  # It widens a scale that has no range.
    bar.tick_params(labelsize=FONT_SIZE - 1)
    colours = np.where(np.isnan(numbers)[:, None], BLANK, scale.to_rgba(numbers, bytes=True))
    paint_domain(axes, trial.domain, colours, zoom)
    _mark_task(axes, trial)
    return bar


def _mark_task(axes: Axes, trial: Trial) -> None:
    positions = layout_of(trial.domain).positions
    for name, states in (("start", trial.task.starts), ("goal", trial.task.goals)):
        if len(states) <= MOST_MARKS:
            axes.plot(*positions[states].T[::-1], scalex=False, scaley=False, **MARK_STYLE | MARKS[name])


def _plot_levels(trial: Trial, choice: np.ndarray, zoom: float, axes: Axes) -> None:
    level = np.append(trial.skills.level, -1)[choice]
    shades = colormaps["Blues"](np.linspace(0.9, 0.35, trial.skills.level.max())[::-1], bytes=True)
    palette = np.vstack([colour_bytes("#EEDD88"), shades, BLANK])
    paint_domain(axes, trial.domain, palette[level], zoom)
    _mark_task(axes, trial)
    names = {0: "an action", -1: "no preference"}
    shown = sorted(np.unique(level).tolist(), key=lambda each: (each < 0, each))
    key_below(axes, {names.get(each, f"level {each}"): _swatch(palette[each]) for each in shown})
    axes.set_title("The level that it chooses", fontsize=FONT_SIZE + 1)


def _plot_skills(trial: Trial, choice: np.ndarray, zoom: float, axes: Axes) -> None:
    """Neighbouring states have the same colour if they have the same skill."""
    domain, is_skill = trial.domain, np.append(trial.skills.level, 0)[choice] > 0
    skills, region = np.unique(choice[is_skill], return_inverse=True)
    labels = np.full(len(choice), -1)
    labels[is_skill] = region
    colours = np.vstack([CLUSTER_COLOURS, FLOOR])[colour_level(edges(domain.graph.adjacency), labels)]
    colours[choice < 0] = BLANK
    paint_domain(axes, domain, colours, zoom)
    key = {"an action": _swatch(FLOOR), "no preference": _swatch(np.array(BLANK))}
    if domain.states <= MOST_NUMBERS and len(skills) and not layout_of(domain).backdrop:
        size = min(
            7.5, 36 * zoom * max(panel_size(layout_of(domain))) / domain.states**0.5 / len(str(skills[-1]))
        )
        for skill, (row, column) in zip(choice[is_skill], layout_of(domain).positions[is_skill], strict=True):
            axes.text(column, row, skill, ha="center", va="center", fontsize=size, zorder=6, in_layout=False)
    key_below(axes, key)
    count = f"{len(skills):,} of {np.count_nonzero(trial.skills.level):,}"
    axes.set_title(f"The skill that it chooses: {count} in use", fontsize=FONT_SIZE + 1)


def _plot_actions(trial: Trial, choice: np.ndarray, zoom: float, axes: Axes) -> None:
    """For an agent without skills. The actions that are chosen most have colours of their own."""
    common = Counter(choice[choice >= 0].tolist()).most_common(len(CLUSTER_COLOURS))
    colours, key = np.where(choice[:, None] < 0, BLANK, FLOOR), {}
    for (action, _), colour in zip(sorted(common), CLUSTER_COLOURS, strict=False):
        colours[choice == action] = colour
        key[plain(trial.domain.action_names[action][:16])] = _swatch(colour)
    paint_domain(axes, trial.domain, colours, zoom)
    _mark_task(axes, trial)
    key_below(axes, key | {"no preference": _swatch(np.array(BLANK))})
    axes.set_title("The action that it chooses", fontsize=FONT_SIZE + 1)


def _swatch(colour: np.ndarray) -> dict[str, Any]:
    return MARK_STYLE | {"marker": "s", "markersize": 8, "markerfacecolor": colour / 255}

import pickle
from dataclasses import replace

import numpy as np
import pytest

from skillexp import domains
from skillexp.discovery.kinds import Hierarchy, Subgoals
from skillexp.errors import InputError
from skillexp.experiment.result import Snapshot, Trial
from skillexp.experiment.run import run
from skillexp.plots.canvas import BLANK, WALL
from skillexp.plots.clusters import colour_level
from skillexp.plots.growth import draw_growth
from skillexp.plots.maps import draw_hierarchy, draw_skill
from skillexp.plots.moments import choose_moments, existing_states, growth_of
from skillexp.settings import DoorChange, GoalChange, LearnedModel, Training
from skillexp.tracking.pictures import drawings, hierarchy_files, painters
from tests.analysis.helpers import texts_of

GREY = [210, 210, 210, 255]
PATH = np.column_stack([np.arange(5), np.arange(1, 6)])


def corridor_trial(*moments):
    """A trial in a corridor of six cells, from (step, how many cells were seen, what was found)."""
    domain = domains.empty_room(1, 6)
    snapshots = [
        Snapshot(step, domain, domain.task, np.arange(6) < seen, found) for step, seen, found in moments
    ]
    return Trial(domain, domain.task, snapshots[-1].found, None, None, snapshots=snapshots)


def cell_colours(axes, domain):
    positions = domain.layout.positions.astype(int)
    return np.asarray(axes.images[0].get_array())[*(positions - positions.min(axis=0) + 1).T]


@pytest.fixture(scope="module")
def doors():
    settings = {"model": LearnedModel(), "change": DoorChange(1), "training": Training(epochs=4)}
    return run(domains.four_rooms(), "louvain", trials=1, **settings)


def test_unseen_states_are_blank_and_clusters_keep_their_colours():
    trial = corridor_trial(
        (0, 0, None),
        (10, 4, Hierarchy(np.array([[0, 0, 1, -1, -1, -1]]))),
        (2000, 6, Hierarchy(np.array([[2, 2, 0, 0, 1, 1], [0, 0, 0, 0, 1, 1]]))),
    )
    figure = draw_growth(trial)
    early, late, _ = (cell_colours(axes, trial.domain).tolist() for axes in figure.axes)
    assert early[3:] == [GREY, list(BLANK), list(BLANK)] and early[1] != early[2]
    assert late[:4] == [*early[:3], early[2]] and late[4] not in early
    assert {"Step 10", "4 of 6 states seen", "Step 2,000: the end", "Level 2: 2 clusters"} <= set(
        texts_of(figure)
    )


def test_the_larger_part_of_a_split_cluster_keeps_its_colour():
    colours = colour_level(PATH, np.array([0, 0, 1, 1, 1, 1]), (np.zeros(6, int), np.full(6, 5)))
    assert colours[2:].tolist() == [5] * 4 and colours[0] != 5


def test_clusters_of_one_colour_that_come_to_touch_are_told_apart():
    earlier = np.array([0, 0, 0, -1, 1, 1]), np.array([5, 5, 5, -1, 5, 5])
    colours = colour_level(PATH, np.array([0, 0, 0, 1, 1, 1]), earlier)
    assert colours[0] == 5 != colours[3]


def test_subgoals_are_marked_and_without_any_what_was_seen_remains():
    trial = corridor_trial((10, 2, None), (20, 5, Subgoals([3, 3])))
    figure = draw_growth(trial)
    assert cell_colours(figure.axes[0], trial.domain).tolist() == [GREY] * 2 + [list(BLANK)] * 4
    (marks,) = (line for line in figure.axes[1].lines if line.get_marker() == "D")
    assert marks.get_xydata().tolist() == [trial.domain.layout.positions[3][::-1].tolist()]


def test_what_is_left_out_is_said():
    deep = np.arange(6) // np.array([[1], [2], [4], [8]])
    trial = corridor_trial(*((step, 6, Hierarchy(deep)) for step in range(1, 9)))
    texts = texts_of(draw_growth(trial, moments=3, levels=2))
    assert "3 of 8 moments and up to 2 of 4 levels are shown." in texts and "Level 4: 1 cluster" in texts


def test_moments_are_the_ends_both_sides_of_changes_and_the_growth_between():
    seen = np.array([1, 2, 3, 25, 90, 100, 100, 100, 100, 100])
    assert choose_moments(seen, [7], 5) == [0, 3, 6, 7, 9]
    assert choose_moments(seen, [2, 5, 8], 8)[:3] == [0, 1, 2]
    assert choose_moments(seen, [7], 1) == [9]
    for most in range(1, 13):
        assert len(choose_moments(seen, [2, 4, 6, 8], most)) == min(most, 10)


def test_each_moment_has_its_own_walls(doors):
    trial, (change,) = doors.first, doors.change_steps
    titles = [moment.title for moment in growth_of(trial).moments]
    before = titles.index(f"Step {change:,}: before a change")
    assert titles[before + 1] == f"Step {change:,}: after a change"
    panels = draw_growth(trial, levels=1).axes
    old, new = (
        (cell_colours(axes, trial.domain) == WALL).all(axis=1) for axes in panels[before : before + 2]
    )
    assert np.flatnonzero(old).tolist() == [104]  # the door that is yet to open
    (closed,) = (line for line in panels[before + 1].lines if line.get_marker() == "X")
    assert closed.get_xydata().tolist() == trial.domain.layout.positions[new][:, ::-1].tolist()
    assert new.sum() == 1 and (new == ~existing_states(trial.domain)).all()


def test_a_known_world_is_drawn_once_for_each_goal():
    result = run(
        domains.hanoi(disks=3), "louvain", change=GoalChange(1), trials=1, training=Training(epochs=2)
    )
    first, second = growth_of(result.first).moments
    assert first.title == f"Steps 0 to {result.change_steps[0]:,}" and first.goals != second.goals
    without_layout = replace(result.first, domain=replace(result.domain, layout=None))
    assert draw_growth(without_layout)._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="Nothing grew"):
        draw_growth(replace(result.first, snapshots=()))


def test_the_last_hierarchy_and_its_skills_are_drawn_on_the_last_world(doors):
    trial, domain = doors.first, doors.first.domain
    labels, exists = trial.hierarchy.labels, existing_states(domain)
    skill = len(trial.skills.level) - 1
    for figure, unknown in [
        (draw_hierarchy(domain.graph.adjacency, domain.layout, labels), labels[0] < 0),
        (draw_skill(domain, trial.skills, skill), ~trial.snapshots[-1].seen),
    ]:
        colours = cell_colours(figure.axes[0], domain)
        assert ((colours == WALL).all(axis=1) == ~exists).all() and (unknown & exists).any()
        assert ((colours == BLANK).all(axis=1) == unknown & exists).all()
    with pytest.raises(InputError, match=r"trial\.domain"):
        draw_skill(doors.domain, trial.skills, skill)
    with pytest.raises(InputError, match=r"trial\.domain"):
        draw_hierarchy(doors.domain.graph.adjacency, doors.domain.layout, labels)


def test_a_runs_pictures_can_be_painted_in_another_process(doors):
    chosen = pickle.loads(pickle.dumps(drawings(doors, "louvain")))
    assert list(chosen) == ["curve.png", "hierarchy.png", "growth.png"]
    assert all(
        painters()[name](*arguments)._repr_png_().startswith(b"\x89PNG") for name, arguments in chosen.items()
    )
    rows = hierarchy_files(doors.first)["hierarchy.csv"].splitlines()[1:]
    assert len(rows) == np.count_nonzero(doors.first.hierarchy.labels[0] >= 0) < doors.domain.states


def test_a_run_without_skills_or_changes_keeps_only_its_curve():
    result = run(domains.four_rooms(), "primitive", trials=1, training=Training(epochs=1))
    assert list(drawings(result, "primitive")) == ["curve.png"] and not hierarchy_files(result.first)

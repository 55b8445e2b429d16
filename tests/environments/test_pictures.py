"""States are drawn where they are: on the table, on the layout, in a plane, or at a user's positions."""

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from skillexp import (
    InputError,
    Training,
    domains,
    draw_episode,
    draw_growth,
    draw_hierarchy,
    draw_skill,
    in_plane,
    play,
    run,
)


def pixel(figure, row, column):
    (canvas := FigureCanvasAgg(figure)).draw()
    x, y = figure.axes[0].transData.transform((column, row))
    return tuple(np.asarray(canvas.buffer_rgba())[::-1][int(y), int(x), :3].tolist())


def test_pinball_is_drawn_on_its_table():
    trial = run(domains.pinball(), "louvain", trials=1, training=Training(5)).first
    domain, episode = trial.domain, play(trial)
    assert domain.layout.positions[0] == pytest.approx([0.125, 0.125], abs=0.04)
    hierarchy, path = (
        draw_hierarchy(domain.graph.adjacency, domain.layout, trial.hierarchy.labels),
        draw_episode(trial, episode),
    )
    for figure in (
        hierarchy,
        path,
        draw_skill(domain, trial.skills, len(trial.skills.level) - 1),
        draw_growth(trial, 2),
    ):
        assert pixel(figure, 0.28, 0.68) == (60, 60, 60)  # inside an obstacle
    assert np.ptp(pixel(hierarchy, *domain.layout.positions[0])) > 30
    lines = path.axes[0].collections[2].get_segments()
    assert lines[-1][1] == pytest.approx(episode.points[-1, :2])


def test_minigrid_is_drawn_on_the_trials_own_layout():
    trial = run(
        domains.gymnasium("MiniGrid-DoorKey-8x8-v0"), "louvain", only=3, training=Training(1, 300)
    ).first
    env = trial.replica.environment.make()
    env.reset(seed=trial.replica.layout_seed)
    figure = draw_hierarchy(trial.domain.graph.adjacency, trial.domain.layout, trial.hierarchy.labels)
    things = [env.unwrapped.grid.get(column, 3) for column in range(8)]
    walls = [bool(thing) and thing.type == "wall" for thing in things]
    assert [pixel(figure, 3, column) == (60, 60, 60) for column in range(8)] == walls
    assert trial.domain.layout.positions[0].round().tolist() == list(env.unwrapped.agent_pos)[::-1]


def test_any_two_observations_make_a_plane():
    environment = domains.gymnasium("CartPole-v1", plane=[2, 3])
    domain = run(environment, "louvain", trials=1, training=Training(1, 1000)).first.domain
    for drawn, (across, upwards) in ((domain, (2, 3)), (in_plane(domain, 1, 0), (1, 0))):
        (rows, columns), points = drawn.layout.positions.T, drawn.layout.backdrop.points
        assert (
            np.corrcoef(columns, points[:, across])[0, 1]
            > 0.9
            > -0.8
            > np.corrcoef(rows, points[:, upwards])[0, 1]
        )
        figure = draw_hierarchy(drawn.graph.adjacency, drawn.layout, np.zeros((1, drawn.states), int))
        assert f"observation[{across}]" in [text.get_text() for text in figure.axes[0].texts]


def test_successors_take_positions():
    def domain(position):
        return domains.from_successors(
            (0, 0), lambda s: [((s[0] + 1) % 4, s[1]), (s[0], 1 - s[1])], (3, 1), position=position
        )

    on_map, stacked = domain(lambda s: s), domain(lambda s: (0, s[0]))
    assert on_map.layout.cells and [str(tuple(p)) for p in on_map.layout.positions.tolist()] == list(
        on_map.state_names
    )
    assert not domain(lambda s: np.divide(s, 3)).layout.cells
    assert len(np.unique(stacked.layout.positions, axis=0)) == 8
    assert np.array_equal(stacked.layout.positions[:, 1].round(), on_map.layout.positions[:, 0])
    with pytest.raises(InputError, match="two finite numbers"):
        domain(lambda s: s[0])

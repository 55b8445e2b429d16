"""Pinball's physics and files, and Sarsa(λ) on it."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from matplotlib.path import Path as Outline

from skillexp import Evaluation, InputError, OwnAbstraction, SarsaLambda, Training, domains, play, run
from skillexp.agents.sarsa import Basis, compute_features
from skillexp.environments.pinball_physics import PinballEnv
from skillexp.environments.pinball_table import PinballTable, contains

RIGHT, DOWN, LEFT, UP, WAIT = range(5)
FILE = "ball 0.02\ntarget 0.9 0.5 0.04\nstart 0.2 0.5\n\npolygon 0.4 0.1 0.6 0.1 0.5 0.3\n"


def from_text(text):
    Path("table.cfg").write_bytes(text.encode())
    return domains.pinball(path="table.cfg")


def env_with(*polygons, ball):
    env = PinballEnv(PinballTable(0.02, (0.9, 0.9, 0.04), np.zeros((1, 2)), [*map(np.array, polygons)]))
    env.ball[:] = ball
    return env


def test_a_push_a_wait_and_the_speed_limit():
    env = env_with(ball=(0.5, 0.5, 0, 0.9))
    ball, reward, ended, *_ = env.step(DOWN)
    assert ball == pytest.approx([0.5, 0.52, 0, 0.995]) and (reward, ended) == (-5, False)
    assert env.step(LEFT)[0] == pytest.approx([0.496, 0.52 + 0.995 * 0.02, -0.199, 0.995**2])
    assert env.step(WAIT)[1] == -1
    assert env_with(ball=(0.85, 0.9, 1, 0)).step(WAIT)[1:3] == (10_000, True)


def test_bounces_are_elastic_off_a_side_and_off_a_corner():
    slope = env_with([[0.7, 0.3], [0.7, 0.7], [0.3, 0.7]], ball=(0.46, 0.5, 1, 0))
    assert slope.step(WAIT)[0][2:] == pytest.approx([0, -0.995])
    corner = env_with([[0.5, 0.5], [0.7, 0.45], [0.7, 0.55]], ball=(0.47, 0.5, 1, 0))
    assert corner.step(WAIT)[0][2:] == pytest.approx([-0.995, 0])


@pytest.mark.parametrize("layout", ["easy", "hard", 0, 1, 2])
def test_the_ball_never_passes_through_a_wall(layout):
    rng = np.random.default_rng(0 if isinstance(layout, str) else layout)
    table = domains.pinball(layout).table if isinstance(layout, str) else None
    if table is None:  # Slivers and wedges, with no border but the square's.
        slivers = [
            corner + rng.normal(0, 0.12, (3, 2)) * [[1], [0.05], [0]] for corner in rng.random((25, 2))
        ]
        table = PinballTable(0.01, (2, 2, 0.01), np.zeros((1, 2)), slivers)
    env, (tails, heads) = PinballEnv(table), table.edges().transpose(1, 0, 2)

    def clearance(points):
        along = ((points[:, None] - tails) * (heads - tails)).sum(axis=2) / ((heads - tails) ** 2).sum(axis=1)
        nearest = tails + along.clip(0, 1)[:, :, None] * (heads - tails)
        return np.linalg.norm(points[:, None] - nearest, axis=2).min(axis=1)

    starts = rng.random((200, 2))
    inside = np.any([Outline(corners).contains_points(starts) for corners in table.polygons], axis=0)
    assert (inside == np.any([contains(corners, starts) for corners in table.polygons], axis=0)).all()
    path = []
    for start in starts[~inside & (clearance(starts) > table.radius)][:30]:
        env.ball[:] = *start, *rng.uniform(-1, 1, 2)
        path += [env.step(action)[0] for action in rng.integers(5, size=40).repeat(10)]
    points = np.array(path)[:, :2]
    # A step is at most √2 radii long, so a ball that keeps 0.9 radii off every edge has crossed none.
    assert 0.9 * table.radius < clearance(points).min() < table.radius
    assert not any(Outline(corners).contains_points(points).any() for corners in table.polygons)
    assert points.min() > 0 and points.max() < 1


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + FILE.replace("\n", " \r\n"),
        "# A table\n" + FILE.replace("\n", "  # so\n").replace(" ", "\t"),
        FILE.upper().replace(".", ","),
        "\n".join(reversed(FILE.replace("0.1 0.6", "1e-1, .6").splitlines())),
    ],
)
def test_a_file_as_people_save_it_is_the_same_table(text):
    assert from_text(text).checksum == from_text(FILE).checksum != from_text(FILE.replace("3", "4")).checksum


def test_each_of_several_starts_is_used():
    env = from_text(FILE.replace("start 0.2 0.5", "start 0.2 0.5 0.2 0.6\nstart 0.3 0.7")).make()
    assert {tuple(env.reset(seed=seed)[0][:2]) for seed in range(30)} == {(0.2, 0.5), (0.2, 0.6), (0.3, 0.7)}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ball 0.02", "", "has no ball"),
        ("ball 0.02", "ball 0", "line 1: the radius"),
        ("ball 0.02", "ball 0.02\nball 0.03", "line 2: there is a second ball"),
        ("polygon", "poligon", "line 5: 'poligon' is unknown"),
        (" 0.3", "", "line 5 has 5 numbers"),
        ("0.3", "nan", "line 5: 'nan' is no number"),
        ("start 0.2 0.5", "start 200 500", "line 3: 200 is off the table"),
        ("start 0.2 0.5", "start 0.5 0.2", "line 5: this polygon covers a start"),
        ("start 0.2 0.5", "start 0.9 0.5", "start lies in the target"),
        ("0.9 0.5 0.04", "0.5 0.17 0.01", "covers the target"),
        ("0.3", "0.3" + " 0.5 0.3" * 10_000, "more than 10,000 points"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_named_by_line(old, new, message):
    with pytest.raises(InputError, match=message):
        from_text(FILE.replace(old, new))


def test_skills_learn_pinball_and_the_agent_plays_as_it_was_evaluated():
    result = run(domains.pinball(), "louvain", trials=2, threads=1, training=Training(30))
    assert result.eval_success[:, -10:].mean() > 0.8 and result.levels[1].usage > 0
    episode, env = play(result.first), result.domain.make()
    env.reset()
    balls, rewards, *_ = zip(*map(env.step, episode.actions.repeat(episode.held).tolist()), strict=True)
    assert np.array_equal(balls, episode.points[1:]) and sum(rewards) == episode.rewards.sum() > 8000


def test_your_own_abstraction_steps_the_same_physics():
    def cell(ball):
        return np.floor((ball - np.array([0, 0, -1, -1])) * [12, 12, 1.5, 1.5]).clip(0, [11, 11, 2, 2])

    result = run(
        domains.pinball(), "louvain", trials=1, training=Training(20), abstraction=OwnAbstraction(cell, 16)
    )
    assert (
        result.eval_success[0, -5:].mean() >= 0.8
        and result.first.domain.state_names[0] == "(1.0, 1.0, 1.0, 1.0)"
    )


def test_fourier_features_are_the_cosines_of_their_definition():
    seen, bounds = np.array([0.3, -0.7, 4.0]), np.array([[0, -1, 2.0], [1, 1, 3]])
    compute_features(basis := Basis(seen, bounds, 4, *np.zeros((2, 125))))
    frequencies = np.array(list(product(range(5), repeat=3)))[:, ::-1]
    assert basis.features == pytest.approx(np.cos(np.pi * frequencies @ [0.3, 0.15, 1]), abs=1e-12)


def test_sarsa_equals_the_textbook_rule():
    """Runs of 1, 2, 3, … steps show the agent after each step, with the action that it has chosen."""
    domain, agent = from_text(FILE.replace("0.9 0.5", "0.243 0.5")), SarsaLambda(0.01, 0.9, 0.8, 1.0, order=2)
    settings = {"agent": agent, "trials": 1, "evaluation": Evaluation(steps=1)}
    runs = [
        run(domain, "primitive", training=Training(1, n, 25), **settings).first.agent for n in range(1, 61)
    ]
    frequencies = np.array(list(product(range(3), repeat=4)))[:, ::-1]
    rates = 0.01 / np.maximum(np.linalg.norm(frequencies, axis=1), 1)

    def features(ball):
        return np.cos(np.pi * frequencies @ ((ball + np.array([0, 0, 1, 1])) / [1, 1, 2, 2]))

    env, weights, length, endings = domain.make(), np.zeros((5, 81)), 0, 0
    for trained in runs:
        if length == 0:
            ball, traces, action = (
                env.reset()[0],
                np.zeros((5, 81)),
                np.abs(trained.traces).sum(axis=1).argmax(),
            )
        traces[action] += features(ball)
        error = -weights[action] @ features(ball)
        ball, reward, ended, *_ = env.step(action)
        action = trained.status[0]["action"]
        error += reward + (0 if ended else 0.9 * weights[action] @ features(ball))
        weights, traces = weights + rates * error * traces, 0.9 * 0.8 * traces
        length, endings = 0 if ended else (length + 1) % 25, endings + ended
        assert trained.weights == pytest.approx(weights, rel=1e-9, abs=1e-9)
    assert endings > 0


def test_sarsa_learns_pinball_and_plays_by_its_weights():
    result = run(domains.pinball(), "primitive", agent=SarsaLambda(order=4), trials=1, training=Training(40))
    assert result.eval_success[0, -10:].mean() > 0.8
    assert play(result.first).rewards.sum() == result.final_return
    with pytest.raises(InputError, match="uses no skills"):
        run(domains.pinball(), "louvain", agent="sarsa_lambda")

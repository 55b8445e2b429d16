"""The picture of a trial shows its own numbers."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.collections import LineCollection

import skillexp as sx
from skillexp.plots.sampled import with_states
from skillexp.plots.trial import greedy_choices, state_values
from tests.analysis.helpers import texts_of
from tests.cli.helpers import write


def test_values_choices_and_the_colours_of_an_episode():
    write("map.txt", "S...G\n")
    levels = [[0, 0, 1, 1, 2]]
    trial = sx.run(sx.domains.grid("map.txt"), lambda graph, rng: levels, only=0, trials=1).first
    table = trial.skills
    onwards = np.flatnonzero(table.target > table.source)
    trial = replace(trial, values=np.isin(table.skill, onwards) * 0.5)
    assert state_values(trial).tolist() == [0.5, 0.5, 0.5, 0.5, 0]
    assert greedy_choices(trial).tolist() == [*np.repeat(onwards, 2), -1]

    figure = sx.draw_trial(trial)
    (path,) = (each for each in figure.axes[-1].collections if isinstance(each, LineCollection))
    first, second, third, fourth = map(tuple, path.get_colors())
    assert first == second != third == fourth
    assert np.array(path.get_segments())[:, 0].tolist() == trial.domain.layout.positions[:4, ::-1].tolist()
    wanted = {
        "Where it went: 5 states",
        "A greedy episode: 4 steps, return 0.996",
        f"skill {onwards[1]}, level 1",
    }
    assert wanted <= set(texts_of(figure))


def test_sarsa_is_drawn_by_the_values_of_its_weights():
    car, short = sx.domains.gymnasium("MountainCar-v0"), sx.Training(epochs=1, epoch_steps=200)
    trial = sx.run(car, "primitive", agent=sx.SarsaLambda(order=1), training=short, trials=1).first
    sampled = with_states(trial, sx.play(trial, steps=5))
    position, speed = ((sampled.domain.layout.backdrop.points - [-1.2, -0.07]) / [1.8, 0.14]).T
    features = np.cos(np.pi * np.array([0 * speed, position, speed, position + speed]))
    assert state_values(sampled) == pytest.approx((trial.agent.weights @ features).max(axis=0), abs=1e-4)

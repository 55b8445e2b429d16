"""A whole trial with skills beside Sarsa(λ) on Pinball, and beside the bare environment on MiniGrid."""

from collections.abc import Iterator
from time import perf_counter

import numpy as np

from skillexp import SarsaLambda, Training, domains, run

METHODS = ["louvain", "graphwave", "auto"]
MINIGRID = ["FourRooms-v0", "DoorKey-8x8-v0", "MultiRoom-N4-S5-v0", "KeyCorridorS3R2-v0"]


def _seconds(domain, method, trials, threads=1, **settings) -> float:
    """For one trial, once the kernels are loaded."""
    run(domain, method, trials=1, training=Training(2), **settings)
    began = perf_counter()
    run(domain, method, trials=trials, threads=threads, **settings)
    return (perf_counter() - began) / trials


def _bare_seconds(domain) -> float:
    """For a trial's training steps, with random actions and no evaluation."""
    env, schedule = domain.make(), domain.schedule
    steps = schedule.epochs * schedule.epoch_steps
    actions = np.random.default_rng(0).integers(len(domain.action_names), size=steps).tolist()
    began = perf_counter()
    env.reset(seed=0)
    for action in actions:
        if any(env.step(action)[2:4]):
            env.reset(seed=0)
    return perf_counter() - began


def measure() -> Iterator[tuple[str, str, str]]:
    for layout in ("easy", "hard"):
        domain = domains.pinball(layout)
        tuned, usual = (_seconds(domain, "primitive", 2, agent=SarsaLambda(order=n)) for n in (None, 4))
        for method in METHODS:
            own = _seconds(domain, method, 3)
            measured = f"{own / tuned:.2f}× ({own:.2f} s against {tuned:.2f} s); {own / usual:.2f}× order 4"
            yield f"Pinball, {layout}, {method}, against Sarsa(λ)", measured, "at most 0.5×"
    for name in MINIGRID:
        domain = domains.gymnasium(f"MiniGrid-{name}")
        bare = _bare_seconds(domain)
        for method in METHODS:
            own = _seconds(domain, method, 1)
            measured = f"{own / bare:.2f}× ({own:.1f} s against {bare:.1f} s)"
            yield f"MiniGrid {name}, {method}, against its steps alone", measured, "at most 1.5×"
    car = domains.gymnasium("MountainCar-v0")
    one, two = (_seconds(car, "auto", 4, threads) for threads in (1, 2))
    yield "MountainCar, auto, two cores against one", f"{one / two:.2f}× ({one:.1f} s a trial on one)", "2×"

"""Training with evaluation, beside `simpleoptions` with the same skills and protocol."""

import gc
from collections.abc import Iterator
from functools import partial
from time import perf_counter

import numpy as np

from benchmarks.reference import reference_agent
from skillexp import domains
from skillexp.experiment.run import run
from skillexp.mdp.domain import Domain
from skillexp.settings import Evaluation, Training

DOMAINS = ["empty_room", "two_rooms", "four_rooms", "hanoi", "nine_rooms", "taxi"]
METHODS = ["primitive", "louvain", "graphwave"]
TRIALS, SAMPLED_TRIALS = 40, 3
REPEATS = 5


def _with_length(test_policy, length, **arguments):
    return test_policy(**arguments | {"test_length": length})


def _reference_seconds(domain: Domain, method: str, seed: int) -> float:
    """The time that `simpleoptions` takes to train and evaluate one trial. The skills are given to it."""
    result = run(domain, method, trials=1, seed=seed, training=Training(epochs=1))
    agent, _ = reference_agent(domain, result.first.skills, result.agent)
    epochs, steps, _, evaluation_steps = domain.schedule
    # It would evaluate for the length of an epoch.
    agent.test_policy = partial(_with_length, agent.test_policy, evaluation_steps)
    gc.freeze()  # It ends with a full collection, which should not count our objects.
    began = perf_counter()
    agent.run_agent(
        epochs,
        steps,
        test_interval=1,
        test_runs=result.evaluation.runs,
        verbose_logging=False,
        epoch_eval=True,
    )
    return perf_counter() - began


def simpleoptions_seconds(domain: str, method: str, trials: int) -> float:
    """Its time for so many trials, from a sample."""
    built = getattr(domains, domain)()
    return trials * float(
        np.mean([_reference_seconds(built, method, seed) for seed in range(SAMPLED_TRIALS)])
    )


def _rounds(domain: Domain, method: str, variants: list[dict]) -> np.ndarray:
    """[1 + variants, REPEATS]: a trial's time in `simpleoptions`, and its share of a `run` in each variant.

    Our skills and optimum are ready. The sides take turns, so that a busy spell on the host slows both.
    """
    stored = {}

    def cache(stage, trial, compute):
        if (stage, trial) not in stored:
            stored[stage, trial] = compute()
        return stored[stage, trial]

    def once(settings: dict) -> float:
        began = perf_counter()
        run(domain, method, trials=TRIALS, cache=cache, **{"threads": 1} | settings)
        return (perf_counter() - began) / TRIALS

    def one_round(seed: int) -> list[float]:
        theirs = _reference_seconds(domain, method, seed)
        once({})  # Not counted: it fills the caches, which would slow only the first variant.
        return [theirs, *map(once, variants)]

    return np.transpose([one_round(seed) for seed in range(REPEATS)])


def measure(quick: bool = False) -> Iterator[tuple[str, str, str]]:
    for name in ["four_rooms", "taxi"] if quick else DOMAINS:
        domain = getattr(domains, name)()
        epochs, steps = domain.schedule[:2]
        untested, untrained = {"evaluation": Evaluation(every=epochs)}, {"training": Training(1, 1)}
        for method in METHODS:
            rounds = _rounds(domain, method, [{}, {"threads": 2}, untested, untrained])
            theirs, one, _, trained, empty = np.median(rounds, axis=1)
            ratio, threads = np.median(rounds[:2] / rounds[1:3], axis=1)
            yield (
                f"training with evaluation, {name}, {method}",
                f"{ratio:,.0f}× ({one * 1e3:.2f} ms against {theirs:.2f} s a trial); "
                f"two threads {threads:.2f}×",
                "1,000× (aim 3,000×); 1.7×",
            )
            yield (
                "  where its time goes",
                f"{(trained - empty) / (epochs * steps) * 1e9:.0f} ns a training step; "
                f"evaluation {1 - trained / one:.0%}; setting up {empty * 1e6:.0f} µs",
                "",
            )

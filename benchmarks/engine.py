"""Training with evaluation, beside `simpleoptions` with the same skills and protocol."""

import gc
from collections.abc import Iterator
from functools import partial
from statistics import median
from time import perf_counter

from benchmarks.reference import reference_agent
from skillexp import domains
from skillexp.experiment.run import run
from skillexp.settings import Training

DOMAINS = ["empty_room", "two_rooms", "four_rooms", "hanoi", "nine_rooms", "taxi"]
METHODS = ["primitive", "louvain", "graphwave"]
SAMPLED_TRIALS = 3
REPEATS = 5


def _with_length(test_policy, length, **arguments):
    return test_policy(**arguments | {"test_length": length})


def simpleoptions_seconds(domain: str, method: str, trials: int, sampled: int = SAMPLED_TRIALS) -> float:
    """Its time to train and evaluate so many trials, from a sample. The skills are given to it."""
    built, seconds = getattr(domains, domain)(), 0.0
    for seed in range(sampled):
        result = run(built, method, trials=1, seed=seed, training=Training(epochs=1))
        agent, _ = reference_agent(built, result.first.skills, result.agent)
        epochs, steps, _, evaluation_steps = built.schedule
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
        seconds += perf_counter() - began
    return seconds * trials / sampled


def _agent_seconds(domain: str, method: str, threads: tuple[int, ...], trials: int = 40) -> list[float]:
    """The median time of a whole `run` for each thread count, with skills and optimum made beforehand."""
    built, stored = getattr(domains, domain)(), {}

    def cache(stage, trial, compute):
        if (stage, trial) not in stored:
            stored[stage, trial] = compute()
        return stored[stage, trial]

    def once(count: int) -> float:
        began = perf_counter()
        run(built, method, trials=trials, threads=count, cache=cache)
        return perf_counter() - began

    once(1)
    return [
        median(times) for times in zip(*([once(n) for n in threads] for _ in range(REPEATS)), strict=True)
    ]


def measure(quick: bool = False) -> Iterator[tuple[str, str, str]]:
    for domain in ["four_rooms", "taxi"] if quick else DOMAINS:
        for method in METHODS:
            theirs = simpleoptions_seconds(domain, method, 40)
            one, two = _agent_seconds(domain, method, (1, 2))
            yield (
                f"training with evaluation, {domain}, {method}",
                f"{theirs / one:,.0f}× ({one * 25:.2f} ms against {theirs / 40:.2f} s a trial); "
                f"two threads {one / two:.2f}×",
                "1,000× (aim 3,000×); 1.7×",
            )

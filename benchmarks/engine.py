"""Training with evaluation, beside `simpleoptions` with the same skills and protocol."""

import gc
from collections.abc import Iterator
from functools import partial
from statistics import median
from time import perf_counter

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


def _trial_seconds(domain: Domain, method: str, variants: list[dict]) -> list[float]:
    """A trial's median share of a whole `run` under each of these settings, with skills and optimum ready."""
    stored = {}

    def cache(stage, trial, compute):
        if (stage, trial) not in stored:
            stored[stage, trial] = compute()
        return stored[stage, trial]

    def once(settings: dict) -> float:
        began = perf_counter()
        run(domain, method, trials=TRIALS, cache=cache, **{"threads": 1} | settings)
        return (perf_counter() - began) / TRIALS

    once({})
    return [median(times) for times in zip(*(list(map(once, variants)) for _ in range(REPEATS)), strict=True)]


def measure(quick: bool = False) -> Iterator[tuple[str, str, str]]:
    for name in ["four_rooms", "taxi"] if quick else DOMAINS:
        domain = getattr(domains, name)()
        epochs, steps = domain.schedule[:2]
        untested, untrained = {"evaluation": Evaluation(every=epochs)}, {"training": Training(1, 1)}
        for method in METHODS:
            theirs = simpleoptions_seconds(name, method, 1)
            one, two, trained, empty = _trial_seconds(
                domain, method, [{}, {"threads": 2}, untested, untrained]
            )
            yield (
                f"training with evaluation, {name}, {method}",
                f"{theirs / one:,.0f}× ({one * 1e3:.2f} ms against {theirs:.2f} s a trial); "
                f"two threads {one / two:.2f}×",
                "1,000× (aim 3,000×); 1.7×",
            )
            yield (
                "  where its time goes",
                f"{(trained - empty) / (epochs * steps) * 1e9:.0f} ns a training step; "
                f"evaluation {1 - trained / one:.0%}; setting up {empty * 1e6:.0f} µs",
                "",
            )

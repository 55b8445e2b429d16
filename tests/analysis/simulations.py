"""How often each kind of interval holds the truth, on regrets as skewed and bounded as real ones."""

from functools import cache

import numpy as np
from scipy import stats

from skillexp.analysis.statistics import estimates, fieller, ratios
from skillexp.analysis.statistics.estimates import UNIT

POPULATION = 200_000


@cache
def populations():
    """By name, the regrets [2, trials] of a method and a baseline, whose trials are paired."""
    rng, n = np.random.default_rng(0), POPULATION
    task = rng.beta(2, 3, n)

    def mixed(chance, usual, rare):
        return np.where(rng.random(n) < chance, rare, usual)

    return {
        # The first two have the means, spreads and skews of GraphWave and Louvain on the paper's domains.
        "four_rooms": np.array([0.2 + 0.8 * rng.beta(2.2, 9, n), rng.beta(1.4, 6, n)]),
        "hanoi": np.array([mixed(0.42, rng.beta(1.1, 5.6, n), 0), 0.15 + 0.85 * rng.beta(2.5, 8, n)]),
        "random_tasks": np.array([task * rng.beta(1, 2, n), task * rng.beta(8, 2, n)]),
        "baseline_stuck": np.array([rng.beta(1.5, 4, n), mixed(0.2, 1, rng.beta(5, 2, n))]),
        "rare_failures": np.array(
            [mixed(0.1, rng.beta(2, 30, n), rng.uniform(0.5, 1, n)), rng.beta(8, 12, n)]
        ),
    }


def draw(rng, population, trials, paired=True):
    x, y = population[:, rng.integers(POPULATION, size=trials)]
    return x, y if paired else population[1, rng.integers(POPULATION, size=trials)]


def _difference(paired):
    def kind(population):
        def simulate(rng, trials):
            return estimates.difference(*draw(rng, population, trials, paired), paired, UNIT).estimate

        return population[0].mean() - population[1].mean(), simulate

    return kind


def _ratio(paired):
    def kind(population):
        def simulate(rng, trials):
            return fieller.ratio(*draw(rng, population, trials, paired), paired).estimate

        return population[0].mean() / population[1].mean(), simulate

    return kind


def _best_of_four(population):
    """Four variants that are equally good: the case in which picking the best flatters most."""

    def simulate(rng, trials):
        variants = [draw(rng, population, trials)[0] for _ in range(4)]
        return ratios.ratio_of_best(variants, [draw(rng, population, trials)[1]], paired=False)[2].estimate

    return population[0].mean() / population[1].mean(), simulate


def _geometric_mean(population):
    """Over three domains like this one, so that their biases add up."""

    def simulate(rng, trials):
        found = [fieller.ratio(*draw(rng, population, trials), paired=True) for _ in range(3)]
        return fieller.geometric_mean([one for one in found if one.has_logarithm])

    return population[0].mean() / population[1].mean(), simulate


def _iqm(population):
    def simulate(rng, trials):
        return estimates.stratified_iqm(1 - np.array(draw(rng, population, trials, paired=False)))

    return stats.trim_mean(1 - population.ravel(), 0.25), simulate


def _cluster_gap(population):
    """The advantage over the baseline in small clusters, less a halved one in three times as many trials."""

    def simulate(rng, trials):
        small, large = (np.diff(draw(rng, population, n), axis=0)[0] for n in (trials, 3 * trials))
        return estimates.difference(small, large / 2, False, (-1, 1)).estimate

    return np.diff(population, axis=0).mean() / 2, simulate


def _correlation(population):
    """Of the advantage over the baseline with a cluster size, which has many ties."""
    advantage = population[1] - population[0]
    sizes = np.digitize(
        advantage + np.random.default_rng(0).normal(0, 0.2, POPULATION), [-0.2, 0, 0.2, 0.4, 0.6]
    )

    def simulate(rng, trials):
        return estimates.rank_correlation(*draw(rng, np.array([sizes, advantage]), trials))

    return stats.spearmanr(sizes, advantage).statistic, simulate


KINDS = {
    "paired difference": _difference(paired=True),
    "unpaired difference": _difference(paired=False),
    "paired ratio": _ratio(paired=True),
    "unpaired ratio": _ratio(paired=False),
    "ratio of the best of four": _best_of_four,
    "geometric mean": _geometric_mean,
    "interquartile mean": _iqm,
    "gap between clusters": _cluster_gap,
    "correlation": _correlation,
}


@cache
def _prepared(kind, name):
    return KINDS[kind](populations()[name])


def coverage(kind, name, trials, simulations):
    """The share of simulated intervals that hold the truth, among those that exist."""
    truth, simulate = _prepared(kind, name)
    rng = np.random.default_rng(trials)
    _, low, high = np.array([simulate(rng, trials) for _ in range(simulations)]).T
    return np.mean(((low <= truth) & (truth <= high))[~np.isnan(low)])


if __name__ == "__main__":
    print("Percent, at 3 / 5 / 40 trials", *populations(), sep=" | ")
    for kind in KINDS:
        cells = [
            " / ".join(f"{100 * coverage(kind, name, n, 1000):.0f}" for n in (3, 5, 40))
            for name in populations()
        ]
        print(kind, *cells, sep=" | ", flush=True)

"""Definitions, which the page gives where it first uses each term."""

import re
from collections.abc import Set

# For each term: a pattern that finds it, and the rest of the sentence that defines it.
TERMS = {
    "Regret": (
        r"regret",
        "is how far the greedy policy’s return fell short of the optimum, as a mean over all of a trial’s "
        "evaluations. It runs from 0 (optimal from the start) to 1 ({floor}).",
    ),
    "Return": (
        r"return",
        "is the reward that the greedy policy collects in one evaluation. The mean return is its mean over "
        "all of a trial’s evaluations, so it rewards learning early.",
    ),
    "Final return": (r"final return", "is the return at a trial’s last evaluation."),
    "Normalised return": (
        r"normalised return",
        "is a trial’s return on the scale of its own task, from 0 ({floor}) to 1 (that task’s optimum).",
    ),
    "Success": (r"success", "is the share of evaluations that reached the goal."),
    "Failure": (r"failure", "is 1 − success."),
    "Significant": (
        r"significantly|\bp [<=≤]",
        "means that a two-sided t-test gives p < 0.05. Trials are paired where they share a seed, and a "
        "winner must pass the test against every rival.",
    ),
    "A problem": (
        r"problem",
        "is a domain with a task and a schedule. A variant is a method with its settings.",
    ),
    "A ratio": (
        r"relative to",
        "is a method’s score divided by the baseline’s: below 1, the method is better.",
    ),
    "The interquartile mean": (
        r"interquartile mean",
        "is the mean of the middle half of all trials’ scores, so that a few extreme trials cannot move it.",
    ),
}


class Glossary:
    """Remembers which terms a page has defined so far."""

    def __init__(self, formats: Set[int]) -> None:
        """`formats` are the storage formats of the runs, which differ in what a regret of 1 is."""
        self._floor, self._waiting = regret_floor(formats), dict(TERMS)

    def define(self, *texts: str) -> dict[str, str]:
        """The definitions of the new terms in these texts, and of those that the definitions use."""
        text, found = " ".join(texts).lower(), {}
        while term := next(
            (term for term, (sign, _) in self._waiting.items() if re.search(sign, text)), None
        ):
            found[term] = self._waiting.pop(term)[1].format(floor=self._floor)
            text += found[term]
        return found


def regret_floor(formats: Set[int]) -> str:
    """What a regret of 1 stands for."""
    floor = {1: "the worst policy", 2: "never arrives"}
    return "; ".join(f"{floor[f]}, in format {f}" if len(formats) > 1 else floor[f] for f in sorted(formats))

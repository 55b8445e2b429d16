"""Every setting of a run, with its default, its help and its check.

Only the standard library is imported, so that `--help` and configuration errors are quick.
Each class is the section of the configuration that has its name.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from skillexp.errors import InputError
from skillexp.rules import (
    FINITE,
    FLAG,
    FRACTION,
    NOT_NEGATIVE,
    POSITIVE,
    STEP_SIZE,
    Rule,
    Section,
    is_list_of,
    one_of,
    setting,
    whole,
)


@dataclass(frozen=True)
class Wavelet(Section):
    prefix = "wavelet."
    stage = "hierarchy"
    scale: Any = setting(
        0.5,
        Rule(
            "a number above 0, a list of such numbers, auto, or by_score",
            lambda v: (
                POSITIVE.holds(v)
                or is_list_of(POSITIVE, v)
                or (isinstance(v, str) and v in ("auto", "by_score"))
            ),
        ),
        "how far heat spreads: a number, a list, auto, or by_score",
    )
    laplacian: str = setting("combinatorial", one_of("combinatorial", "normalized"), "the graph Laplacian")
    samples: int = setting(25, whole(2, 1000), "points at which the characteristic function is sampled")
    t_max: float = setting(100.0, POSITIVE, "the last of those points")
    tolerance: float = setting(
        0.02, FRACTION, "the error allowed where a few steps reach thousands of states"
    )


@dataclass(frozen=True)
class Clustering(Section):
    prefix = "clustering."
    stage = "hierarchy"
    levels: Any = setting(
        "louvain",
        Rule(
            "louvain, geometric, by_score, or cluster counts of at least 2 that decrease, such as [28,11,3]",
            lambda v: (
                (isinstance(v, str) and v in ("louvain", "geometric", "by_score"))
                or (is_list_of(whole(2), v) and all(a > b for a, b in pairwise(v)))
            ),
        ),
        "where the tree is cut: louvain, geometric, by_score, or counts such as [28,11,3]",
    )
    linkage: str = setting(
        "average", one_of("average", "ward", "edge_average"), "the distance between two clusters"
    )
    tolerance: float | None = setting(
        None, FRACTION.or_none(), "how far distances may be off (default: 0, or 0.05 on a large graph)"
    )


@dataclass(frozen=True)
class Louvain(Section):
    prefix = "louvain."
    stage = "hierarchy"
    resolution: float = setting(
        0.05, POSITIVE, "weight of modularity's null model; more gives smaller clusters"
    )
    skip_levels: int = setting(1, whole(0), "how many of the finest levels are dropped")
    engine: str = setting(
        "auto",
        one_of("auto", "python_louvain", "igraph", "scikit_network"),
        "auto takes the later ones for larger graphs",
    )


@dataclass(frozen=True)
class Skills(Section):
    prefix = "skills."
    stage = "skills"
    name: str | None = setting(
        None,
        one_of("planned", "macro_q", "routes").or_none(),
        "solve skills exactly, learn them offline, or follow routes (default: by domain)",
    )
    structure: str | None = setting(
        None,
        one_of("hierarchical", "flat").or_none(),
        "flat builds every level directly on actions (default: by domain)",
    )
    level: int | None = setting(None, whole(1).or_none(), "keep this level alone, built on actions")
    depth: int | None = setting(None, whole(1).or_none(), "keep only this many of the finest levels")
    budget: int | None = setting(
        None, whole(1).or_none(), "macro_q: the most episodes from each state of a skill (default: by size)"
    )
    width: int = setting(16, whole(1), "on a large domain, a level's most skills in a state, on average")
    exact: bool = setting(False, FLAG, "never narrow a level or sample its chances, whatever that costs")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.level and self.depth and self.level > self.depth:
            raise InputError(
                f"skills.level={self.level} is not among the levels that skills.depth={self.depth} keeps. "
                "Set only one of them."
            )


@dataclass(frozen=True)
class Agent(Section):
    """Q-learning over actions and skills, with macro-Q and intra-option updates."""

    prefix = "agent."
    alpha: float | None = setting(None, STEP_SIZE.or_none(), "step size (default: by domain)")
    gamma: float | None = setting(None, FRACTION.or_none(), "discount (default: by domain)")
    epsilon: float | None = setting(
        None, FRACTION.or_none(), "chance of a random choice at the top level (default: by domain)"
    )
    initial_value: float | None = setting(
        None, FINITE.or_none(), "every Q-value at the start (default: by domain)"
    )
    n_step: bool = setting(False, FLAG, "update every state that a skill passed through")
    alpha_decay: float | None = setting(
        None,
        NOT_NEGATIVE.or_none(),
        "a value's step size is α / max(1, this × its updates) (default: by domain)",
    )
    epsilon_decay: float = setting(
        0.0, NOT_NEGATIVE, "a state's ε is ε / max(1, this × the choices made there)"
    )


@dataclass(frozen=True)
class DynaQ(Agent):
    """option_q, and after each step more updates on outcomes drawn from its own counts (Sutton 1990)."""

    planning_steps: int | None = setting(
        None, whole(0, 10**9).or_none(), "backups after each step (default: by domain)"
    )


_THRESHOLD = "smaller changes of a value are not passed on (default: by domain)"


@dataclass(frozen=True)
class PrioritizedSweeping(DynaQ):
    """option_q, with backups where values have changed most (Moore and Atkeson 1993)."""

    threshold: float | None = setting(None, POSITIVE.or_none(), _THRESHOLD)


@dataclass(frozen=True)
class RMax(Section):
    """Plans in full, and expects the best of what it has not tried (Brafman and Tennenholtz 2002)."""

    prefix = "agent."
    gamma: float | None = setting(None, FRACTION.or_none(), "discount (default: by domain)")
    initial_value: float | None = setting(
        None,
        FINITE.or_none(),
        "the value of the unknown (default: the highest return that the rewards allow)",
    )
    known_after: int | None = setting(
        None, whole(1, 10**6).or_none(), "tries before a choice is known (default: by domain)"
    )
    n_step: bool = setting(False, FLAG, "a skill counts as tried in every state that it passed through")
    planning_steps: int | None = setting(
        None, whole(1, 10**9).or_none(), "the most backups after one step; the rest wait (default: by domain)"
    )
    threshold: float | None = setting(None, POSITIVE.or_none(), _THRESHOLD)


@dataclass(frozen=True)
class SarsaLambda(Section):
    """Sarsa(λ) on a Fourier basis of the observation, without skills (Konidaris et al. 2011)."""

    prefix = "agent."
    alpha: float = setting(0.001, STEP_SIZE, "step size, which each feature divides by its frequency")
    gamma: float = setting(0.997, FRACTION, "discount")
    trace_decay: float = setting(0.9, FRACTION, "λ")
    epsilon: float = setting(0.01, FRACTION, "chance of a random action")
    order: int | None = setting(
        None, whole(1, 1000).or_none(), "the highest frequency in each dimension (default: by domain)"
    )


@dataclass(frozen=True)
class AutoModel(Section):
    """known where the domain has a table, and learned elsewhere."""

    prefix = "model."


@dataclass(frozen=True)
class KnownModel(Section):
    """Skills are built once, from the true dynamics."""

    prefix = "model."


@dataclass(frozen=True)
class LearnedModel(Section):
    """Skills are built, and rebuilt, from the agent's own transitions."""

    prefix = "model."
    stage = "hierarchy"
    rebuild: str = setting(
        "transfer",
        one_of("transfer", "replace", "update"),
        "transfer values skills by the model; replace starts them afresh; update extends the old clusters",
    )
    backups: int | None = setting(
        None, whole(1, 1000).or_none(), "transfer: backups of each value (default: by domain)"
    )
    frontier: bool = setting(True, FLAG, "add skills that lead to what has not been tried")
    growth: float = setting(0.5, POSITIVE, "rebuild once the known outcomes have changed by this share")
    resolution: float = setting(Louvain.resolution, POSITIVE, "update: the resolution of modularity")
    memory: int = setting(10_000, whole(1, 10**8), "steps of recent trajectories that a method can ask for")


def _one_or_each(rule: Rule) -> Rule:
    words = f"{rule.words}, or a list with one for each dimension"
    return Rule(words, lambda value: rule.holds(value) or is_list_of(rule, value)).or_none()


_HOLD, _HOLD_HELP = (
    whole(1, 10**6),
    "an action is repeated until the state changes, for at most so many steps",
)


@dataclass(frozen=True)
class Abstraction(Section):
    """By the observations: minigrid on MiniGrid, cells where they hold real numbers, and else exact."""

    prefix = "abstraction."
    stage = "hierarchy"
    bins: Any = setting(
        None, _one_or_each(whole(1, 10**6)), "cells: bins in each dimension (default: by domain)"
    )
    low: Any = setting(
        None, _one_or_each(FINITE.or_none()), "cells: where the bins begin (default: by domain)"
    )
    high: Any = setting(None, _one_or_each(FINITE.or_none()), "cells: where they end")
    hold: int | None = setting(None, _HOLD.or_none(), _HOLD_HELP + " (default: by domain)")


@dataclass(frozen=True)
class Cells(Abstraction):
    """Each number of the observation is cut into bins, and a state is a combination of bins."""


@dataclass(frozen=True)
class Exact(Section):
    """Each different observation is a state."""

    prefix = "abstraction."
    stage = "hierarchy"
    hold: int = setting(1, _HOLD, _HOLD_HELP)


@dataclass(frozen=True)
class MiniGridState(Exact):
    """MiniGrid's full state: the agent's place and direction, every object, and every door."""


@dataclass(frozen=True, eq=False)
class OwnAbstraction:
    """A function from an observation to any value that stands for its state."""

    function: Callable[..., Any]
    hold: int = Exact.hold

    def __post_init__(self) -> None:
        Rule("a function", callable).check("abstraction", self.function)
        _HOLD.check("abstraction.hold", self.hold)


@dataclass(frozen=True)
class GoalChange(Section):
    """The goal moves to another distant state."""

    prefix = "change."
    times: int = setting(3, whole(1, 1000), "changes in a trial, at evenly spaced moments")


@dataclass(frozen=True)
class DoorChange(Section):
    """A passage on the best route closes, and another opens."""

    prefix = "change."
    stage = "skills"
    times: int = setting(3, whole(1, 1000), "changes in a trial, at evenly spaced moments")


@dataclass(frozen=True)
class Phases(Section):
    """The domain is followed by your own maps or tables, for equal times."""

    prefix = "change."
    stage = "skills"
    paths: Any = setting(
        None,
        Rule(
            "a list of files, such as [second.txt,third.txt]",
            lambda v: isinstance(v, list | tuple) and len(v) > 0,
        ).or_none(),
        "the file of each later phase; in Python, a Domain will do too",
    )
    checksum: str | None = setting(
        None, Rule("some text", lambda v: isinstance(v, str)).or_none(), "of those phases; a run fills it in"
    )

    @property
    def times(self) -> int:
        return len(self.paths)


@dataclass(frozen=True)
class NoChange(Section):
    """The world stays as it is."""

    prefix = "change."


@dataclass(frozen=True)
class Training(Section):
    """None stands for the domain's own value."""

    prefix = "training."
    epochs: int | None = setting(None, whole(1, 10**6).or_none(), "epochs in a trial")
    epoch_steps: int | None = setting(None, whole(1, 10**12).or_none(), "steps in an epoch")
    time_limit: int | None = setting(
        None, whole(0, 10**12).or_none(), "steps after which a training episode is cut off; 0 for never"
    )


@dataclass(frozen=True)
class Evaluation(Section):
    """None stands for the domain's own value."""

    prefix = "evaluation."
    mode: str | None = setting(
        None, one_of("steps", "episode").or_none(), "steps: total reward, with restarts; episode: one return"
    )
    steps: int | None = setting(None, whole(1, 10**8).or_none(), "length of one evaluation")
    runs: int | None = setting(
        None, whole(1, 10**6).or_none(), "evaluations averaged each time (default: up to 5)"
    )
    every: int = setting(1, whole(1), "epochs between evaluations")


@dataclass(frozen=True)
class Trials(Section):
    """The settings that stand at the top level of the configuration."""

    task: str = setting(
        "default",
        one_of("default", "random", "each_goal"),
        "the domain's own task, or a new one for each trial",
    )
    trials: int = setting(40, whole(1, 10**6), "independent trials, each with its own hierarchy and skills")
    seed: int = setting(0, whole(0), "every random stream derives from this and the trial's index")
    threads: int | None = setting(None, whole(1, 1024).or_none(), "trials run at once (default: all cores)")


# The built-in options of each config group whose options are sections. The first is the default.
OPTIONS: dict[str, dict[str, type[Section]]] = {
    "agent": {
        "option_q": Agent,
        "dyna_q": DynaQ,
        "prioritized_sweeping": PrioritizedSweeping,
        "r_max": RMax,
        "sarsa_lambda": SarsaLambda,
    },
    "abstraction": {"auto": Abstraction, "cells": Cells, "exact": Exact, "minigrid": MiniGridState},
    "model": {"auto": AutoModel, "known": KnownModel, "learned": LearnedModel},
    "change": {"none": NoChange, "goal": GoalChange, "doors": DoorChange, "phases": Phases},
}


def option_name(group: str, settings: object) -> str | None:
    """The name of the built-in option that these settings belong to; None for a user's own."""
    return next((name for name, kind in OPTIONS[group].items() if type(settings) is kind), None)

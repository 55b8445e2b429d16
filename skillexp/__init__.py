"""A workbench for research on skill hierarchies in reinforcement learning.

Names are imported when first used, so that the commands start quickly.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "skillexp.analysis": ["comparisons", "learning_curves", "load_results", "summarize"],
    "skillexp.discovery.kinds": ["Hierarchy", "Rewards", "Subgoals"],
    "skillexp.discovery.graphwave.wavelets": ["graphwave_embedding"],
    "skillexp.environments.pictures": ["in_plane"],
    "skillexp.errors": ["InputError"],
    "skillexp.experiment.run": ["compare", "run"],
    "skillexp.experiment.scoring": ["skill_score"],
    "skillexp.plots.episode": ["draw_episode"],
    "skillexp.plots.growth": ["draw_growth"],
    "skillexp.plots.maps": ["draw_hierarchy", "draw_skill"],
    "skillexp.experiment.policy": ["play"],
    "skillexp.plots.trial": ["draw_trial"],
    "skillexp.skills.export": ["export_skills"],
    "skillexp.stored.load": ["load_runs"],
    "skillexp.stored.log": ["log"],
    "skillexp.stored.replay": ["replay"],
    "skillexp.settings": [
        *("Agent", "Clustering", "Evaluation", "Louvain", "Skills", "Training", "Wavelet"),
        *("DynaQ", "PrioritizedSweeping", "RMax", "SarsaLambda"),
        *("Abstraction", "Cells", "Exact", "OwnAbstraction"),
        *("KnownModel", "LearnedModel", "NoChange", "GoalChange", "DoorChange", "Phases"),
    ],
}
_PACKAGES = ["discovery", "domains"]

__all__ = [*_PACKAGES, *(name for names in _HOMES.values() for name in names)]


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"skillexp.{name}")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(home), name)
    raise AttributeError(f"module 'skillexp' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

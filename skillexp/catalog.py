"""The built-in discovery methods: the settings that each one takes, and those that it never uses.

Only the standard library is imported, so that a command can check and describe a method without loading it.
The function of the method `name` is `skillexp.discovery.<name>`.
"""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

from skillexp.rules import FLAG, Rule, Section, number, setting, whole
from skillexp.settings import LearnedModel

DISCOUNT = number("a number from 0 to 0.999", lambda v: 0 <= v <= 0.999)
PATH = Rule("the path of a file", lambda value: isinstance(value, str | Path))


@dataclass(frozen=True)
class Auto(Section):
    prefix = "method."
    near: int = setting(48, whole(0), "how many states each level-1 skill covers; 0 for none")
    width: int | None = setting(
        None,
        whole(1).or_none(),
        "skills that a state gets from each ring; null for 256, or down to 64 by size",
    )
    rings: int | None = setting(
        None, whole(0).or_none(), "the most rings of landmarks; null for as many as cover the domain"
    )
    nested: bool = setting(True, FLAG, "whether skills to landmarks call level 1, or actions")


@dataclass(frozen=True)
class Eigenoptions(Section):
    prefix = "method."
    vectors: int = setting(16, whole(1, 256), "eigenvectors; each gives two skills")
    gamma: float = setting(0.9, DISCOUNT, "discount of the skills' own rewards")


@dataclass(frozen=True)
class Covering(Section):
    prefix = "method."
    pairs: int = setting(8, whole(1, 256), "pairs of skills, each of which adds an edge")


@dataclass(frozen=True)
class NodeBetweenness(Section):
    prefix = "method."
    reach: int = setting(30, whole(1, 10**9), "how many of the states nearest its subgoal a skill covers")


@dataclass(frozen=True)
class File(Section):
    """`path` must be given: its default breaks its rule."""

    prefix = "method."
    path: Any = setting(None, PATH, "a CSV file with the columns state, level_1, level_2, …, finest first")


class MethodFacts(NamedTuple):
    """What is known of a built-in method without calling it."""

    settings: type[Section] | None = None  # its own `method.*` settings, which it takes as keyword arguments
    sections: tuple[str, ...] = ()  # which of wavelet, clustering and louvain it takes, each as one argument
    ignores: tuple[str, ...] = ()  # keys that never change its result; "skills." stands for a whole section
    # The memory that its work, or the skills that it leads to, take at least under default settings.
    bytes_per_state: int = 0


# Only a hierarchy of clusters has levels to keep, drop or flatten.
_LEVELS = ("skills.structure", "skills.level", "skills.depth", "skills.width")
_REBUILDS = tuple(LearnedModel.prefix + item.name for item in fields(LearnedModel))

METHODS: dict[str, MethodFacts] = {
    "primitive": MethodFacts(ignores=("skills.", "agent.n_step", *_REBUILDS)),
    "graphwave": MethodFacts(sections=("wavelet", "clustering", "louvain"), bytes_per_state=2500),
    "louvain": MethodFacts(sections=("louvain",), bytes_per_state=1000),
    "auto": MethodFacts(Auto, ignores=_LEVELS, bytes_per_state=3500),
    "leiden": MethodFacts(sections=("louvain",), ignores=("louvain.engine",), bytes_per_state=1000),
    "label_propagation": MethodFacts(),
    "edge_betweenness": MethodFacts(),
    "node_betweenness": MethodFacts(NodeBetweenness, ignores=_LEVELS),
    # Skills that follow rewards are always planned, whatever skills.name says.
    "eigenoptions": MethodFacts(Eigenoptions, ignores=(*_LEVELS, "skills.name", "skills.budget")),
    "covering": MethodFacts(Covering, ignores=_LEVELS),
    "random": MethodFacts(
        sections=("clustering", "louvain"),
        ignores=("clustering.linkage", "clustering.tolerance"),
        bytes_per_state=2500,
    ),
    "file": MethodFacts(File),
}

"""The names, order and colours that a user gives once, and that every figure and table then follows."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property

from matplotlib.colors import is_color_like, to_hex

from skillexp.analysis.runs.names import TUNED_TO, joined, parts_of
from skillexp.analysis.runs.settings import PARTS, grouped, spell
from skillexp.colours import BUILT_IN, method_colours
from skillexp.errors import InputError
lazy from skillexp.analysis.runs.configurations import Configuration

_DOMAIN_NAMES = ("domain.id", "domain.path")  # These say more than `gymnasium` or `grid` does.


@dataclass(frozen=True)
class Labels:
    """The keys of `names` are methods, agents, domains, settings, or whole names as an analysis gives them.

    `order` and `colours` may use the old names or the new.
    """

    names: Mapping[str, str] = field(default_factory=dict)
    order: Sequence[str] = ()
    colours: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for key, colour in self.colours.items():
            if not is_color_like(colour):
                raise InputError(
                    f"colours gives {key} the colour {colour!r}. Use a name such as teal, or #rrggbb."
                )

    def rename(self, name: str) -> str:
        """What the user calls a problem or a variant, such as `louvain (agent.alpha=0.2)`."""
        if name in self.names:
            return self.names[name]
        head, settings = parts_of(name)
        words = []
        for text in settings:
            key, _, value = (bare := text.removeprefix(TUNED_TO)).partition("=")
            if key in _DOMAIN_NAMES and value in self.names:
                head = value
            else:
                words.append(text.removesuffix(bare) + self.setting(bare))
        return joined(self.names.get(head, head), words)

    def setting(self, text: str) -> str:
        """What the user calls a setting with its value, such as `agent.alpha=0.2` or `agent=r_max`."""
        key, equals, value = text.partition("=")
        if key in PARTS and value in self.names:
            return self.names.get(text, self.names[value])
        return self.names.get(text, self.names.get(key, key) + equals + value)

    def apply(self, configurations: Sequence[Configuration]) -> list[Configuration]:
        """The configurations under their new names, in the new order, and each with its colour."""
        methods = {c.method for c in configurations}
        for names in {c.problem for c in configurations}, {c.variant for c in configurations}, methods:
            for new, same in grouped(sorted(names), self.rename).items():
                if len(same) > 1 or not new.strip():
                    raise InputError(
                        f"names calls {' and '.join(same)} {new!r}. Give each a name of its own."
                    )
        families = [self._family(c, methods) for c in configurations]
        chosen = {family: colour for family in families if (colour := self._colour(family))}
        colours = method_colours(families, chosen)
        places = {c.problem: self._place(c.problem, _domain_names(c)) for c in configurations}
        problems = {problem: index for index, problem in enumerate(sorted(places, key=places.__getitem__))}
        labelled = [
            replace(
                c,
                problem=self.rename(c.problem),
                variant=self.rename(c.variant),
                equal_variants=list(map(self.rename, c.equal_variants)),
                labels=self,
                family=family,
                colour=colours[family],
                place=self._place(c.variant, [c.method, c.settings["agent"]]),
            )
            for c, family in zip(configurations, families, strict=True)
        ]
        pairs = sorted(
            zip(configurations, labelled, strict=True), key=lambda p: (problems[p[0].problem], p[1].place)
        )
        return [c for _, c in pairs]

    def unknown(self, configurations: Sequence[Configuration]) -> Iterator[str]:
        """A note for each setting that mentions what no run has. One file may serve several experiments."""
        known = {word for c in configurations for word in (c.problem, c.variant, *c.settings)}
        for key, value in {item for c in configurations for item in c.settings.items()}:
            known |= {str(value), spell(key, value)}
        known |= {
            old
            for old in [*self.names, *self.order, *self.colours]
            if parts_of(old)[1] and self.rename(old) in known
        }
        for key in "names", "order", "colours":
            allowed = known if key == "names" else known | {self.rename(old) for old in known}
            if strangers := [word for word in getattr(self, key) if word not in allowed]:
                yield f"{key} mentions {', '.join(strangers)}, which none of these runs has."

    def _family(self, c: Configuration, methods: Set[str]) -> str:
        """What gives a variant its colour: its method, or its agent where the method has nothing to tell."""
        agent = c.chosen.get("agent")
        if coloured := [name for name in (c.variant, agent, c.method) if name and self._colour(name)]:
            return coloured[0]
        if agent and (len(methods) == 1 or c.method == "primitive"):
            return agent
        # Results from Python go by their labels, such as Louvain.
        original = c.family or c.method.lower().replace(" ", "_")
        return original if original in BUILT_IN.keys() - methods else c.method

    def _colour(self, name: str) -> str | None:
        colour = self.colours.get(name) or self.colours.get(self.rename(name))
        return to_hex(colour) if colour else None

    def _place(self, name: str, parts: Sequence[str]) -> tuple[int, ...]:
        """For sorting. A whole name's own place in `order` counts before that of its method or domain."""
        last = len(self.order)
        whole, *rest = (
            self._indices.get(word, self._indices.get(self.rename(word), last)) for word in (name, *parts)
        )
        rest = sorted(rest)
        return (rest[0] if whole == last or name in parts else whole, *rest)

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.order)}


def _domain_names(c: Configuration) -> list[str]:
    return [str(c.settings[key]) for key in ("domain", *_DOMAIN_NAMES) if key in c.settings]


def brief(problem: str) -> str:
    """A problem's name where room is short: `gymnasium (domain.id=Taxi-v4)` is `Taxi-v4`."""
    return re.sub(
        r"^gymnasium \(domain\.id=([^,)]+)(?:\)$|(, ))", lambda m: m[1] + " (" * bool(m[2]), problem
    )

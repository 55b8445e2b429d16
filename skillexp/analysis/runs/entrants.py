"""Entrants: the variants of a method that compete as one, of which the best counts."""

from collections.abc import Sequence

from skillexp.analysis.runs.configurations import Configuration
from skillexp.analysis.runs.names import variant_names
from skillexp.analysis.runs.versions import VERSION_KEYS
from skillexp.errors import InputError


def entrant_names(configurations: Sequence[Configuration], best_of: Sequence[str] | None) -> dict[str, str]:
    """The name of each variant's entrant.

    An entrant is a method with an agent and a model. With `best_of`, it has the variants that differ in those
    settings alone. Different versions of the code always enter separately, and so does a variant that was
    tuned elsewhere: to pick between it and another would be to tune on the test.
    """
    keys = {key for c in configurations for key in c.as_variant.settings} - {"method", *VERSION_KEYS}
    if best_of is None:
        best_of = sorted(keys - {"agent", "model"})
    if unknown := sorted(set(best_of) - keys):
        raise InputError(
            f"best_of names {unknown[0]}, which no variant has. Name settings such as agent.n_step."
        )
    names = variant_names(
        [c.as_variant if c.is_tuned else c.as_variant.without(*best_of) for c in configurations]
    )
    return {c.variant: c.labels.rename(name) for c, name in zip(configurations, names, strict=True)}

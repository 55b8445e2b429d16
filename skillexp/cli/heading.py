"""What a run is called and tagged with, which is known before it is computed."""

import platform
import re
from collections.abc import Collection, Mapping, Sequence

from skillexp.cli.plan import COMPUTING_LIBRARIES, Plan, version
from skillexp.colours import method_colour
from skillexp.tracking.format import run_tags
from skillexp.tracking.record import Heading, now

_FIRST = ("domain", "domain.id", "domain.path", "method")
_LAST = ("training.", "evaluation.", "trials", "seed")
_HASH = re.compile(r".*\.(sha256|checksum)")


def make_heading(plan: Plan, differing: Collection[str], facts: Mapping[str, str]) -> Heading:
    """`facts` are the tags that say what asked for the run, without `skillexp.`."""
    own = {"identity": plan.identity, "code": plan.code, "domain": plan.checksum, "versions": versions()}
    tags = run_tags({**own, **facts}, plan.own_code, plan.params, plan.defaults)
    tags["mlflow.runColor"] = method_colour(plan.params["method"])
    return Heading(run_name(plan, differing), plan.params, tags, now())


def versions() -> str:
    names = ("skillexp", *COMPUTING_LIBRARIES, "mlflow", "hydra-core")
    return " ".join([f"python=={platform.python_version()}", *(f"{n}=={version(n)}" for n in names)])


def differing_keys(plans: Sequence[Plan]) -> set[str]:
    """The params that these runs have several values of."""
    values: dict[str, set[str]] = {}
    for plan in plans:
        for key, value in plan.params.items():
            values.setdefault(key, set()).add(value)
    return {key for key in values if len(values[key]) > 1}


def run_name(plan: Plan, differing: Collection[str]) -> str:
    """The domain, the method and each setting that is not at its default.

    What is `differing` from the command's other runs comes first, since MLflow cuts a long name short.
    """
    words = {}
    for key, value in plan.params.items():
        if key in ("domain", "method"):
            words[key] = value
        elif value != plan.defaults.get(key) and not _HASH.fullmatch(key):
            words[key] = key if key == "tuned" else f"{key}={value}"

    def place(key: str) -> tuple[object, ...]:
        lead = _FIRST.index(key) if key in _FIRST else len(_FIRST)
        return key not in differing, lead, key.startswith(_LAST), "." in key

    return " ".join(words[key] for key in sorted(words, key=place))

"""A domain from a Gymnasium environment: its table if it has a true one, and else the environment itself."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

from skillexp.domains.gymnasium_table import NotItsTable, table_domain
from skillexp.domains.naming import StateNames
from skillexp.domains.tasks import with_task
from skillexp.environments.environment import Environment
from skillexp.environments.pictures import checked_plane
from skillexp.environments.probe import describe
from skillexp.errors import InputError
from skillexp.mdp.domain import Domain
from skillexp.recipes import with_recipe
from skillexp.rules import FLAG, Rule, one_of

ID = Rule(
    "the id of an environment, such as FrozenLake-v1, or a function that makes one",
    lambda value: isinstance(value, str) or callable(value),
)
KWARGS = Rule("a mapping, such as {is_slippery:false}", lambda value: isinstance(value, Mapping)).or_none()
MINIGRID_IDS = ("MiniGrid-", "BabyAI-")
SUCCESS = one_of("paid", "ended", "survived", "none").or_none()


@with_recipe
def gymnasium(
    id: str | Callable[..., Any],
    kwargs: Mapping[str, Any] | None = None,
    start: StateNames = None,
    goal: StateNames = None,
    *,
    table: bool | None = None,
    success: str | None = None,
    fixed_layout: bool | None = None,
    plane: Sequence[int] | None = None,
) -> Domain | Environment:
    """The environment `gymnasium.make(id, **kwargs)`, or `id(**kwargs)` for a function.

    If it follows a transition table `P`, that becomes a `Domain` with an exact optimum, on which `start`
    and `goal` act as in `with_task`. Otherwise it is an `Environment`, which is used through `reset` and
    `step` alone. Its actions must be discrete.

    table: True insists on the table, and False ignores it.
    success: which episodes count: those whose ending `paid`, all that `ended`, those that `survived` until
        the time limit, or `none`. By default it is judged from the rewards of random play.
    fixed_layout: whether all episodes of a trial are reset with one seed. By default only MiniGrid's are.
    plane: the two numbers of an observation that pictures have across and upwards.
    """
    ID.check("domain.id", id)
    KWARGS.check("domain.kwargs", kwargs)
    SUCCESS.check("domain.success", success)
    for key, value in (("table", table), ("fixed_layout", fixed_layout)):
        FLAG.or_none().check(f"domain.{key}", value)
    make, why = partial(_make, id, kwargs or {}), "Its table was ignored, since domain.table=false."
    with closing(make()) as env:
        name = id if isinstance(id, str) else env.spec.id if env.spec else type(env.unwrapped).__name__
        if not isinstance(id, str):
            with closing(make()) as twin:
                if twin.unwrapped is env.unwrapped:
                    raise InputError(
                        "domain.id returns the same environment twice. Make a new one each time."
                    )
        if table or (table is None and not fixed_layout):
            try:
                return with_task(table_domain(env, make, name, start), start, goal)
            except NotItsTable as error:
                if table:
                    raise
                why = str(error)
                if hasattr(env.unwrapped, "P"):
                    print(
                        f"Note: {name} is used without its table, so it has no regret. {why}", file=sys.stderr
                    )
        environment = replace(describe(name, make, env, success, fixed_layout), why_no_table=why)
    if environment.is_minigrid and plane is not None:
        raise InputError("MiniGrid is drawn on its layout. Remove domain.plane.")
    plane = checked_plane(len(environment.dimensions.names) if environment.dimensions else 0, plane)
    return with_task(replace(environment, plane=plane), start, goal)


def _make(id: str | Callable[..., Any], kwargs: Mapping[str, Any]) -> Any:
    gym = _imported("gymnasium")
    if str(id).startswith(MINIGRID_IDS):
        _imported("minigrid")  # which registers them
    try:
        env = gym.make(id, **kwargs) if isinstance(id, str) else id(**kwargs)
    except Exception as error:  # an environment's constructor may raise anything
        raise InputError(
            f"Gymnasium cannot make {getattr(id, '__name__', id)}. Check domain.id and domain.kwargs. "
            f"{type(error).__name__}: {error}"
        ) from error
    if not isinstance(env, gym.Env):
        raise InputError(f"The function in domain.id returned {env!r:.60}. It must return one gymnasium.Env.")
    return env


def _imported(package: str) -> Any:
    try:
        return import_module(package)
    except ImportError:
        raise InputError(f"This domain needs {package}. Install it with: pip install {package}") from None

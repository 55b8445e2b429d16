"""Computing one trial of a stored run again, and telling whether it is still the same trial."""

import warnings
from typing import Any

import numpy as np

from skillexp.cli.config import OPTION_GROUPS, Config
from skillexp.cli.plan import run_arguments
from skillexp.errors import InputError
from skillexp.experiment.policy import play
from skillexp.experiment.replayed import Progress, Replay
from skillexp.experiment.result import Result
from skillexp.experiment.run import run
from skillexp.rules import FLAG, whole
from skillexp.scores import trial_regret
from skillexp.stored.importing import importable
from skillexp.stored.load import StoredResult
from skillexp.stored.remake import Remade
from skillexp.tracking.finding import find_run

RANKS = ("best", "median", "worst")


def replay(
    run_id: str, trial: int | str = 0, *, uri: str | None = None, stored_code: bool = False, **given: Any
) -> Replay:
    """One trial of a stored run in full: by its number from 0, or the best, median or worst.

    `run_id` may be the start of an id, or a run's name. It warns unless the result is `original`.
    `stored_code=True` runs the source that the run kept in place of your files, and whatever else its
    configuration names. `domain=`, `method=` and so on give what only Python can make, such as a lambda.
    """
    FLAG.check("stored_code", stored_code)
    if unknown := given.keys() - set(OPTION_GROUPS):
        raise InputError(f"replay takes no {min(unknown)}. It can be given: {', '.join(OPTION_GROUPS)}.")
    replayed = replay_of(StoredResult(find_run(uri, run_id)), trial, stored_code, given)
    if not replayed.original:
        warnings.warn(replayed.warning, stacklevel=2)
    return replayed


def replay_of(stored: StoredResult, trial: int | str, stored_code: bool, given: Config) -> Replay:
    number = trial_number(stored, trial)
    with importable(stored.run, stored_code) as source:
        parts = Remade(stored, source, given)
        result = run(**run_arguments(stored.config, parts.objects), only=number)
        episode = play(result.first, steps=result.evaluation.steps)
    same = all(
        np.array_equal(getattr(result, name)[0], getattr(stored, name)[number])
        for name in ("eval_return", "train_return")
    )
    optimal = None if result.eval_optimal is None else result.eval_optimal[0]
    return Replay(
        **vars(result.first),
        run_id=stored.run.id,
        run_name=stored.name,
        number=number,
        progress=Progress(
            result.steps, result.eval_return[0], stored.eval_return, optimal, result.change_steps
        ),
        episode=episode,
        changes=tuple(parts.changes),
        same_curves=same,
    )


def trial_number(result: Result, trial: Any) -> int:
    """Trials rank by regret, and then by mean return. The median of an even number is the better one."""
    returns = result.eval_return.mean(axis=1)
    if isinstance(trial, str) and trial in RANKS:
        regret = np.zeros(len(returns)) if result.eval_regret is None else trial_regret(result.eval_regret)
        order = np.lexsort([-returns, regret])
        return int(order[[0, (len(order) - 1) // 2, -1][RANKS.index(trial)]])
    if not (whole(0).holds(trial) and trial < len(returns)):
        raise InputError(
            f"trial must be best, median, worst or a number from 0 to {len(returns) - 1}, not {trial!r}."
        )
    return int(trial)

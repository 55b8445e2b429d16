"""The skill score of any set of skills, and that of a trial."""

from typing import Any

import numpy as np

from skillexp.discovery import method_function
from skillexp.discovery.calling import discoverer
from skillexp.errors import InputError
from skillexp.experiment.seeds import Purpose, rng_for
from skillexp.mdp.domain import Domain
from skillexp.mdp.dynamics import Dynamics
from skillexp.rules import whole
from skillexp.settings import Skills
from skillexp.skills.build import build_skills
from skillexp.skills.reshaping import menu_of
from skillexp.skills.score import SkillScore, score_table
from skillexp.skills.table import SkillTable

# A trial's score has this many starts, or one where more would take over a tenth of the trial's time.
TRIAL_STARTS, FEW_ENTRIES = 4, 2**13
VISITS = 2**26  # of entries, by all the searches of `skill_score`


def skill_score(
    domain: Domain, found: Any, *, skills: Skills = Skills(), seed: int = 0, starts: int | None = None
) -> SkillScore:
    """How well some skills will serve random tasks in a domain, without learning. Lower is better.

    `found` is a skill table of this domain, a method or its name, or anything that a method may return. The
    last two get the skills that trial 0 of `seed` would get under the settings `skills`. By default every
    state is a start, or on a large domain as many as a second allows.
    """
    if not isinstance(domain, Domain):
        raise InputError(
            "The score needs a domain with a table. In an environment, give it result.first.domain."
        )
    whole(0).check("seed", seed)
    whole(1).or_none().check("starts", starts)
    if not isinstance(table := found, SkillTable):
        method = method_function(found) if callable(found) or isinstance(found, str) else lambda *_: found
        found = discoverer(method, domain.graph)(rng_for(seed, 0, Purpose.DISCOVERY))
        table = build_skills(domain, found, skills, rng_for(seed, 0, Purpose.SKILLS)).table
    dynamics, menu = domain.dynamics, menu_of(table, len(table.first_entry) - 1)
    if not (
        np.array_equal(menu.first_move, dynamics.first_move) and np.array_equal(menu.action, dynamics.action)
    ):
        raise InputError(
            "The skill table has other states or actions than the domain. Give the domain that it was made "
            "for, such as result.first.domain, and a table that covers it, as a known model's does."
        )
    score = score_table(dynamics, table, starts or max(VISITS // len(table.skill), TRIAL_STARTS))
    if score is None:
        raise InputError(
            "No action leads from one state to another, so there is no task to score skills for."
        )
    return score


def trial_score(dynamics: Dynamics, table: SkillTable, trial: int) -> SkillScore | None:
    """Each trial has other starts, and every method has the same."""
    is_cheap = len(dynamics.action) < len(table.skill) <= FEW_ENTRIES
    return score_table(dynamics, table, TRIAL_STARTS if is_cheap else 1, TRIAL_STARTS * trial)

"""From a level's shortest routes to its skills: planned under chance, or learned anew by macro-Q."""

from typing import NamedTuple

import numpy as np

from skillexp.progress import progress_bar
from skillexp.settings import Skills
from skillexp.skills import macro_q
from skillexp.skills.crossing import CrossingProblems, enters_target
from skillexp.skills.macro_q import Effort
from skillexp.skills.model import LINKS_AT_ONCE, Choices, Policies, can_take, link
from skillexp.skills.routes import Routes
from skillexp.skills.sizing import is_exact
from skillexp.skills.solving import best_choices, optimality_gaps
from skillexp.skills.targets import SkillTargets


class Improved(NamedTuple):
    policies: Policies
    exact: bool = True
    effort: Effort = Effort()


def improve(
    targets: SkillTargets, below: Choices, routes: Routes, settings: Skills, rng: np.random.Generator
) -> Improved:
    """The routes' choices are overwritten, a batch of skills at a time."""
    policies, is_learned = routes.policies, settings.name == "macro_q"
    pairs, states = len(policies.state), len(targets.cluster)
    if pairs == 0 or settings.name == "routes" or (below.deterministic and not is_learned):
        return Improved(policies)
    problems = CrossingProblems(targets, below, routes)
    exact, budget = is_exact(settings, states, problems.links), macro_q.budget_for(pairs, settings.budget)
    effort, arrives = Effort(), []
    with progress_bar("planning", pairs, "entries") as bar:
        for skills, own in policies.batches(LINKS_AT_ONCE * pairs / problems.links):
            problem = problems.of(skills, own, exact)
            gaps = optimality_gaps(problem, own, exact)
            if is_learned:
                own.choice[:], spent = macro_q.learn(problem, own, gaps, budget, rng)
                effort, links = effort.plus(spent), link(below, own, own.choice, own.first_pair, states)
                wanted = enters_target(targets, links, skills)
                arrives.append(can_take(links.first_link, links.next_pair, wanted))
            else:
                own.choice[:] = best_choices(problem, own, gaps, rng)
            bar.update(len(own.state))
    if is_learned:  # An unconverged skill is dropped where it would miss its target, so it cannot loop.
        policies = policies.keep(np.concatenate(arrives))
    return Improved(policies, exact or below.deterministic, effort)

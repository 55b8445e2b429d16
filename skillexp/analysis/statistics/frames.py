"""Every table of an analysis, by the name of its file."""

from collections.abc import Callable, Sequence
from functools import cached_property

import pandas as pd

from skillexp.analysis.runs.baselines import Baseline
from skillexp.analysis.runs.configurations import Configuration
from skillexp.analysis.runs.entrants import entrant_names
from skillexp.analysis.statistics.adaptation import recovery_table, survival_table
from skillexp.analysis.statistics.differences import comparisons_table
from skillexp.analysis.statistics.goals import goal_clusters_table
from skillexp.analysis.statistics.graphs import correlations_table, graphs_table, prediction_table
from skillexp.analysis.statistics.ratios import ratios_table
from skillexp.analysis.statistics.skill_scores import skill_scores_table
from skillexp.analysis.statistics.standings import Standing, all_standings, standings_table
from skillexp.analysis.statistics.summary import levels_table, runs_table, summary_table
from skillexp.analysis.statistics.tuning import Choice, best_settings


class Frames(dict[str, pd.DataFrame]):
    """Computes each table when it is first asked for. One that the runs do not allow is empty."""

    def __init__(
        self,
        configurations: Sequence[Configuration],
        baselines: Sequence[Baseline],
        best_of: Sequence[str] | None,
        score: str | None = None,
    ) -> None:
        self.configurations, self.baselines, self.score = configurations, baselines, score
        self.entrant = entrant_names(configurations, best_of)

    @cached_property
    def standings(self) -> list[list[Standing]]:
        return all_standings(self.configurations, self.score)

    @cached_property
    def choices(self) -> list[Choice]:
        return best_settings(self.configurations, self.entrant, self.score)

    def __missing__(self, name: str) -> pd.DataFrame:
        return self.setdefault(name, TABLES[name](self))


TABLES: dict[str, Callable[[Frames], pd.DataFrame]] = {
    "summary": lambda f: summary_table(f.configurations),
    "results": lambda f: standings_table(f.standings),
    "ratios": lambda f: ratios_table(f.configurations, f.baselines, f.entrant),
    "comparisons": lambda f: comparisons_table(f.configurations, f.baselines),
    "levels": lambda f: levels_table(f.configurations),
    "recovery": lambda f: recovery_table(f.configurations),
    "survival": lambda f: survival_table(f.configurations),
    "goal_clusters": lambda f: goal_clusters_table(f.configurations, f.baselines),
    "graphs": lambda f: graphs_table(f.configurations),
    "graph_correlations": lambda f: correlations_table(f["graphs"]),
    "graph_prediction": lambda f: prediction_table(f["graphs"]),
    "skill_scores": lambda f: skill_scores_table(f.configurations),
    "runs": lambda f: runs_table(f.configurations),
}

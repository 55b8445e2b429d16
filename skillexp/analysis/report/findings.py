"""The sentences with which a report opens: who wins where, how surely, and with which settings."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import isnan
from typing import NamedTuple

from skillexp.analysis.report.results import SCORE_WORDS, score_text
from skillexp.analysis.report.selection import listed
from skillexp.analysis.runs.labels import brief
from skillexp.analysis.runs.settings import grouped, spell
from skillexp.analysis.statistics.frames import Frames
from skillexp.analysis.statistics.standings import Standing
from skillexp.analysis.statistics.tuning import Choice

MOST_SENTENCES = 16  # of one kind


class Findings(NamedTuple):
    winners: list[str]
    problems: list[str]  # a sentence on each
    settings: list[str]


class Contest(NamedTuple):
    """The best on one problem against its rivals: other methods, or if there are none, its own variants."""

    leader: str
    best: Standing
    rivals: Sequence[Standing]  # the nearest first
    everyone: Sequence[Standing]

    @property
    def problem(self) -> str:
        return brief(self.best.configuration.problem)

    @property
    def close(self) -> list[Standing]:
        return [one for one in self.rivals if one.best or one.tied]

    @property
    def untested(self) -> bool:
        return any(isnan(one.p_value) for one in self.rivals)

    @property
    def won(self) -> bool:
        return bool(self.rivals) and not self.close and not self.untested


def findings(frames: Frames) -> Findings:
    contests = [_contest(problem, frames.entrant) for problem in frames.standings]
    problems = _at_most(list(map(_on_problem, contests)), "results.csv")
    return Findings(list(_winners(contests)), problems, _at_most(list(_settings(frames)), "best.yaml"))


def _at_most(sentences: list[str], file: str) -> list[str]:
    rest = len(sentences) - MOST_SENTENCES
    return sentences[:MOST_SENTENCES] + [f"The other {rest:,} are in {file}."] * (rest > 0)


def _contest(problem: Sequence[Standing], entrant: Mapping[str, str]) -> Contest:
    best, *others = problem
    leader = entrant[best.configuration.variant]
    if rivals := [one for one in others if entrant[one.configuration.variant] != leader]:
        return Contest(leader, best, rivals, problem)
    return Contest(best.configuration.variant, best, others, problem)


def _winners(contests: Sequence[Contest]) -> Iterator[str]:
    def where(own: Sequence[Contest], everywhere: str = "any problem") -> str:
        names = listed([one.problem for one in own], 4)
        if len(contests) == 1:
            return names
        share = everywhere if len(own) == len(contests) else f"{len(own):,} of the {len(contests):,} problems"
        return f"{share}: {names}"

    tested = [one for one in contests if one.rivals and not one.untested]
    won = grouped([one for one in tested if one.won], lambda one: one.leader)
    for leader, own in sorted(won.items(), key=lambda pair: -len(pair[1]))[:MOST_SENTENCES]:
        yield f"{leader} wins, significantly, on {where(own, 'every problem')}."
    if own := [one for one in tested if one.close]:
        leads = Counter(one.leader for one in own if not one.rivals[0].best).most_common(3)
        leaders = "; ".join(leader + f" on {count:,}" * (len(own) > 1) for leader, count in leads)
        yield f"There is no significant winner on {where(own)}." + f" In the lead there: {leaders}." * bool(
            leads
        )
    if own := [one for one in contests if one.untested]:
        yield f"One trial is too few to name a winner on {where(own)}."
    if own := [one for one in contests if not one.rivals]:
        yield f"There is nothing to compare on {where(own)}."


def _on_problem(contest: Contest) -> str:
    _, best, rivals, everyone = contest
    c = best.configuration
    score = f"a {SCORE_WORDS[best.score]} of {score_text(best, everyone)}"
    if best.score == "return" and "success" in c.scores:
        score += f" (success {c.scores['success'].mean():.0%})"
    if not rivals:
        return f"On {contest.problem}, only {c.variant} ran, with {score}."
    verb = "wins" if contest.won else "shares the lead" if rivals[0].best else "leads"
    opening = f"On {contest.problem}, {c.variant} {verb} with {score}"
    second = f"against {score_text(rivals[0], everyone)} for {rivals[0].configuration.variant}"
    if contest.untested:
        return f"{opening}, {second}; one trial allows no test."
    if contest.won:
        p = _p(max(one.p_value for one in rivals), "=" if len(rivals) == 1 else "≤")
        return f"{opening}, {second} ({p}{' against each rival' * (len(rivals) > 1)}; {c.trials:,} trials)."
    close = [
        f"{one.configuration.variant} ({score_text(one, everyone)}, {_p(one.p_value)})"
        for one in contest.close
    ]
    return f"{opening}, but in {c.trials:,} trials it cannot be told from {listed(close)}."


def _p(value: float, sign: str = "=") -> str:
    return "p < 0.001" if value < 0.001 else f"p {sign} {value:.{3 if value < 0.1 else 2}f}"


def _settings(frames: Frames) -> Iterator[str]:
    on_regret = all(problem[0].score == "regret" for problem in frames.standings)
    compared = [choice for choice in frames.choices if choice.compared > 1]
    yield from (_on_choice(choice, on_regret) for choice in compared)
    for choice in frames.choices:
        if choice.compared == 1 and choice.left_out:
            yield f"No two variants of {choice.entrant} ran on the same problems, so none is the best."
    if tuned := list(dict.fromkeys(c.variant for c in frames.configurations if c.is_tuned)):
        yield f"Earlier tuning fixed the settings of {listed(tuned, MOST_SENTENCES)}."
    elif not compared and not any(choice.left_out for choice in frames.choices):
        yield "Each method ran with one choice of settings. Sweep some, and the best are named here."


def _on_choice(choice: Choice, on_regret: bool) -> str:
    c = choice.winner[0]
    words = [c.labels.setting(text := spell(key, c.settings[key])) or text for key in choice.keys]
    where = brief(c.problem) if len(choice.winner) == 1 else f"{len(choice.winner):,} problems"
    sentence = f"{choice.entrant} does best with {', '.join(words) or 'its defaults'}"
    sentence += f", of {choice.compared:,} variants on {where}"
    best, second, *_ = choice.losses
    if best == second:
        sentence += ", though another does just as well"
    elif on_regret:
        sentence += f": a mean regret of {best:.3f}, against {second:.3f} for the next"
    others = f" Another {choice.left_out:,} did not run on the same problems." * (choice.left_out > 0)
    return f"{sentence}.{others}"

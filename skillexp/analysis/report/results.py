"""The table of methods by domains, with the best in bold and ties underlined."""

from collections.abc import Iterator, Sequence

from skillexp.analysis.report.cells import BEST, NOTHING, TIED, TextTable, fixed, places_for
from skillexp.analysis.runs.configurations import Configuration
from skillexp.analysis.runs.labels import brief
from skillexp.analysis.runs.names import TUNED_TO, joined, parts_of
from skillexp.analysis.statistics.frames import Frames
from skillexp.analysis.statistics.standings import Standing, all_standings

MOST_VARIANTS = 24
SCORE_WORDS = {"regret": "regret", "return": "mean return", "success": "success"}


def results_table(frames: Frames, errors: bool = True) -> TextTable:
    """A row for each variant; of very many, for each method's best. `errors` adds the standard errors."""
    configurations, problems, chosen = frames.configurations, frames.standings, ""
    if len({c.variant for c in configurations}) > MOST_VARIANTS:
        best = {choice.winner[0].variant for choice in frames.choices}
        own = [c for c in configurations if c.is_tuned or best & {c.variant, *c.equal_variants}]
        chosen = " Each method has its best settings over these domains." * (len(own) < len(configurations))
        configurations, problems = own, all_standings(own, frames.score)
    rows = list(dict.fromkeys(c.variant for c in sorted(configurations, key=lambda c: c.place)))
    headings, shared = _headings(problems)
    numbers, marks = {}, {}
    for heading, problem in zip(headings, problems, strict=True):
        by_variant = {
            name: one
            for one in problem
            for name in (one.configuration.variant, *one.configuration.equal_variants)
        }
        by_variant |= {one.configuration.variant: one for one in problem}
        own_rows = [by_variant.get(name) for name in rows]
        numbers[heading] = [score_text(one, problem, errors) if one else NOTHING for one in own_rows]
        if len(problem) > 1:
            marks[heading] = [
                BEST if one and one.best else TIED if one and one.tied else "" for one in own_rows
            ]
    caption = _caption(problems, configurations, errors) + chosen
    title = joined("Results", shared)
    return TextTable("results", title, caption, {"Method": rows}, numbers, marks)


def score_text(one: Standing, problem: Sequence[Standing], error: bool = False) -> str:
    """Such as `0.123 ± 0.004`, with as many places as the problem's other scores."""
    places = places_for(max(abs(other.mean) for other in problem)) if one.score == "return" else 3
    mean, spread = fixed([one.mean, one.error], places)
    return f"{mean} ± {spread}" if error and spread != NOTHING else mean


def _headings(problems: Sequence[Sequence[Standing]]) -> tuple[list[str], list[str]]:
    """A heading for each problem, and the settings that they leave out because all problems have them."""
    parts = [parts_of(brief(problem[0].configuration.problem)) for problem in problems]
    shared = [word for word in parts[0][1] if all(word in words for _, words in parts)]
    scores = [problem[0].score for problem in problems]
    return [
        joined(
            head,
            [*(word for word in words if word not in shared), SCORE_WORDS[score] * (score != _main(scores))],
        )
        for (head, words), score in zip(parts, scores, strict=True)
    ], shared


def _main(scores: Sequence[str]) -> str:
    return max(scores, key=scores.count)


def _caption(
    problems: Sequence[Sequence[Standing]], configurations: Sequence[Configuration], errors: bool
) -> str:
    scores = [problem[0].score for problem in problems]
    main, *others = dict.fromkeys([_main(scores), *scores])
    words = {
        score: f"{SCORE_WORDS[score]} ({'lower' if score == 'regret' else 'higher'} is better)"
        for score in scores
    }
    fewest, most = min(c.trials for c in configurations), max(c.trials for c in configurations)
    caption = words[main].capitalize()
    caption += f", or {' or '.join(words[score] for score in others)} where a heading says so" * bool(others)
    if most == 1:
        return f"{caption}, in one trial, which allows no test. The best is in bold."
    trials = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    return (
        f"{caption}: the mean of {trials} trials{' ± one standard error' * errors}. The best is in bold. "
        "Underlined scores are tied with it: not significantly worse, by a t-test at 5%."
    )


def print_layouts(frames: Frames) -> Iterator[TextTable]:
    """The table for a paper, in several forms, of which the earlier are the better if they fit."""
    tables = [_with_tuning_below(results_table(frames, errors)) for errors in (True, False)]
    yield from tables
    yield from map(_transposed, tables)


def _with_tuning_below(table: TextTable) -> TextTable:
    """Rows say that a method was tuned, and a note under the table says to what."""
    names, notes = [], []
    for name in table.names["Method"]:
        plain, tuned, values = name.rpartition(TUNED_TO)
        names.append(f"{plain}tuned)" if tuned else name)
        if tuned:
            method = plain.removesuffix(" (") if plain.endswith(" (") else plain.removesuffix(", ") + ")"
            notes.append(f"{method}: {values.removesuffix(')')}.")
    if not notes or len(set(names)) < len(names):
        return table
    return table._replace(names={"Method": names}, note="Tuned settings. " + " ".join(notes))


def _transposed(table: TextTable) -> TextTable:
    methods, blank = table.names["Method"], [""] * len(table.rows)
    numbers = dict(zip(methods, map(list, zip(*table.numbers.values(), strict=True)), strict=True))
    marks = zip(*(table.marks.get(heading, blank) for heading in table.numbers), strict=True)
    return table._replace(
        names={"Domain": list(table.numbers)},
        numbers=numbers,
        marks=dict(zip(methods, map(list, marks), strict=True)),
    )

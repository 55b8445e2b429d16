"""Names, order and colours."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb

from skillexp.analysis import load_results
from skillexp.analysis.report.ablation_figures import ablation_pictures
from skillexp.analysis.report.figures import curves_picture
from skillexp.analysis.report.interval_figures import iqm_pictures, ratio_pictures
from skillexp.analysis.report.results import results_table
from skillexp.analysis.report.tables import text_tables
from skillexp.analysis.runs.labels import Labels
from skillexp.analysis.runs.pooling import pool_runs
from skillexp.cli.analyze import FigureSize, take_labels
from skillexp.colours import BUILT_IN, method_colour, method_colours
from skillexp.errors import InputError
from tests.analysis.helpers import frames_of, made_run, stored, texts_of, unscored_run

STUDY = [
    made_run([0.1, 0.2 + alpha], {"agent.alpha": alpha}, method=method, domain=domain)
    for method in ("graphwave", "louvain", "primitive")
    for domain in ("four_rooms", "hanoi")
    for alpha in (0.1, 0.4)
]


def cielab(colour):
    """By the CIE's formulae, which the code does not use."""
    rgb = np.array(to_rgb(colour))
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    matrix = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
    xyz = matrix @ linear / matrix.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def styles_of(runs, **labels):
    return curves_picture(frames_of(runs, **labels).configurations).chart.styles


def test_names_reach_every_figure_and_table():
    names = {"louvain": "Louvain", "four_rooms": "Four Rooms", "agent.alpha": "α", "primitive": "No skills"}
    frames = frames_of(STUDY, "louvain (agent.alpha=0.4)", names=names)
    everyone = frames.configurations
    pictures = [
        curves_picture(everyone),
        *ablation_pictures(everyone),
        *iqm_pictures(frames["comparisons"], everyone),
    ]
    pictures += ratio_pictures(frames["ratios"], everyone, frames.baselines)
    texts = [" ".join(texts_of(picture.whole())) for picture in pictures]
    texts += [str(table.header + table.rows) for table in (results_table(frames), *text_tables(frames))]
    assert len(texts) == 9 and all("Louvain" in text for text in texts)
    assert not [old for old in names for text in texts if old in text]
    assert set(frames["summary"]["method"]) == {"graphwave", "louvain", "primitive"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("louvain (skills.structure=flat)", "Flat"),
        ("louvain (agent=r_max, tuned: agent.alpha=0.2)", "L (R-max, tuned: α=0.2)"),
        ("gymnasium (domain.id=Taxi-v4, task=random)", "Taxi"),
        ("hanoi (task=each_goal)", "hanoi (task=each_goal)"),
    ],
)
def test_whole_names_and_their_parts_can_be_renamed(old, new):
    names = {"louvain": "L", "louvain (skills.structure=flat)": "Flat", "r_max": "R-max", "agent.alpha": "α"}
    assert Labels(names | {"Taxi-v4": "Taxi", "task=random": "", "each_goal": "?"}).rename(old) == new


def test_order_takes_old_names_or_new_and_leaves_the_rest_as_it_was():
    frames = frames_of(STUDY, names={"louvain": "L"}, order=["hanoi", "primitive (agent.alpha=0.4)", "L"])
    table = results_table(frames)
    assert list(table.numbers) == ["hanoi", "four_rooms"]
    short = [name[0] + name[-2] for name in table.names["Method"]]
    assert short == ["p4", "L1", "L4", "g1", "g4", "p1"]
    assert list(curves_picture(frames.configurations).chart.styles) == table.names["Method"]


def test_mistakes_in_labels_are_named():
    with pytest.raises(InputError, match=r"names calls four_rooms and hanoi 'hanoi'"):
        frames_of(STUDY, names={"four_rooms": "hanoi"})
    with pytest.raises(InputError, match="names calls a and b 'x'"):
        runs = [
            made_run([0.1], {"agent.alpha": alpha}, method=name) for name, alpha in [("a", 0.1), ("b", 0.2)]
        ]
        frames_of(runs, names={"a": "x", "b": "x"})
    with pytest.raises(InputError, match="colours gives louvain the colour 'bleu'"):
        Labels(colours={"louvain": "bleu"})
    labels = Labels(
        {"louvian": "L", "hanoi": "H", "louvain (agent.alpha=0.1)": "Slow"}, ["H", "Slow", "taxi"]
    )
    assert pool_runs(STUDY, labels)[1] == [
        "names mentions louvian, which none of these runs has.",
        "order mentions taxi, which none of these runs has.",
    ]


def test_the_command_line_takes_names_as_people_type_them():
    arguments = [
        "names={louvain: Žabkar's Louvain, auto:'Ours, tuned',mine (a=1, tuned: b=[1,2]):Mine (v2)}",
        *(
            "names=a:A",
            "names=b:5",
            "names.c=C",
            "out=x",
            "order=[a, 'b,c',mine (a=1, b=2)]",
            "colours={a:#ff0000}",
        ),
    ]
    names = {"louvain": "Žabkar's Louvain", "auto": "Ours, tuned", "mine (a=1, tuned: b=[1,2])": "Mine (v2)"}
    assert take_labels(arguments) == {
        "names": names | {"a": "A", "b": "5", "c": "C"},
        "order": ["a", "b,c", "mine (a=1, b=2)"],
        "colours": {"a": "#ff0000"},
    }
    assert arguments == ["out=x"]
    with pytest.raises(InputError, match='Write it like "names='):
        take_labels(["names=Louvain"])
    with pytest.raises(InputError, match="width must be column, page, or inches"):
        FigureSize("half")


def test_a_method_keeps_its_colour_when_renamed_unless_it_is_given_one():
    runs = [made_run([0.1], method=method) for method in ("mine", "louvain", "GraphWave", "auto")]
    styles = styles_of(runs, names={"mine": "Ours", "louvain": "L", "auto": "A"}, colours={"A": "red"})
    assert {name: style.colour for name, style in styles.items()} == {
        "Ours": method_colour("mine"),
        "L": BUILT_IN["louvain"],
        "GraphWave": BUILT_IN["graphwave"],
        "A": "#ff0000",
    }


@pytest.mark.parametrize(("built_in", "own"), [(12, 4), (3, 8), (0, 16)])
def test_a_users_method_is_no_near_twin_of_another(built_in, own):
    for seed in range(10):
        colours = method_colours([*list(BUILT_IN)[:built_in], *(f"mine{seed}_{n}" for n in range(own))])
        pairs = [pair for pair in combinations(colours, 2) if not set(pair) <= set(BUILT_IN)]
        assert min(np.linalg.norm(cielab(colours[a]) - cielab(colours[b])) for a, b in pairs) > 15


def test_a_users_method_gives_way_to_a_colour_that_was_chosen():
    taken = method_colour("mine")
    assert method_colours(["mine", "louvain"], {"louvain": taken})["mine"] != taken


def test_a_numeric_sweep_runs_from_light_to_dark_and_no_two_lines_look_alike():
    runs = [
        made_run([0.1], {"wavelet.scale": scale, "agent.n_step": flag}, method="graphwave")
        for scale in (16, 0.5, 2, "auto", 0.1)
        for flag in ("false", "true")
    ]
    styles = styles_of(runs)
    ramp = [styles[f"graphwave (wavelet.scale={scale})"] for scale in (0.1, 0.5, 2, 16)]
    assert (np.diff([cielab(style.colour)[0] for style in ramp]) < -10).all()
    assert not any(style.dashes for style in ramp) and len(set(styles.values())) == 10


def test_agents_without_skills_have_colours_of_their_own():
    runs = [
        unscored_run([0.5], method="primitive", agent=agent)
        for agent in ("option_q", "sarsa_lambda", "r_max")
    ]
    assert len({style.colour for style in styles_of([*runs, unscored_run([0.5])]).values()}) == 4


def test_defaults_that_follow_the_environment_make_no_new_variant():
    table = made_run([0.1], {"skills.structure": "hierarchical"}, domain="hanoi")
    own = {
        "model": "learned",
        "abstraction": "cells",
        "abstraction.bins": "[8,8]",
        "skills.structure": "flat",
    }
    runs = [table, unscored_run([0.5], own, domain="pinball", defaults=own)]
    own |= {"abstraction": "minigrid"}
    runs.append(unscored_run([0.5], own, domain="gymnasium", defaults=own))
    assert set(frames_of(runs)["summary"]["variant"]) == {"louvain"}


def test_the_only_experiment_with_finished_runs_is_found(empty_store):
    client, (failed,) = stored([made_run([0.1], method="a")])
    client.update_run(failed, "FAILED")
    stored([made_run([0.1], method="b")], experiment="mine")
    assert load_results()["method"].tolist() == ["b"]
    with pytest.raises(InputError, match="no finished runs in the experiment skillexp"):
        load_results(experiment="skillexp")
    client.update_run(failed, "FINISHED")
    assert load_results()["method"].tolist() == ["a"]

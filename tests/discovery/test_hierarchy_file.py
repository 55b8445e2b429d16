import os
from dataclasses import replace
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from skillexp import domains
from skillexp.csv_files import read_csv
from skillexp.discovery import Hierarchy, file, hierarchy_file, louvain
from skillexp.discovery.hierarchy_file import write_hierarchy
from skillexp.errors import InputError
from skillexp.experiment.run import run
from skillexp.settings import DoorChange, LearnedModel, Louvain
from tests.discovery.helpers import graph_of, rng


def read(text):
    Path("h.csv").write_bytes(text.encode())
    return file(graph_of(nx.path_graph(4)), rng(), "h.csv").labels.tolist()


def test_round_trip():
    graph = domains.hanoi().graph
    written = louvain(graph, rng())
    write_hierarchy("h.csv", written, graph.names)
    assert Path("h.csv").read_text().splitlines()[:2] == ["state,level_1,level_2", "AAAA,0,0"]
    np.testing.assert_array_equal(file(graph, rng(), "h.csv").labels, written.labels)


def test_awkward_names_stay_text():
    graph = replace(graph_of(nx.path_graph(4)), names=["=1+1", 'a,"b"', "007", " é "])
    written = louvain(graph, rng(), Louvain(1.0))
    write_hierarchy("h.csv", written, graph.names)
    assert "\n=" not in Path("h.csv").read_text(encoding="utf-8")
    assert file(graph, rng(), "h.csv").labels.tolist() == [[0, 0, 1, 1]]


@pytest.mark.parametrize(
    "text",
    [
        "state,level_1,level_2\ns3,7,b\ns0,90,a\ns2,7,b\ns1,-1,a\n",
        "\ufeffRooms\r\n\r\nLevel 10;Note;State;Level 2\r\n"
        "a;;s0;x\r\na;door;s1;y\r\n\r\nb;;s2;z\r\nb;; s3;z \r\n",
        "state,level_1,level_2\ns0,1.1,0\ns1,1.10,0.0\ns2,NA,1\ns3,NA,01\n",
        ",state,level0,level1\n0,s0,0,0\n1,s1,1,0\n2,s2,2,1\n3,s3,2,1",
    ],
)
def test_other_tools_files(text):
    assert read(text) == [[0, 1, 2, 2], [0, 0, 1, 1]]


def test_a_changed_file_is_read_again():
    graph = graph_of(nx.path_graph(2))
    for label in (0, 1):
        Path("h.csv").write_text(f"state,level_1\ns0,0\ns1,{label}\n")
        assert file(graph, rng(), "h.csv").cluster_counts == [label + 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,level_1\ns0,0", "no column state"),
        ("state,cluster\ns0,0", "no column level_1"),
        ("state,level_1\ns0,0\nr1c1,0", "line 3: the domain has no state 'r1c1'"),
        ("state,level_1\ns0,0\ns0,1", "line 3: s0 is also on line 2"),
        ("state,level_1\ns0,0\ns1,0", "leaves out 2 of the 4 states, such as s2"),
        ("state,level_1\ns0,0\ns1,0\ns2,\ns3,1", "line 4: level_1 is empty"),
        ("state,level_1\ns0,0\ns1,0\ns2,1\ns3,#N/A", "line 5: level_1 is '#N/A'"),
        ("state,level_1\ns0,0\ns1,1\ns2,1\ns3,0", "h.csv: .*not connected.*s0 and s3"),
        ("state,level_1,level_2\ns0,0,0\ns1,0,1\ns2,1,2\ns3,1,2", "finest level first"),
    ],
)
def test_errors(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_missing_file():
    with pytest.raises(InputError, match="Cannot read nowhere"):
        file(graph_of(nx.path_graph(2)), rng(), "nowhere.csv")


def test_a_path_may_begin_at_the_home_folder_and_an_edit_is_seen(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    graph = domains.empty_room(1, 3).graph
    for time, labels in enumerate([[0, 0, 1], [0, 1, 1]]):
        write_hierarchy("~/levels.csv", Hierarchy(np.array([labels])), graph.names)
        os.utime(tmp_path / "levels.csv", (time, time))
        assert file(graph, rng(), "~/levels.csv").labels.tolist() == [labels]


def test_states_outside_a_hierarchy_get_no_row():
    write_hierarchy("h.csv", Hierarchy(np.array([[0, -1, 1]])), ["a", "b", "c"])
    assert Path("h.csv").read_text().split() == ["state,level_1", "a,0", "c,1"]


def test_on_a_learned_graph_unseen_rows_are_passed_over_and_clusters_split():
    seen = replace(graph_of(nx.path_graph(4)), _experience=object())
    Path("h.csv").write_text("state,level_1\ns0,a\ns1,b\ns2,b\ns3,a\nunseen,a\n")
    assert file(seen, rng(), "h.csv").labels.tolist() == [[0, 1, 1, 2]]
    Path("h.csv").write_text("state,level_1\ns0,a\ns1,b\ns2,b\nunseen,a\n")
    with pytest.raises(InputError, match="1 of the 4 states seen so far, such as s3"):
        file(seen, rng(), "h.csv")


def test_a_learned_model_grows_into_the_files_hierarchy_and_reads_it_once(monkeypatch):
    domain, reads = domains.four_rooms(), []
    whole = louvain(domain.graph, rng())
    write_hierarchy("h.csv", whole, domain.state_names)
    monkeypatch.setattr(hierarchy_file, "read_csv", lambda path: reads.append(path) or read_csv(path))
    result = run(domain, partial(file, path="h.csv"), model=LearnedModel(), trials=1)
    assert result.rebuild_steps.size > 3 and len(reads) == 1
    for own, given in zip(result.first.hierarchy.labels, whole.labels, strict=True):
        assert len({*zip(own[own >= 0], given[own >= 0], strict=True)}) == own.max() + 1 > 1


def test_a_known_world_that_loses_a_state_is_refused():
    domain = domains.four_rooms()
    write_hierarchy("h.csv", louvain(domain.graph, rng()), domain.state_names)
    with pytest.raises(InputError, match="no row for a door"):
        run(domain, partial(file, path="h.csv"), change=DoorChange(1), trials=1)

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from skillexp.analysis import load_results
from skillexp.errors import InputError
from skillexp.tracking.read import read_runs
from tests.analysis.helpers import made_run, stored

NAMES = ["it's", 'a "b"', "=a<b&c_d%"]


def methods(experiment="skillexp", condition=None):
    return sorted(run.params["method"] for run in read_runs(None, experiment, condition)[0])


def test_only_whole_finished_runs_of_ours_count():
    client, ids = stored([made_run([0.1], method=name) for name in "abcdefg"])
    for run_id, status in zip(ids, ["FAILED", "KILLED", "RUNNING"], strict=False):
        client.update_run(run_id, status)
    client.delete_run(ids[3])
    client.delete_tag(ids[4], "skillexp.format")
    assert methods() == ["f", "g"]

    (damaged,) = Path("mlruns").glob(f"*/{ids[5]}/artifacts/curves.npz")
    for content in damaged.read_bytes()[:500], b"":
        damaged.write_bytes(content)
        with pytest.warns(UserWarning, match=f"Left out 1 of the runs, such as {ids[5]}"):
            assert load_results()["method"].tolist() == ["g"]
    damaged.unlink()
    with pytest.raises(InputError, match="missing or damaged"):
        methods(condition="params.method = 'f'")

    client.set_tag(ids[5], "skillexp.format", "3")
    with pytest.raises(InputError, match=r"storage format 3.*Upgrade"):
        methods()
    assert methods(condition="tags.skillexp.format != '3'") == ["g"]


def test_names_stay_text_and_mistakes_are_named():
    client, ids = stored([made_run([0.1], method=name) for name in NAMES], experiment="o'x \"%")
    for name, literal in zip(NAMES, ['"it\'s"', "'a \"b\"'", "'=a<b&c_d%'"], strict=True):
        assert methods("o'x \"%", f"params.method = {literal}") == [name]
    for condition in ["method = louvain", "params.method == 'a'", "metrics.regret < 'a'", "a or", "'"]:
        with pytest.raises(InputError, match="MLflow cannot read filter="):
            methods("o'x \"%", condition)
    with pytest.raises(InputError, match=r"No finished run .* matches filter="):
        methods("o'x \"%", "params.method = 'z'")
    with pytest.raises(InputError, match="one of: o'x"):
        methods()
    for run_id in ids:
        client.delete_run(run_id)
    with pytest.raises(InputError, match="no finished runs"):
        methods("o'x \"%")


def test_more_runs_than_a_page_are_all_found():
    _, (original,) = stored([made_run([0.1, 0.2])])
    with closing(sqlite3.connect("mlflow.db")) as database, database:  # a thousand times quicker than MLflow
        for table in "runs", "params", "tags":
            rows = database.execute(f"SELECT * FROM {table}").fetchall()
            for seed in range(1, 1050):
                copies = [[f"{seed:032}" if cell == original else cell for cell in row] for row in rows]
                copies = [["seed", str(seed), row[2]] if row[0] == "seed" else row for row in copies]
                database.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", copies)
    assert load_results()["trials"].tolist() == [2100]

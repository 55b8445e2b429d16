"""Runs with chosen scores, in memory or in a real store."""

import io
import subprocess
from itertools import count
from pathlib import Path

import numpy as np

from skillexp.analysis.runs.baselines import find_baselines
from skillexp.analysis.runs.labels import Labels
from skillexp.analysis.runs.pooling import pool_runs
from skillexp.analysis.statistics.frames import Frames
from skillexp.tracking import record, store, write
from skillexp.tracking.read import StoredRun

_clock = count(1)


DEFAULTS = {
    "agent.alpha": 0.4,
    "agent.gamma": 1.0,
    "agent.epsilon": 0.1,
    "agent.n_step": "false",
    "skills.structure": "hierarchical",
    "skills.level": "null",
    "skills.depth": "null",
    "wavelet.scale": 0.5,
}
OPTIMUM = ("optimal_return", "worst_return", "eval_optimal", "eval_regret")


def made_run(regrets, settings=(), *, metrics=(), arrays=(), evaluations=2, defaults=(), lacking=(), **top):
    """A run whose trials have these regrets, with returns between a worst of 0 and an optimum of 10.

    `top` holds params such as `method`, and fields of StoredRun such as `code`. `lacking` names arrays.
    """
    fields = {"code": "code", "format": 2, "domain_checksum": "", "variant_code": {}, "requested": 0}
    fields |= {key: top.pop(key) for key in fields if key in top}
    regrets = np.asarray(regrets, float)
    trials = len(regrets)
    params = {"domain": "rooms", "method": "louvain", "task": "default", "seed": 0, "trials": trials}
    params = {key: str(value) for key, value in (params | top | dict(settings)).items()}
    everything = {
        "steps": 100 * np.arange(1, evaluations + 1),
        "eval_return": np.repeat(10 * (1 - regrets[:, None]), evaluations, axis=1),
        "optimal_return": np.full(trials, 10.0),
        "worst_return": np.zeros(trials),
    }
    for key in ("goal", "goal_cluster_size", "skill_steps", "unconverged_skills"):
        everything[key] = np.zeros(trials, int)
    everything |= dict(arrays)
    if fields["format"] > 1:
        optimal = everything["optimal_return"][:, None] + 0 * everything["eval_return"]
        everything = {
            "eval_optimal": optimal,
            "eval_regret": 1 - everything["eval_return"] / optimal,
        } | everything
        fields["defaults"] = {key: str(v) for key, v in (DEFAULTS | dict(defaults)).items() if key in params}
    time = next(_clock)
    return StoredRun(
        f"run{time}",
        params,
        dict(metrics),
        {key: value for key, value in everything.items() if key not in lacking},
        command=f"python train.py method={params['method']}",
        ended=time,
        artifact={}.get,
        **fields,
    )


def unscored_run(successes, settings=(), *, has_success=True, arrays=(), **more):
    """A run without an optimum, whose trials succeed this often and earn 10 for each success."""
    successes = np.asarray(successes, float)
    arrays = dict(arrays) | (
        {"eval_success": np.repeat(successes[:, None], 2, axis=1)} if has_success else {}
    )
    return made_run(1 - successes, settings, arrays=arrays, lacking=OPTIMUM, **more)


def frames_of(runs, baseline=None, best_of=None, score=None, **labels):
    configurations, _ = pool_runs(runs, Labels(**labels))
    return Frames(configurations, find_baselines(configurations, baseline), best_of, score)


def stored(runs, experiment="skillexp"):
    """Write the runs into ./mlflow.db, and return its client and their ids."""
    client = store.open_store(None, create=True)
    experiment_id, ids = store.open_experiment(client, experiment), []
    for run in runs:
        tags = {"skillexp.code": run.code, "skillexp.command": run.command}
        heading = record.Heading(run.id, dict(run.params), tags, run.ended)
        np.savez(buffer := io.BytesIO(), **run.arrays)
        started = write.start_run(client, experiment_id, heading)
        files = {"curves.npz": buffer.getvalue()}
        write.finish_run(client, started, record.Record(heading, run.metrics, {}, files, end_time=run.ended))
        ids.append(started.info.run_id)
    return client, ids


def compiled(pdflatex, name):
    """pdflatex's output for a document in which nothing is too wide or too tall."""
    done = subprocess.run([pdflatex, "-interaction=nonstopmode", "-halt-on-error", name], capture_output=True)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0 and "Overfull" not in log and "too large" not in log, log
    return log


def open_report(page, path):
    """Open a report, wait for its panels, and return the errors and the requests that it causes."""
    errors, requests = [], []
    page.on("request", lambda request: request.url.startswith("data:") or requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.goto(Path(path).resolve().as_uri())
    wait_for_panels(page)
    return errors, requests


def wait_for_panels(page):
    page.wait_for_function(
        """[...document.querySelectorAll('.plot')].every(
            plot => !plot.ariaBusy && plot.querySelector('svg').clientWidth == plot.clientWidth)"""
    )


def texts_of(figure):
    """Every text of a figure, as it is drawn."""
    from matplotlib.text import Text

    return [text.get_text().replace(r"\$", "$").replace("\n", " ") for text in figure.findobj(Text)]


def every_kind_of_figure():
    """Runs that allow curves, ablations, heat maps, maps over goals, intervals and graph measures."""
    regrets = {"graphwave": np.array([0.1, 0.3, 0.2]), "louvain": np.array([0.5, 0.6, 0.55])}
    runs = [
        made_run(
            own * (1 + seed / 10 * (method == "graphwave")),
            {"domain.seed": seed},
            method=method,
            domain=family,
            metrics={"graph/states": 10**seed, "graph/diameter": seed % 3},
        )
        for family in ("maze", "office")
        for seed in range(10)
        for method, own in regrets.items()
    ]
    places = {
        "positions": np.array([[0.0, 0], [0, 1], [1, 1]]),
        "cells": np.array(True),
        "goal": np.arange(3),
    }
    return (
        runs
        + [
            made_run(
                own,
                {"agent.alpha": alpha, "agent.epsilon": epsilon},
                method=method,
                task="random",
                arrays=places,
            )
            for method, own in list(regrets.items())[:1]
            for alpha in (0.101, 0.102, 0.103, 0.4)
            for epsilon in (0.1, 0.2)
        ]
        + [made_run(regrets["louvain"], task="random", arrays=places)]
    )

"""The saved view of MLflow's runs table that shows the scores, and the link to it."""

import json
from contextlib import suppress

lazy from mlflow import MlflowClient
lazy from mlflow.entities import Experiment

SCORES = ("regret", "mean_return", "final_return", "mean_success", "optimal_return")
_KEY = "scores"
_NAME, _SCORES = "attributes.`Run Name`", [f"metrics.`{name}`" for name in SCORES]
_VIEW = {
    "selectedColumns": _SCORES,
    "columnOrder": [_NAME, *_SCORES],
    "columnWidths": {_NAME: 280} | dict.fromkeys(_SCORES, 115),
}
# MLflow's Share button stores a view in the same way.
VIEW_TAGS = {f"mlflow.sharedViewState.{_KEY}": json.dumps(_VIEW)}


def add_view(client: MlflowClient, experiment: Experiment) -> bool:
    """Give an older experiment the view. False if that fails, as in a store that may only be read."""
    with suppress(Exception):
        for key in VIEW_TAGS.keys() - experiment.tags.keys():
            client.set_experiment_tag(experiment.experiment_id, key, VIEW_TAGS[key])
        return True
    return False


def runs_link(address: str, experiment_id: str, has_view: bool = True) -> str:
    """Without `workflowType`, MLflow 3.19 shows its GenAI pages, whatever the experiment's kind."""
    query = "workflowType=machine_learning" + f"&viewStateShareKey={_KEY}" * has_view
    return f"{address.rstrip('/')}/#/experiments/{experiment_id}/runs?{query}"

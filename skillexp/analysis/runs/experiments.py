"""Which experiment an analysis reads when none is named."""

from skillexp.tracking.store import EXPERIMENT, open_store, our_experiments


def usual_experiment(uri: str | None) -> str:
    """The store's only experiment with finished runs of ours. If it has none or several, the default one."""
    client = open_store(uri, create=False)
    finished = "attributes.status = 'FINISHED' and tags.`skillexp.format` != ''"
    names = []
    for experiment in our_experiments(client):
        if client.search_runs([experiment.experiment_id], finished, max_results=1):
            names.append(experiment.name)
        if len(names) > 1:
            break
    return names[0] if len(names) == 1 else EXPERIMENT

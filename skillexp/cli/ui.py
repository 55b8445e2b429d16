"""The MLflow UI on a folder's runs, wherever that folder has been moved."""

import argparse
import os
import sys

from skillexp.cli.launch import short_errors
from skillexp.tracking.store import open_store, without_credentials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("uri", nargs="?", help="the store (default: MLFLOW_TRACKING_URI, or ./mlflow.db)")
    parser.add_argument("--port", type=int, default=5000, help="on 127.0.0.1 (default: %(default)s)")
    arguments = parser.parse_args()
    with short_errors():
        client = open_store(arguments.uri, create=False)
    served = client.tracking_uri.startswith("http")
    address = without_credentials(client.tracking_uri) if served else f"http://127.0.0.1:{arguments.port}"
    for experiment in client.search_experiments(filter_string="tags.`skillexp.format` != ''"):
        print(f"{experiment.name}: {address}/#/experiments/{experiment.experiment_id}/runs", flush=True)
    if not served:
        command = [sys.executable, "-m", "mlflow", "ui", "--host", "127.0.0.1", "--port", str(arguments.port)]
        settings = {
            "MLFLOW_BACKEND_STORE_URI": client.tracking_uri,
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        }
        os.execve(sys.executable, [*command, "--workers", "1"], os.environ | settings)

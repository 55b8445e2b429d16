"""The MLflow UI on a folder's runs, wherever that folder has been moved."""

import argparse
import os
import socket
import sys

from skillexp.cli.errors import short_errors
from skillexp.errors import InputError
from skillexp.tracking.store import open_store, our_experiments, store_uri, without_credentials
from skillexp.tracking.view import add_view, runs_link

SERVER = {
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "MLFLOW_ENABLE_AI_GATEWAY": "false",
    "PYTHONWARNINGS": "ignore",
}


def _check_port(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot serve on port {port}: {error}. Choose another --port.") from error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("uri", nargs="?", help="the store (default: MLFLOW_TRACKING_URI, or ./mlflow.db)")
    parser.add_argument("--port", type=int, default=5000, help="on 127.0.0.1 (default: %(default)s)")
    arguments = parser.parse_args()
    with short_errors():
        if not (served := store_uri(arguments.uri).startswith("http")):
            _check_port(arguments.port)
        client = open_store(arguments.uri, create=False)
    address = without_credentials(client.tracking_uri) if served else f"http://127.0.0.1:{arguments.port}"
    for experiment in our_experiments(client):
        link = runs_link(address, experiment.experiment_id, add_view(client, experiment))
        print(f"The runs of {experiment.name}: {link}")
    if not served:
        print("The server takes a few seconds to start. Ctrl-C stops it.", flush=True)
        flags = f"--host 127.0.0.1 --port {arguments.port} --workers 1 --uvicorn-opts=--log-level=warning"
        os.environ.update(SERVER, MLFLOW_BACKEND_STORE_URI=client.tracking_uri)
        os.execv(sys.executable, [sys.executable, "-m", "mlflow", "ui", *flags.split()])

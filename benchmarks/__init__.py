"""Benchmarks of speed and memory. `python -m benchmarks` runs them."""

from importlib import import_module


def show(part: str, **form: bool) -> None:
    """Measure one part, and print each of its rows as soon as it is known."""
    for row in import_module(f"benchmarks.{part}").measure(**form):
        print("|", " | ".join(row), "|", flush=True)

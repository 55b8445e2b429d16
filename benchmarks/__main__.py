"""`python -m benchmarks [NAME ...]` prints each figure beside its target. Run it on an idle machine."""

import sys
from importlib import import_module

NAMES = ["engine", "learned", "environments", "commands", "analysis", "wavelets", "wide", "scale"]


def main(names: list[str]) -> None:
    for name in set(names) - set(NAMES):
        sys.exit(f"There is no benchmark {name!r}. Choose from {', '.join(NAMES)}.")
    print("| what | measured | target |\n|---|---|---|")
    for name in names or NAMES:
        for row in import_module(f"benchmarks.{name}").measure():
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

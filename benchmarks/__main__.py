"""`python -m benchmarks [NAME ...]` prints each figure beside its target. Run it on an idle machine.

`quick` stands for a short form of three of them, which takes under five minutes.
"""

import multiprocessing
import sys

from benchmarks import show

QUICK = ["engine", "growth", "features"]
NAMES = [*QUICK, "shapes", "scale", "learned", "environments", "commands", "analysis", "wavelets", "wide"]


def main(names: list[str]) -> None:
    for name in set(names) - {*NAMES, "quick"}:
        sys.exit(f"There is no benchmark {name!r}. Choose from {', '.join(NAMES)} and quick.")
    print("| what | measured | target |\n|---|---|---|")
    for name in names or NAMES:
        for part, form in [(each, {"quick": True}) for each in QUICK] if name == "quick" else [(name, {})]:
            # In one process, a part's memory would include what the parts before it had left.
            process = multiprocessing.get_context("spawn").Process(target=show, args=(part,), kwargs=form)
            process.start()
            process.join()
            if process.exitcode:
                sys.exit(f"The benchmark {part} failed.")


if __name__ == "__main__":
    main(sys.argv[1:])

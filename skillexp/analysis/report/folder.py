"""Replacing an earlier analysis in a folder that may hold the user's files too."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from skillexp.errors import InputError

MANIFEST = ".skillexp-files.json"


@contextmanager
def replacing(out: Path, notes: list[str]) -> Iterator[Path]:
    """Yield a draft folder. If the block succeeds, its files replace those of the last analysis in `out`.

    A file counts as ours only if the manifest has its name and its bytes, so an edited one is the user's.
    """
    try:
        out.mkdir(parents=True, exist_ok=True)
        temporary = TemporaryDirectory(dir=out, prefix=".writing-")
    except OSError as error:
        raise InputError(f"Cannot write into out={out}: {error.strerror}. Name another folder.") from None
    with temporary as name:
        draft = Path(name)
        yield draft
        new, old = {_fingerprint(path) for path in draft.iterdir()}, _read_manifest(out)
        _write_manifest(out, draft, old | new)  # so that an interruption from here on loses track of nothing
        names = {name for name, _ in old | new}
        for path in sorted(path for path in out.iterdir() if path.name in names):
            if path.is_file() and _fingerprint(path) in old | new:
                path.unlink()
            else:
                notes.append(
                    f"{path.name} was not as an analysis left it, and is now {_set_aside(path).name}."
                )
        for name, _ in new:
            (draft / name).replace(out / name)
        _write_manifest(out, draft, new)


def _fingerprint(path: Path) -> tuple[str, str]:
    return path.name, sha256(path.read_bytes()).hexdigest()


def _read_manifest(out: Path) -> set[tuple[str, str]]:
    try:
        return {(name, digest) for name, digest in json.loads((out / MANIFEST).read_bytes())}
    except FileNotFoundError, ValueError, TypeError:  # then no file counts as ours
        return set()


def _write_manifest(out: Path, draft: Path, fingerprints: set[tuple[str, str]]) -> None:
    (draft / MANIFEST).write_text(json.dumps(sorted(fingerprints)))
    (draft / MANIFEST).replace(out / MANIFEST)


def _set_aside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.kept-{number}") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))

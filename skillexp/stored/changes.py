"""What has changed since a run was stored, each as the clause of a sentence."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from skillexp.cli.config import METHOD_SECTIONS, Config
from skillexp.cli.plan import COMPUTING_LIBRARIES, code_digest, version
from skillexp.cli.targets import input_digest
from skillexp.own_code import OwnCode, module_name
from skillexp.recipes import Recipe
from skillexp.scripts import MAIN
from skillexp.source import source_file
from skillexp.tracking.kept_source import FOLDER, without_secrets
from skillexp.tracking.read import StoredRun


def changed_input(option: Config) -> Iterator[str]:
    if "_sha256_" in option and (now := input_digest(option)) != option["_sha256_"]:
        yield f"{option['path']} {'has changed' if now else 'is missing'}"


def changed_arguments(group: str, option: Config, recipe: Recipe) -> Iterator[str]:
    """Of a function that was passed to the replay."""
    for key, value in recipe.arguments.items():
        if key not in METHOD_SECTIONS and value != option.get(key, recipe.defaults.get(key)):
            yield f"{group}.{key} is now {value!r:.40}"


def changed_code(run: StoredRun, config: Config, domain: Any, own: Mapping[str, OwnCode]) -> Iterator[str]:
    """`own` is the user's code as it is now, by group."""
    if run.format == 1:
        yield "an earlier release of skillexp made the run"
        return
    kept, changed = run.files(FOLDER) if own else {}, []
    for group, code in own.items():
        now = {path: without_secrets(text).encode() for path, text in code.files.items()}
        edited = [path for path in now if kept.get(f"{FOLDER}/{group}/{path}", now[path]) != now[path]]
        # A run has no hash of its domain's code alone.
        if edited if group == "domain" else code.digest != run.variant_code.get(group):
            changed.append(group)
            yield f"the code of its {group} has changed" + f", in {', '.join(edited)}" * bool(edited)
        elif stale := [path for path, text in code.files.items() if _differs_on_disk(path, text)]:
            yield f"{', '.join(stale)} has changed on disk, though Python still runs what it loaded before"
    then = {"domain": own["domain"].digest, **run.variant_code} if "domain" in own else run.variant_code
    if "domain" not in changed and code_digest(config, domain, then) != run.code:
        stored = dict(re.findall(r"(\S+)==(\S+)", run.tags.get("skillexp.versions", "")))
        yield from _new_versions(stored)
        # Would the libraries of that time have given the run's hash?
        if code_digest(config, domain, then, lambda name: stored.get(name) or version(name)) != run.code:
            yield f"the code of skillexp{' or of its domain' * ('domain' in own)} has changed"


def _differs_on_disk(path: str, text: str) -> bool:
    file = source_file(name) if (name := module_name(path)) != MAIN else None
    return bool(file and file.read_bytes().decode(errors="replace").splitlines() != text.splitlines())


def _new_versions(stored: Mapping[str, str]) -> Iterator[str]:
    for name in ("skillexp", *COMPUTING_LIBRARIES):
        if name in stored and stored[name] != version(name):
            yield f"{name} went from {stored[name]} to {version(name)}"

"""best.yaml: each method's best settings, as a preset that train.py runs."""

import re
import shlex
from collections.abc import Container, Sequence

import yaml
from hydra.core.override_parser.types import Quote, QuotedString

from skillexp.analysis.runs.settings import TUNED, group_of, spell
from skillexp.analysis.runs.versions import VERSION_KEYS
from skillexp.analysis.statistics.tuning import Choice
from skillexp.catalog import METHODS
from skillexp.settings import OPTIONS

HEADING = """\
# @package _global_
# Each method's best settings, as the analysis of a tuning experiment found them.
# Copy this file to FOLDER/experiment/, and test them on other domains:
#   python train.py --config-dir FOLDER experiment=best domain=nine_rooms,taxi tracking.experiment=test
"""


def preset(choices: Sequence[Choice]) -> str:
    """The file's text. It has the task if the tuning had only one, and says nothing of the domain."""
    tasks = {c.settings["task"] for choice in choices for c in choice.winner}
    sweep: dict[str, object] = {"task": f"task={tasks.pop()}"} if len(tasks) == 1 else {}
    sweep["methods"] = list(dict.fromkeys(map(_line, choices)))
    problems = dict.fromkeys(c.problem for choice in choices for c in choice.winner)
    comment = "".join(f"#   {re.sub(r'[^ -~]', '?', problem)}\n" for problem in problems)
    text = yaml.safe_dump({"sweep": sweep}, sort_keys=False, allow_unicode=True, width=10**6)
    return f"{HEADING}# They were chosen on:\n{comment}{text}"


def _line(choice: Choice) -> str:
    """The overrides for one entrant: its options first, then every setting that was chosen or tuned."""
    c = choice.winner[0]
    keys = {key for key in {*c.chosen, *choice.keys} - {TUNED, *VERSION_KEYS} if not key.endswith(".sha256")}
    built_in: dict[str, Container[str]] = {"method": METHODS, **OPTIONS}
    words = []
    for key in sorted(keys, key=lambda key: (key != "method", "." in key, key)):
        group = group_of(key)
        # The file of a user's option need not list every argument of its function.
        added = key != group and group in built_in and c.settings[group] not in built_in[group]
        words.append(_override(spell("+" * added + key, c.settings[key])))
    return " ".join([*words, f"{TUNED}=[{','.join(choice.keys)}]"])


def _override(setting: str) -> str:
    """One word of a line, quoted if need be for each of its readers: OmegaConf, shlex and Hydra."""
    key, _, text = setting.partition("=")
    if re.fullmatch(r"[-+\w./]+|\[[-+\w./,\[\]]*\]", text, re.ASCII):
        return setting
    value = text if text.startswith(("[", "{")) else QuotedString(text, Quote.double).with_quotes()
    return shlex.quote(f"{key}={value}").replace("${", r"\${")

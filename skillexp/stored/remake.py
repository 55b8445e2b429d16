"""Making a stored run's domain, method and agent again, with a note of each way in which they differ."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from skillexp.cli.config import OPTION_GROUPS, Config
from skillexp.cli.job import make_section, section_class
from skillexp.cli.plan import code_of_option, method_sections, own_argument
from skillexp.cli.targets import COMMON_KEYS, bound, make_domain
from skillexp.errors import InputError
from skillexp.own_code import OwnCode
from skillexp.recipes import recipe_of
from skillexp.scripts import MAIN
from skillexp.settings import Phases
from skillexp.stored.changes import changed_arguments, changed_code, changed_input
from skillexp.stored.importing import from_stored_script, how_to_give, refusal
from skillexp.stored.load import DomainSummary, StoredResult
from skillexp.worlds.checks import checked_phases

# By run id and group, the user's objects that this process has logged. A lambda is found in no other way.
LOGGED_OBJECTS: dict[str, dict[str, Any]] = {}


class Remade:
    """The `objects` that a run's options come to now, by group, and the `changes` since it ran."""

    def __init__(self, stored: StoredResult, source: Path | None, given: Config) -> None:
        """`source` holds the run's own source, if that is to be run. `given` are the user's objects."""
        self._stored, self._source, self._logged = stored, source, LOGGED_OBJECTS.get(stored.run.id, {})
        self._code: dict[str, OwnCode] = {}
        self.objects, self.changes = dict(given), list[str]()
        for group in OPTION_GROUPS:
            option = stored.config.get(group, {})
            if group == "domain":
                self.objects[group] = self._domain(option, given.get(group))
            elif (kind := section_class(group, option)) is Phases:
                self.objects[group] = self._phases(option, given.get(group) or self._logged.get(group))
            elif not kind:
                self.objects[group] = self._function(group, option, given.get(group))
            elif group in given:
                self.changes.append(f"its {group} was replaced")
        self.changes += changed_code(stored.run, stored.config, self.objects["domain"], self._code)

    def _domain(self, option: Config, given: Any) -> Any:
        """Where the domain cannot be made as it was, the run's own copy of it serves, if there is one."""
        self._note_option("domain", option)
        try:
            given = given or self._stand_in("domain", option)
            domain = given or make_domain(option)
        except InputError:
            if isinstance(self._stored.domain, DomainSummary):
                raise
            if option["_target_"] is not None:
                self.changes.append("its domain cannot be made here, so the run's own copy was used")
            return self._stored.domain
        if self._stored.run.domain_checksum in ("", getattr(domain, "checksum", None)):
            return domain
        if given or isinstance(self._stored.domain, DomainSummary):
            self.changes.append("its domain is now another")
            return domain
        self.changes.append("its domain is now another, so the run's own copy was used")
        return self._stored.domain

    def _phases(self, option: Config, given: Any) -> Phases:
        change = given or make_section(Phases, option)
        if not isinstance(change, Phases) or any(str(path).startswith("<Domain ") for path in change.paths):
            raise InputError(f"The run's phases were made in Python. {how_to_give('change')}")
        change = checked_phases(self.objects["domain"], replace(change, checksum=None), self._stored.task)[0]
        if change.checksum != option["checksum"]:
            self.changes.append("its later phases have changed")
        return change

    def _function(self, group: str, option: Config, given: Any) -> Any:
        """A method, or a user's agent or abstraction."""
        if given is None and self._source and (function := from_stored_script(group, option, self._source)):
            return self._as_argument(group, function)
        if (given := given or self._stand_in(group, option)) is not None:
            self._note_object(group, option, getattr(given, "function", given))
            common = {key: option[key] for key in COMMON_KEYS.get(group, ()) if key in option}
            return own_argument(group, partial(given, **common)) if callable(given) else given
        if option["_target_"].startswith(f"{MAIN}."):
            self._note_object(group, option, bound(option))
        else:
            self._note_option(group, option)
        return self._as_argument(group, bound(option))

    def _as_argument(self, group: str, function: partial) -> Any:
        if group == "method":
            return partial(function, **method_sections(self._stored.config))
        return own_argument(group, function)

    def _stand_in(self, group: str, option: Config) -> Any:
        """None if the option can be loaded; otherwise the object that this process logged for it."""
        reason = refusal(group, option, self._source is not None)
        if reason and group not in self._logged:
            raise InputError(reason)
        return self._logged[group] if reason else None

    def _note_option(self, group: str, option: Config) -> None:
        self.changes += changed_input(option)
        if code := code_of_option(option):
            self._code[group] = code

    def _note_object(self, group: str, option: Config, function: Any) -> None:
        """What comes from Python is hashed as it was when it ran."""
        if callable(function) and (recipe := recipe_of(function)).code:
            self._code[group] = recipe.code
            self.changes += [*changed_input(option), *changed_arguments(group, option, recipe)]
        else:
            self.changes.append(f"its {group} was replaced")

"""One case, before and after: what stops the write, and what is only told."""

import os
from collections.abc import Iterator
from functools import partial
from typing import Any

from cfgkit.errors import Finding
from cfgkit.legacy.model.primaries import Role, role_of
from cfgkit.legacy.model.sites import Site
from cfgkit.legacy.scan.document import without_suffix
from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.prove.compose.bench import Seen
from cfgkit.migrate.prove.compose.blame import place_of
from cfgkit.migrate.prove.compose.cases import Case
from cfgkit.migrate.prove.compose.comparison import Comparison
from cfgkit.migrate.prove.compose.probe.settings import RUN_DIRECTORY
from cfgkit.migrate.prove.compose.probe.values import CALL, ERROR, MISSING
from cfgkit.migrate.prove.secrets import Secrets
from cfgkit.migrate.prove.trace.respelling import override_words
from cfgkit.migrate.read.configs import Configs
from cfgkit.plumbing.wording import listed, shortened
from cfgkit.releases import NEWEST, Trait
from cfgkit.syntax.yaml_nodes import KeyPath

_LONGEST_VALUE, _LONGEST_ERROR = 70, 300
_STOPS = "the migration would change this: mend it, or accept it with `# cfgkit: ignore` on this line"
_NO_SETTINGS = ("_target_", "target", "cls", "class", "params", "search_space")


class Judgement:
    def __init__(self, project: Project, secrets: Secrets, case: Case, old: Seen, new: Seen) -> None:
        self._project, self._secrets, self._case = project, secrets, case
        self._comparison = Comparison(
            partial(_is_left, case.configs), self._shown, partial(_is_object_elsewhere, case.configs)
        )
        self._changes_directory = True
        folders, folder = project.folders, case.configs.root
        self._apps = folders.primaries[folder].get(case.primary.config_path) or folders.users(folder)
        self.differences = list(dict.fromkeys(self._differences(old, new)))  # these stop a write
        self.findings = [] if "error" in new else list(self._findings(old["settings"], new["settings"]))
        self.unreadable = self._comparison.unreadable

    def _shown(self, path: KeyPath, value: Any) -> str:
        words = {MISSING: "???", ERROR: "an error"}
        if isinstance(value, str) and value in words:
            return words[value]
        plain = (
            {key: each for key, each in value.items() if key != CALL} if isinstance(value, dict) else value
        )
        return shortened(self._secrets.value(".".join(path), plain), _LONGEST_VALUE)

    def _finding(self, path: KeyPath | None, problem: str, remedy: str) -> Finding:
        return Finding(*place_of(self._case, path), ".".join(path or ()), "compose", problem, remedy)

    def _failure(self, error: str, subject: str = "") -> Finding:
        problem = f"now fails: {shortened(self._secrets.text(error), _LONGEST_ERROR)}"
        return self._finding(None, f"{subject}`{self._secrets.command(str(self._case))}` {problem}", _STOPS)

    def _differences(self, old: Seen, new: Seen) -> Iterator[Finding]:
        if "error" in new:
            yield self._failure(new["error"])
            return
        if old["is_sweep"] != new["is_sweep"]:
            yield self._failure("it started a sweep on one release only")
            return
        if "values" in old:
            yield from self._values(old["values"], new["values"])
        if "axes" in old and "axes" not in new:
            yield self._failure(new.get("sweep_error", "it is gone"), "the sweep of ")
        elif "axes" in old:
            yield from list(self._axes(old["axes"], new["axes"])) or self._jobs(old["jobs"], new["jobs"])

    def _axes(self, old: list[Seen], new: list[Seen]) -> Iterator[Finding]:
        if len(old) != len(new):
            yield self._failure(f"it had {len(old)} overrides, and has {len(new)}", "the sweep of ")
        for before, after in zip(old, new, strict=False):
            if _swept(before) != _swept(after) and before["values"] is not None:
                key = before["key"].lstrip("+")
                sweeper = ("hydra", "sweeper", "params", before["key"])
                is_typed = any(each.startswith(f"{before['key']}=") for each in self._case.overrides)
                was, now = (self._secrets.text(_in_words(each["values"])) for each in (before, after))
                problem = f"the sweep gave `{key}` {was}, and now gives it {now}"
                yield self._finding(None if is_typed else sweeper, problem, _STOPS)

    def _jobs(self, old: list[Seen], new: list[Seen]) -> Iterator[Finding]:
        for before, after in zip(old, new, strict=False):
            if "error" not in before and "error" in after:
                yield self._failure(after["error"], "a job of ")
            elif "error" not in before:
                yield from self._values(before["values"], after["values"])

    def _values(self, old: Seen, new: Seen) -> Iterator[Finding]:
        self._settle_chdir(old["hydra"]["job"], new["hydra"]["job"])
        before, after = (each["hydra"]["job"].pop("override_dirname", None) for each in (old, new))
        if isinstance(before, str) and isinstance(after, str) and before and before != after:
            # It is made of the overrides, whose new spelling the rule `run-names` reports.
            old = _replaced(old, before, after) if override_words(before) == override_words(after) else old
        for section in ("run", "sweep"):  # the rule `missing-values` reports this one
            if old["hydra"][section]["dir"] == MISSING:
                old["hydra"][section] = new["hydra"][section]
        new["hydra"] = _with_keys_of(old["hydra"], new["hydra"])
        for difference in self._comparison.differences(old, new):
            yield self._finding(difference.path, str(difference), _STOPS)

    def _settle_chdir(self, old: dict[str, object], new: dict[str, object]) -> None:
        """Where no file sets it, the app's mode decided. It means nothing to `compose`."""
        case = self._case
        modes = {app.changed_directory for app in self._apps if app.runs_jobs}
        if not self._apps:
            modes = {not case.configs.tree.behaviour.has(Trait.JOBS_STAY)}
        if len(modes) == 1 and role_of(case.primary, case.configs.tree) is Role.PRIMARY:
            old["chdir"] = modes.pop() if old["chdir"] is None else old["chdir"]
            new["chdir"] = bool(new["chdir"])
        else:
            old["chdir"] = new["chdir"]
        self._changes_directory = bool(old["chdir"]) or any(modes)

    def _findings(self, old: Seen, new: Seen) -> Iterator[Finding]:
        for path in self._comparison.reordered:
            problem = f"the keys of this mapping come in another order on Hydra {NEWEST}"
            yield self._finding(
                path, problem, "if the code goes through them in order, write all in that order"
            )
        for entry in (each for each in new["lost_sources"] if each not in old["lost_sources"]):
            problem = f"Hydra {NEWEST} no longer finds `{entry}` on the search path"
            yield self._finding(("hydra", "searchpath"), problem, "give that folder an __init__.py")
        if not self._apps or any(app.runs_jobs for app in self._apps):  # `compose` starts no job
            yield from self._job_findings(old, new)

    def _job_findings(self, old: Seen, new: Seen) -> Iterator[Finding]:
        for name in ("launcher", "sweeper"):
            yield from self._plugin_settings(name, old[name], new[name])
        for handler, before in old["log_files"].items():
            after = new["log_files"].get(handler)
            if ERROR not in (before, after) and self._log_path(before) != self._log_path(after):
                problem = f"the log file was {self._log_path(before)}, and is now {self._log_path(after)}"
                path = ("hydra", "job_logging", "handlers", handler, "filename")
                remedy = f"to keep it there, set `{'.'.join(path)}`"
                yield self._finding(path, self._secrets.text(problem), remedy)
        if old.get("saved") and new.get("saved"):
            yield from self._saved(old["saved"], new["saved"])

    def _log_path(self, name: object) -> str:
        start = os.sep + RUN_DIRECTORY if self._changes_directory else os.curdir
        return os.path.normpath(os.path.join(start, str(name))).replace(os.sep + RUN_DIRECTORY, "RUN")

    def _plugin_settings(self, name: str, old: Any, new: Any) -> Iterator[Finding]:
        if not (isinstance(old, dict) and isinstance(new, dict)):
            return
        if not self._case.configs.tree.release.has(Trait.RECURSIVE_INSTANTIATE):
            old = {**(old.get("params") or {}), **old}
        # A setting that only one release has is the same for every project.
        changed = [
            f"{key} was {self._shown((key,), old[key])} and is {self._shown((key,), new[key])}"
            for key in old
            if key in new and key not in _NO_SETTINGS and not isinstance(old[key], dict)
            if old[key] not in (new[key], ERROR, MISSING)
        ]
        if changed:
            problem = f"the {name} gets other settings: {listed(changed)}"
            yield self._finding(("hydra", name), problem, f"set those that matter under `hydra.{name}`")

    def _saved(self, old: Seen, new: Seen) -> Iterator[Finding]:
        for file in sorted(set(old["files"]) - set(new["files"])):
            yield self._finding(None, f"Hydra {NEWEST} no longer saves `{file}`", "save it yourself")
        for name, before in old["env_set"].items():
            if "env:" in before and "env:" not in new["env_set"].get(name, ""):
                problem = f"Hydra {NEWEST} saves this variable's value in `.hydra/hydra.yaml`"
                yield self._finding(
                    ("hydra", "job", "env_set", name), problem, "if it is a secret, set it in the code"
                )


def _swept(axis: Seen) -> object:
    if not isinstance(axis["values"], list):
        return axis["values"]
    values = [value.strip("'\"") for value in axis["values"]]
    return [without_suffix(value) for value in values] if axis["is_group"] else values


def _in_words(values: Any) -> str:
    if isinstance(values, dict):
        step = f" in steps of {values['step']}" if values.get("step") not in (None, 1) else ""
        return f"{values['from']} to {values['to']}{step}" + (" on a log scale" if values.get("log") else "")
    return listed(values, most=8) if values else "one value"


def _replaced(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return {key: _replaced(each, old, new) for key, each in value.items()}
    if isinstance(value, list):
        return [_replaced(each, old, new) for each in value]
    return value.replace(old, new) if isinstance(value, str) else value


def _with_keys_of(old: Seen, new: Seen) -> Seen:
    """Later releases have more settings."""
    return {key: _only(old[key], new.get(key)) for key in old}


def _only(old: Any, new: Any) -> Any:
    return {key: new.get(key) for key in old} if isinstance(old, dict) and isinstance(new, dict) else new


def _sites(configs: Configs, path: KeyPath) -> Iterator[Site]:
    return (site for each in configs.sites.resolve(path, {}) for site in configs.sites.at(each, {}))


def _is_left(configs: Configs, path: KeyPath) -> bool:
    return configs.tree.converts_objects and any(not site.is_object for site in _sites(configs, path))


def _is_object_elsewhere(configs: Configs, path: KeyPath) -> bool:
    return any(site.flatten and site.notes for site in _sites(configs, path))

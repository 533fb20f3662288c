"""In a saved run's config, the resolvers that only a running job can answer get that run's values."""

import os
import re
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf

from cfgkit._compat.omegaconf_internals import child_containers, put, root_of
from cfgkit.errors import Finding
from cfgkit.runs.checkpoints import best, newest
from cfgkit.runs.directory.places import FOLDERS, RunFolders
from cfgkit.runs.record.records import ATTEMPTS, id_of, read_record
from cfgkit.syntax import yaml_nodes
from cfgkit.syntax.files import read_text
from cfgkit.syntax.interpolations import MISSING, escape

_CALL = re.compile(
    r"(?<!\\)\$\{\s*(hydra[:.]|cfgkit\.(?:dir|run_id|checkpoint|best_checkpoint):)((?:[^{}]|\$\{[^{}]*\})*)\}"
)


class _NotSavedError(Exception):
    pass


def fill_in(config: DictConfig, file: Path) -> list[Finding]:
    """`file` is the saved config. Left alone, these would give the values of whichever job reads them."""
    run, findings = _SavedRun(file), []

    def visit(holder: Any, written: Any, path: str) -> None:
        children = dict(child_containers(holder))
        for key, text in written.items() if isinstance(written, dict) else enumerate(written):
            if key in children and isinstance(text, dict | list):
                visit(children[key], text, f"{path}{key}.")
            elif isinstance(text, str) and _CALL.search(text):
                try:
                    put(holder, key, run.filled(text))
                except (_NotSavedError, RecursionError):
                    put(holder, key, MISSING)
                    problem = f"{path}{key} is now ???, as the run did not save the value of {text}"
                    findings.append(Finding(str(file), 1, f"{path}{key}", "code", problem, "fill it in"))

    visit(root := root_of(config), OmegaConf.to_container(root), "")
    return findings


class _SavedRun:
    def __init__(self, config: Path) -> None:
        self._file, directory = config.with_name("hydra.yaml"), config.resolve().parent
        if not (directory / "run.json").exists():
            directory = directory.parent
        directory = directory.parent.parent if directory.parent.name == ATTEMPTS else directory
        self._record = read_record(directory) or {}
        self._place = RunFolders.recorded(directory, self._record.get("folders"))

    def filled(self, text: Any) -> Any:
        if isinstance(text, dict):
            return {key: self.filled(value) for key, value in text.items()}
        if not isinstance(text, str):
            return list(map(self.filled, text)) if isinstance(text, list) else text
        if whole := _CALL.fullmatch(text):
            return self._value(*whole.groups())
        return _CALL.sub(lambda call: _as_part(str(self._value(*call.groups())), text[: call.start()]), text)

    def _value(self, resolver: str, arguments: str) -> Any:
        first, _, second = (each.strip(" '\"") for each in arguments.partition(","))
        if resolver.startswith("hydra"):
            return self._of_hydra(first)
        if resolver == "cfgkit.run_id:" and self._record:
            return id_of(self._record)
        if resolver == "cfgkit.dir:" and first in ("", *FOLDERS):
            return escape(str(getattr(self._place, first or "dir")))
        if resolver == "cfgkit.best_checkpoint:":
            return (path := best.best_checkpoint(self._place.dir)) and escape(path)
        if resolver == "cfgkit.checkpoint:" and "${" not in first:
            found = newest.newest_whole(newest.matches_in(self._place.models, newest.checked_pattern(first)))
            return (
                escape(str(found.path)) if found else None if second in ("", "null") else self.filled(second)
            )
        raise _NotSavedError

    def _of_hydra(self, key: str) -> Any:
        root = yaml_nodes.parse(read_text(self._file), str(self._file)) if self._file.is_file() else None
        value = root.data if root else None
        for part in ("hydra", *key.split(".")):
            if not isinstance(value, dict) or part not in value:
                raise _NotSavedError
            value = value[part]
        has_the_time = "${now:" in str(value)
        if (key == "run.dir" and has_the_time) or (
            key == "runtime.output_dir" and not os.path.isdir(str(value))
        ):
            return escape(str(self._place.dir))
        if has_the_time or value == MISSING:
            raise _NotSavedError
        return self.filled(value)


def _as_part(value: str, before: str) -> str:
    """In another resolver's arguments, spaces and commas need a backslash, unless they stand in quotes."""
    is_argument = (
        before.count("${") > before.count("}") and not before.count("'") % 2 and not before.count('"') % 2
    )
    return re.sub(r"([\s,()\[\]=])", r"\\\1", value) if is_argument and "${" not in value else value

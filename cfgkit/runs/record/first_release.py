"""Records of cfgkit's first release have no `identities` and no `home`. Their other files often tell."""

import os
from pathlib import Path
from typing import Any

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cfgkit._compat.omegaconf_internals import load
from cfgkit.runs.directory.places import RunFolders
from cfgkit.runs.record.identity import program_name
from cfgkit.runs.record.records import ATTEMPTS, Record
from cfgkit.runs.record.snapshot import read_snapshot


def _read_saved_yaml(file: Path) -> dict[Any, Any] | None:
    try:
        written: Any = OmegaConf.to_container(load(file.read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError, RecursionError, yaml.YAMLError, OmegaConfBaseException):
        return None
    return written if isinstance(written, dict) else None


def written_config(place: RunFolders) -> dict[Any, Any] | None:
    """The config of a run or a sweep. Only Hydra's own files keep its references as they were written."""
    for file in (place.dir / ".hydra" / "config.yaml", place.dir / "multirun.yaml"):
        if (config := _read_saved_yaml(file)) is not None:
            return config
    return read_snapshot(place.models)


def script_of(record: Record) -> str | None:
    """The script's path, or for `python -m` the module's path as if it stood in the launch directory."""
    words = iter((record.get("program") or [])[1:])
    for word in words:
        if word == "-c":
            break
        if word == "-m":
            return os.path.join(record.get("cwd") or "", f"{next(words, '').replace('.', os.sep)}.py")
        if word in ("-W", "-X"):
            next(words, None)
        elif not word.startswith("-"):
            return os.path.realpath(os.path.join(record.get("cwd") or "", word))
    return None


def may_be_of_program(record: Record, script: str, program: str) -> bool:
    earlier = script_of(record)
    if earlier is None or earlier == script:
        return True
    if os.path.isfile(earlier):
        return program_name(earlier, record.get("cwd") or os.curdir) == program
    # The project has moved, or this is an installed module. Only the last part of the name is left.
    ours = Path(script)
    return Path(earlier).stem in (ours.stem, ours.parent.name if ours.stem == "__main__" else None)


def home_of(directory: Path) -> str | None:
    """Where the run was started, as Hydra noted it."""
    for attempt in (directory / ATTEMPTS / "1", directory):
        saved = _read_saved_yaml(attempt / ".hydra" / "hydra.yaml") or {}
        try:
            return str(saved["hydra"]["runtime"]["output_dir"])
        except (KeyError, TypeError):
            continue
    return None

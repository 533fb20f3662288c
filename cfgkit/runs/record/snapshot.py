"""A job's config as JSON, and the differences between two of them."""

import copy
import json
import math
import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import Any, cast

from omegaconf import DictConfig, Node, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cfgkit._compat.omegaconf_internals import create
from cfgkit.runs.record.records import SAVED_CONFIG
from cfgkit.runs.secrets.keys import HIDDEN
from cfgkit.runs.secrets.values import hidden_in_value, secrets_in
from cfgkit.syntax.interpolations import MISSING, escape

# A resolver call, or an escaped `${`, which must stay escaped.
_READS_FILES = re.compile(r"cfgkit\.(load|glob):")
_KEPT = re.compile(r"\$\{[^${}]*:|\}\s*:|\\\$\{")
ABSENT = "(absent)"
LOADS_A_FILE = "cfgkit.load:"


def unresolved(config: DictConfig) -> dict[Any, Any]:
    """The job's own keys, with nothing resolved. It passes over Hydra's section, often the larger part."""
    written = {}
    for key, value in config.items_ex(resolve=False):
        if key == "hydra":
            continue
        if OmegaConf.is_config(value):
            value = OmegaConf.to_container(value)
        elif isinstance(value, Node):  # a field whose type is a union
            [value] = cast(Any, OmegaConf.to_container(OmegaConf.masked_copy(config, [str(key)]))).values()
        written[key] = value
    return written


def with_loaded_files(config: DictConfig) -> dict[Any, Any]:
    """As `unresolved`, with what `${cfgkit.load:…}` reads and what `${cfgkit.glob:…}` finds."""
    written = unresolved(config)
    if not _READS_FILES.search(repr(written)):
        return written
    # The job reads the files for itself, and gets their warnings then.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        loaded: dict[Any, Any] = _loaded(written, copy.deepcopy(config))
    return loaded


def _loaded(written: Any, config: Any) -> Any:
    def child(key: Any, value: Any) -> Any:
        if not _READS_FILES.search(repr(value)):
            return value
        try:
            found = config[key]
        except OmegaConfBaseException:
            return value  # the job may never read it
        return _loaded(OmegaConf.to_container(found), found) if OmegaConf.is_config(found) else value

    if isinstance(written, dict):
        return {key: child(key, value) for key, value in written.items()}
    return [child(index, value) for index, value in enumerate(written)]


def snapshot(config: DictConfig) -> dict[str, Any]:
    """References to other keys are resolved. No resolver is called, so no secret of `oc.env` gets out."""
    plain: dict[str, Any] = _each_value(unresolved(config), _for_json)
    if "${" not in repr(plain):
        return plain
    inert = _each_value(plain, lambda v: escape(v) if isinstance(v, str) and _KEPT.search(v) else v)
    resolved: dict[str, Any] = _resolved(plain, create(inert))
    return resolved


def _each_value(data: Any, change: Any) -> Any:
    if isinstance(data, dict):
        return {str(_for_json(key)): _each_value(value, change) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_each_value(value, change) for value in data]
    return change(data)


def _for_json(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.name
    holds = isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value))
    return value if holds else str(value)


def _resolved(data: Any, config: Any) -> Any:
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        if isinstance(value, dict | list):
            if "${" in repr(value):  # saves a slow lookup in the config
                _resolved(value, config[key])
        elif isinstance(value, str) and "${" in value and not _KEPT.search(value):
            try:
                found = config[key]
                data[key] = (
                    OmegaConf.to_container(found, resolve=True) if OmegaConf.is_config(found) else found
                )
            except (OmegaConfBaseException, RecursionError):
                continue  # the job may never read it
    return data


def read_snapshot(folder: Path) -> dict[str, Any] | None:
    try:
        saved = json.loads((folder / SAVED_CONFIG).read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
    return saved if isinstance(saved, dict) else None


def saved_config(directory: Path, models: Path) -> DictConfig:
    """For a job's child process. Only Hydra's own file has the secrets, and without it they are missing."""
    saved = read_snapshot(models) or {}
    if HIDDEN in repr(saved):
        with suppress(OSError):
            return DictConfig(
                snapshot(cast(DictConfig, OmegaConf.load(directory / ".hydra" / "config.yaml")))
            )
    return DictConfig(_each_value(saved, lambda value: MISSING if HIDDEN in str(value) else value))


def hidden_in_config(config: Any, known: Sequence[str] = (), by_chance: Collection[str] = ()) -> Any:
    return hidden_in_value(
        "", config, [each for each in (*known, *secrets_in(config)) if each not in by_chance]
    )


def differences(old: Any, new: Any, path: str = "") -> Iterator[str]:
    """One `key: old -> new` for each value that differs."""
    return _differences(old, new, path, secrets_in([old, new]))


def _differences(old: Any, new: Any, path: str, secrets: list[str]) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _differences(
                old.get(key, ABSENT), new.get(key, ABSENT), f"{path}.{key}" if path else key, secrets
            )
    elif _shown(old) != _shown(new):
        hidden = [each if each is ABSENT else hidden_in_value(path, each, secrets) for each in (old, new)]
        if hidden[0] != hidden[1] or HIDDEN not in f"{old}{new}":  # or one was stored without its secret
            yield f"{path}: {_shown(hidden[0])} -> {_shown(hidden[1])}"


def _shown(value: Any) -> str:
    return value if value is ABSENT else json.dumps(value, ensure_ascii=False, sort_keys=True)


def without_hydra(config: DictConfig) -> DictConfig:
    return OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])

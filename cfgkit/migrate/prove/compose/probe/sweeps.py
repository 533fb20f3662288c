"""The jobs that a sweep expands to, by the release's own parser and Optuna's own sweeper."""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from typing import Any

from omegaconf import OmegaConf

from .composing import Composer
from .settings import job_values
from .values import RELEASE, ValueReader

_MOST_VALUES, _MOST_OPTIONS, _MOST_COMPOSED = 10_000, 12, 2  # of one key


def _configured(config: Any, name: str) -> dict[str, Any]:
    node = config.hydra.sweeper
    if RELEASE < (1, 1) or name not in list(node.keys()) or not node[name]:
        return {}
    data: Any = OmegaConf.to_container(node[name], resolve=name == "search_space")
    return data if isinstance(data, dict) else {}


def has_params(config: Any) -> bool:
    return bool(_configured(config, "params") or _configured(config, "search_space"))


def observe(composer: Composer, overrides: list[str], reader: ValueReader) -> dict[str, Any]:
    """Each key's values are listed. The first job is composed, and then one with each further value."""
    master = composer.compose(overrides, True)
    axes = list(_axes(composer, master, overrides).values())
    first = [axis["words"][0] for axis in axes if axis["words"]]
    jobs = [first]
    for axis in axes:
        words = axis["words"][1:]
        for word in words[:_MOST_OPTIONS] if axis["is_group"] else words[-_MOST_COMPOSED + 1 :]:
            jobs.append([word if each == axis["words"][0] else each for each in first])
    for axis in axes:
        axis["count"] = len(axis.pop("words"))
    return {"axes": axes, "jobs": [_job(composer, master, each, reader) for each in jobs]}


def _job(composer: Composer, master: Any, overrides: list[str], reader: ValueReader) -> dict[str, Any]:
    try:
        if RELEASE < (1, 0):
            config = composer.compose(overrides)
        else:
            config = composer.loader.load_sweep_config(master, overrides)
        return {"values": job_values(config, reader)}
    except Exception as error:
        return {"error": " ".join(str(error).split("Config search path")[0].split())}


def _axes(composer: Composer, master: Any, overrides: list[str]) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}

    def add(key: str, words: list[str], values: Any) -> None:
        found[key] = {"key": key, "is_group": composer.is_group(key), "words": words, "values": values}

    if RELEASE < (1, 0):
        for key, _, value in (each.partition("=") for each in overrides):
            add(key, [f"{key}={each}" for each in value.split(",")], value.split(","))
        return found
    is_optuna = "optuna" in str(OmegaConf.to_container(master.hydra.sweeper).get("_target_"))  # type: ignore[union-attr]
    optuna = import_module("hydra_plugins.hydra_optuna_sweeper._impl") if is_optuna else None
    params = _configured(master, "params")
    for key, entry in _configured(master, "search_space").items() if optuna and not params else ():
        add(key, *_drawn(key, optuna.create_optuna_distribution_from_config(entry)))  # type: ignore[union-attr]
    lines = [f"{key}={value}" for key, value in params.items()] + overrides
    parser = import_module("hydra.core.override_parser.overrides_parser").OverridesParser
    for override in parser.create(config_loader=composer.loader).parse_overrides(lines):
        key = override.get_key_element()
        if override.is_hydra_override():
            continue
        if not override.is_sweep_override():
            add(key, [override.input_line], None)
        elif optuna and not override.input_line.startswith(f"{key}=shuffle"):
            add(key, *_drawn(key, optuna.create_optuna_distribution_from_override(override)))
        elif override.is_interval_sweep():
            ends = [override.value().start, override.value().end]
            add(key, [f"{key}={end}" for end in ends], {"from": ends[0], "to": ends[1]})
        else:
            values = list(_listed(override))
            add(key, [f"{key}={value}" for value in values], values)
    return found


def _listed(override: Any) -> Iterator[str]:
    values = islice(override.sweep_string_iterator(), _MOST_VALUES)
    return iter(sorted(values)) if getattr(override.value(), "shuffle", False) else values


def _drawn(key: str, distribution: Any) -> tuple[list[str], Any]:
    """Optuna's classes have changed, so a distribution is described by what it can draw."""
    if hasattr(distribution, "choices"):
        values = [str(each).lower() if isinstance(each, bool) else str(each) for each in distribution.choices]
        return [f"{key}={value}" for value in values], values
    name = type(distribution).__name__
    number: Any = int if "Int" in name else lambda value: float(f"{value:.12g}")
    low, high = number(distribution.low), number(distribution.high)
    step = getattr(distribution, "q", None) or getattr(distribution, "step", None)
    is_log = "Log" in name or bool(getattr(distribution, "log", False))
    return [f"{key}={low}", f"{key}={high}"], {
        "from": low,
        "to": high,
        "step": step and number(step),
        "log": is_log,
    }

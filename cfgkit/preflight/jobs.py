"""The jobs that a launch will run, as lists of overrides."""

import random
from collections.abc import Iterator
from itertools import product
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cfgkit.preflight.resolvers import reading_early

# Where Optuna, Nevergrad and Ax keep a search space, and their words for a range's ends.
_SEARCH_SPACES = ("search_space", "parametrization", "ax_config.params")
_ENDS = (("low", "high"), ("lower", "upper"))


def is_a_grid(hydra: DictConfig) -> bool:
    return str(hydra.sweeper.get("_target_")).endswith(".BasicSweeper")


def jobs_of(hydra: DictConfig, loader: ConfigLoader, left_alone: list[str]) -> list[list[str]]:
    """If the sweeper draws its values: each choice and each end of a range, with the first of the rest."""
    typed: Any = OmegaConf.to_container(hydra.overrides.task)
    params = list(_params(hydra, left_alone))
    lines = params + typed
    axes = {} if params else dict(_search_space(hydra.sweeper))
    state = random.getstate()  # `shuffle` draws numbers, which the sweep itself is to get
    for override in OverridesParser.create(config_loader=loader).parse_overrides(lines):
        axes[override.get_key_element()] = _words(override, is_drawn=not is_a_grid(hydra))
    random.setstate(state)
    if is_a_grid(hydra) or not all(axes.values()):
        return [list(job) for job in product(*axes.values())]
    first = {key: words[0] for key, words in axes.items()}
    others = ({**first, key: word} for key, words in axes.items() for word in words[1:])
    return [list(job.values()) for job in (first, *others)]


def _params(hydra: DictConfig, left_alone: list[str]) -> Iterator[str]:
    params = hydra.sweeper.get("params")
    for key in params if isinstance(params, DictConfig) else ():
        before = len(left_alone)
        try:
            with reading_early(hydra, left_alone):
                value = params[key]
            yield f"{key!s}={value}"
        except OmegaConfBaseException:
            if len(left_alone) == before:
                raise


def _words(override: Override, *, is_drawn: bool) -> list[str]:
    if not override.is_sweep_override():
        return [str(override.input_line)]
    if override.is_interval_sweep() and not is_drawn:
        raise ValueError(f"the basic sweeper cannot draw from `{override.input_line}`; use range(…)")
    sweep: Any = override.value()
    values = (
        [sweep.start, sweep.end] if override.is_interval_sweep() else list(override.sweep_string_iterator())
    )
    if is_drawn and override.is_range_sweep() and not sweep.shuffle:
        values = values[:1] + values[1:][-1:]
    return [f"{override.get_key_element()}={value}" for value in values]


def _search_space(sweeper: DictConfig) -> Iterator[tuple[str, list[str]]]:
    for node in filter(OmegaConf.is_dict, (OmegaConf.select(sweeper, name) for name in _SEARCH_SPACES)):
        space: Any = OmegaConf.to_container(node, resolve=True)
        for key, entry in space.items():
            if values := _drawn_from(entry):
                yield key, [f"{key}={'null' if value is None else value}" for value in values]


def _drawn_from(entry: Any) -> list[Any]:
    if not isinstance(entry, dict):
        return entry if isinstance(entry, list) else [entry]
    ends = [entry[name] for pair in _ENDS for name in pair if entry.get(name) is not None]
    single = [entry[name] for name in ("value", "init") if name in entry]
    return entry.get("choices") or entry.get("values") or entry.get("bounds") or ends or single

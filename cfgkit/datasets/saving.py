"""A section as plain data, which `torch.load(weights_only=True)` accepts and which expands the same."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from enum import Enum
from pathlib import PurePath
from typing import Any

from omegaconf import DictConfig

from cfgkit.datasets.expand import as_section, expand_datasets, expand_with
from cfgkit.datasets.expanded import is_expanded, to_data
from cfgkit.datasets.items import Datasets
from cfgkit.datasets.values import readable_values
from cfgkit.errors import CfgkitError
from cfgkit.syntax.resolving import as_written


def plain_section(section: Any) -> Any:
    """The section with its own keys if that expands the same outside this job, and else expanded."""
    if not (isinstance(section, Mapping) or is_dataclass(section)):
        return section
    if is_expanded(section):
        return section if _is_plain(section) else _data_of(expand_datasets(section))
    resolved = section if _is_plain(section) else _plain(as_written(readable_values(as_section(section))))
    try:
        wanted = _data_of(expand_datasets(section))
    except CfgkitError:  # such as a test set that is not on this machine, which must not stop training
        return resolved
    try:
        return resolved if _data_of(expand_with(resolved, None)) == wanted else wanted
    except CfgkitError:
        return wanted


def _data_of(datasets: Datasets) -> dict[str, Any]:
    def values(config: DictConfig) -> Any:
        return _plain(readable_values(config))

    return to_data(datasets, values)


def _is_plain(value: Any) -> bool:
    if type(value) is dict:
        return all(map(_is_plain, [*value, *value.values()]))
    if type(value) in (list, tuple):
        return all(map(_is_plain, value))
    return value is None or type(value) in (str, bytes, bool, int, float)


def _plain(value: Any) -> Any:
    """Paths and enums become the text that a YAML file has for them."""
    if isinstance(value, dict):
        return {_plain(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, Enum):
        return value.name
    return str(value) if isinstance(value, str | PurePath) else value

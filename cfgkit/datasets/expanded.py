"""A section that is already expanded, as plain data. Checkpoints hold this form, so it has to stay.

{"cfgkit_datasets": [{"name": "a", "config": {...}}, ...], "monitored": "a"}

For an average, `monitored` maps each name to its weight.
"""

from collections.abc import Callable, Mapping
from typing import Any

from omegaconf import DictConfig

from cfgkit._compat.omegaconf_internals import create, flags_of
from cfgkit.datasets.items import Dataset, Datasets, weights_of
from cfgkit.datasets.monitored import find_monitored
from cfgkit.datasets.path_values import anchor_paths
from cfgkit.datasets.values import keys_of
from cfgkit.errors import CfgkitError
from cfgkit.syntax.interpolations import MISSING, escape
from cfgkit.syntax.resolving import as_written, dotted, is_list, read, values_of

DATASETS, MONITORED = "cfgkit_datasets", "monitored"


def is_expanded(section: Any) -> bool:
    return isinstance(section, Mapping) and DATASETS in keys_of(section)


def to_data(datasets: Datasets, values: Callable[[DictConfig], Any] = values_of) -> dict[str, Any]:
    """`values` turns one dataset's config into a dict."""
    return {
        DATASETS: [{"name": name, "config": values(config)} for name, config in datasets],
        MONITORED: weights_of(datasets) or datasets[datasets.monitored].name,
    }


def from_data(section: Any, launch: str) -> Datasets:
    if others := [key for key in keys_of(section) if key not in (DATASETS, MONITORED)]:
        problem = "has no effect in a section that is already expanded"
        remedy = "set it in the section that ${cfgkit.datasets:…} names"
        raise CfgkitError(problem, remedy, key=dotted(section, others[0]))
    entries = read(section, DATASETS)
    if not is_list(entries) or not entries or not all(map(_is_entry, entries)):
        problem = "is no list of mappings that each have a `name` and a `config`"
        remedy = "if the section has a `_target_`, add `_recursive_: false` to the object that takes it"
        raise CfgkitError(problem, remedy, key=dotted(section, DATASETS))
    items = [Dataset(str(entry["name"]), _own_copy(entry["config"])) for entry in entries]
    for item in items:
        anchor_paths(item.config, launch)
    names = [item.name for item in items]
    return Datasets(items, find_monitored(section.get(MONITORED), names, dotted(section, MONITORED)))


def _is_entry(entry: Any) -> bool:
    return isinstance(entry, Mapping) and "name" in entry and isinstance(entry.get("config"), Mapping)


def _own_copy(config: Any) -> DictConfig:
    if isinstance(config, DictConfig):
        flags = {**flags_of(config, inherited=True), "allow_objects": True}
        return create(as_written(values_of(config)), flags)
    # Plain values are final, so a `${` in them is text.
    values = as_written(dict(config), lambda text: text if text == MISSING else escape(text))
    return create(values, {"allow_objects": True})

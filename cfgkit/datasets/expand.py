"""`expand_datasets`: from a section that lists datasets to one config for each."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from omegaconf import DictConfig

from cfgkit._compat.omegaconf_internals import copy_in_place_of, discard
from cfgkit.datasets.entries import each_dataset, single_dataset
from cfgkit.datasets.expanded import from_data, is_expanded
from cfgkit.datasets.items import Datasets
from cfgkit.datasets.listing import find_listing
from cfgkit.datasets.monitored import INDEX_KEYS, monitor_choice, monitored_index, turns_off
from cfgkit.datasets.paths import anchor_paths
from cfgkit.errors import CfgkitError
from cfgkit.launch_directory import launch_directory
from cfgkit.resolving import dotted


def expand_datasets(section: Any) -> Datasets:
    """One named, independent config for each dataset of a section such as `cfg.model.validation_ds`."""
    launch = launch_directory()
    if is_expanded(section):
        return from_data(section, launch)
    section = as_section(section)
    index_key, choice = monitor_choice(section)
    listing = None if turns_off(choice) else find_listing(section, launch)
    template = copy_in_place_of(section, section)
    for key in INDEX_KEYS:
        discard(template, key)
    if listing is None:
        items = [single_dataset(template, launch, expanding=not turns_off(choice))]
    else:
        items = each_dataset(section, template, listing, launch)
    for item in items:
        anchor_paths(item.config, launch, listing.path[-1] if listing and listing.detected else None)
    names = [item.name for item in items]
    return Datasets(items, monitored_index(choice, names, dotted(section, index_key)))


def as_section(section: Any) -> DictConfig:
    if isinstance(section, DictConfig):
        return section
    if isinstance(section, Mapping) or dataclasses.is_dataclass(section):
        content = dict(section) if isinstance(section, Mapping) else section
        return DictConfig(content, flags={"allow_objects": True})
    problem = f"a dataset section must be a mapping, not {type(section).__name__}"
    raise CfgkitError(problem, "pass the section that holds the list, such as cfg.model.validation_ds")

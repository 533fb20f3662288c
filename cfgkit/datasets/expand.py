"""`expand_datasets`: from a section that lists datasets to one config for each."""

import dataclasses
import os
from collections.abc import Mapping
from typing import Any

from omegaconf import DictConfig

from cfgkit._compat.omegaconf_internals import copy_in_place_of, discard
from cfgkit.datasets.ambiguity import refuse_paired_files
from cfgkit.datasets.composed import composed_config
from cfgkit.datasets.entries import each_dataset, lists_of, single_dataset
from cfgkit.datasets.expanded import from_data, is_expanded
from cfgkit.datasets.items import Datasets
from cfgkit.datasets.listing import find_listing
from cfgkit.datasets.monitored import (
    INDEX_KEYS,
    find_monitored,
    monitor_choice,
    refuse_negative_entry,
    turns_off,
)
from cfgkit.datasets.originals import Restored, resolve_again, restore
from cfgkit.datasets.path_values import anchor_paths
from cfgkit.datasets.printed import EXPAND_FIRST, find_printed_lists, is_unresolved, refuse_printed_settings
from cfgkit.datasets.values import Path, readable_values, value_at
from cfgkit.errors import CfgkitError
from cfgkit.plumbing.launch_directory import launch_directory
from cfgkit.syntax.resolving import dotted, is_list


def expand_datasets(section: Any) -> Datasets:
    """One named, independent config for each dataset of a section such as `cfg.model.validation_ds`."""
    return expand_with(section, composed_config())


def expand_with(section: Any, composed: DictConfig | None) -> Datasets:
    """`composed` is the job's config, which shows what a resolved section's values were made from."""
    if is_expanded(section):
        return from_data(section, launch_directory())
    section = as_section(section)
    if is_unresolved(section):
        return _expand(section, None)
    restored = None if composed is None else restore(section, composed)
    if restored is None:
        return _expand(section, set())
    _refuse_objects_built_once(restored)
    datasets = _expand(restored.section, restored.confirmed)
    for item in datasets:
        resolve_again(item.config, section)
    return datasets


def _expand(section: DictConfig, confirmed: set[Path] | None) -> Datasets:
    """`confirmed` are the values that are as the user wrote them. None stands for all."""
    launch = launch_directory()
    index_key, choice = monitor_choice(section)
    if turns_off(choice):
        refuse_negative_entry(section, index_key, choice)
    listing = None if turns_off(choice) else find_listing(section, launch)
    template = copy_in_place_of(section, section)
    for key in INDEX_KEYS:
        discard(template, key)
    if listing is None:
        items, detected = [single_dataset(template, launch, expanding=not turns_off(choice))], None
    else:
        path, shared, printed = listing.columns[0].path, listing.others_shared, []
        if confirmed is not None:
            left_out = {*confirmed, ("ds_item",), *((key,) for key in INDEX_KEYS)}
            printed = find_printed_lists(section, lists_of(section, listing), left_out, others_shared=shared)
            for column in listing.columns:
                refuse_printed_settings(section, column.entries, {*left_out, *lists_of(section, listing)})
        if not shared and is_list(looped := value_at(section, path)):
            refuse_paired_files(section, path, looped, launch)
        items = each_dataset(section, template, listing, printed, launch)
        detected = path[-1] if listing.detected else None
    for item in items:
        anchor_paths(item.config, launch, detected)
    names = [item.name for item in items]
    return Datasets(items, find_monitored(choice, names, dotted(section, index_key)))


def _refuse_objects_built_once(restored: Restored) -> None:
    def settings(config: DictConfig, path: Path) -> str:
        # A dataset's paths may have been made absolute.
        return repr(readable_values(value_at(config, path))).replace(os.path.join(launch_directory(), ""), "")

    original = restored.original
    for item in _expand(original, None) if restored.built else ():
        for path in restored.built:
            own, built, again = (settings(each, path) for each in (item.config, original, original))
            if own != built == again:  # a random seed differs each time
                problem = "differs between the datasets, but instantiate has built one object for all"
                raise CfgkitError(problem, EXPAND_FIRST, key=dotted(original, *path))


def as_section(section: Any) -> DictConfig:
    if isinstance(section, DictConfig):
        return section
    if isinstance(section, Mapping) or dataclasses.is_dataclass(section):
        content = dict(section) if isinstance(section, Mapping) else section
        return DictConfig(content, flags={"allow_objects": True})
    problem = f"a dataset section must be a mapping, not {type(section).__name__}"
    raise CfgkitError(problem, "pass the section that holds the list, such as cfg.model.validation_ds")

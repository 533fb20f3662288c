"""One config for each entry of a section's list."""

from collections import Counter
from enum import Enum
from typing import Any

from omegaconf import DictConfig, OmegaConf, flag_override
from omegaconf.errors import OmegaConfBaseException

from cfgkit._compat.omegaconf_internals import copy_in_place_of, key_path, put
from cfgkit.datasets.items import Dataset
from cfgkit.datasets.listing import NAME, Listing
from cfgkit.datasets.misspelling import check_settings
from cfgkit.datasets.monitored import INDEX_KEYS
from cfgkit.datasets.names import DEFAULT_NAME, distinct_names, name_of
from cfgkit.datasets.path_values import is_path, is_surely_path
from cfgkit.datasets.printed import PrintedList, replace_printed_list
from cfgkit.datasets.values import Path, keys_of, literal, peek, texts_in, value_at
from cfgkit.errors import CfgkitError
from cfgkit.plumbing.wording import counted, first_line
from cfgkit.syntax.interpolations import rewrite_references, spell, target_of
from cfgkit.syntax.resolving import dotted, is_list, read


def single_dataset(config: DictConfig, launch: str, *, expanding: bool) -> Dataset:
    """The dataset of a section that has no list, or whose list is not to be looped over."""
    if expanding and (given := _listed_names(config, 1)):
        put(config, NAME, literal(given[0]))
        return Dataset(given[0], config)
    path, name = _first_path(config, launch), peek(config, NAME)
    if path is None and isinstance(name, str) and name.strip():
        return Dataset(name, config)
    return Dataset(name_of(path or DEFAULT_NAME), config)


def _first_path(config: DictConfig, launch: str) -> str | None:
    paths = [
        (name, value) for _, _, name, value in texts_in(config) if name != NAME and is_path(value, launch)
    ]
    sure = [(name, value) for name, value in paths if is_surely_path(value, name, launch)]
    # The section's own keys come before those of, say, its augmentations.
    sure.sort(key=lambda each: each[0] not in config)
    paths = sure or [(name, value) for name, value in paths if peek(config, name) == value]
    return str(paths[0][1]) if paths else None


def lists_of(section: DictConfig, listing: Listing) -> list[Path]:
    """The keys whose values are dealt out to the datasets."""
    paths: list[Path] = [column.path for column in listing.columns]
    return paths if (NAME,) in paths or not is_list(peek(section, NAME)) else [*paths, (NAME,)]


def each_dataset(
    section: DictConfig, template: DictConfig, listing: Listing, printed: list[PrintedList], launch: str
) -> list[Dataset]:
    """`template` is a copy of the section, from which each dataset's config is copied in turn."""
    paths, count = [column.path for column in listing.columns], len(listing.columns[0].entries)
    listed = None if (NAME,) in paths else _listed_names(section, count)
    # Take the lists out, or each of n datasets would copy a list of n entries.
    for path in [*paths, *([(NAME,)] if listed else [])]:
        _set(template, path, None)
    # A name such as `name: mnli` is a setting that all datasets share.
    keeps_name = listing.names is None and peek(template, NAME) is not None
    configs, given = [], dict(enumerate(listed or listing.names or ()))
    for index in range(count):
        config = copy_in_place_of(template, section)
        configs.append(config)
        if listed:
            put(config, NAME, literal(listed[index]))
        for path, entries in listing.columns:
            if not isinstance(entry := entries[index], dict | DictConfig):
                _set(config, path, literal(entry))
                continue
            if listing.names is None and NAME in keys_of(entry) and (name := read(entry, NAME)) is not None:
                given[index] = _checked_name(name, dotted(entry, NAME))
            _lay_over(config, entry, path, given.get(index), keeps_name=keeps_name)
        for each in printed:
            replace_printed_list(config, each)
    if repeated := [name for name, count in Counter(given.values()).items() if count > 1]:
        raise CfgkitError(f"two datasets are named {repeated[0]!r}", "rename one", key=dotted(section))
    unnamed = [config for index, config in enumerate(configs) if index not in given]
    derived = iter(distinct_names(_sources(unnamed, paths, launch), given.values()))
    return [Dataset(given.get(index) or next(derived), config) for index, config in enumerate(configs)]


def _set(config: DictConfig, path: Path, value: Any) -> None:
    put(value_at(config, path[:-1]), path[-1], value)


def _sources(configs: list[DictConfig], paths: list[tuple[str, ...]], launch: str) -> list[str]:
    """The texts that names are made from. Of lists in step, the first that tells the datasets apart."""
    choices = [
        [_source(value_at(config, path)) or _first_path(config, launch) or DEFAULT_NAME for config in configs]
        for path in sorted(paths, key=lambda path: path != (NAME,))
    ]
    return max(choices, key=lambda sources: len(set(sources)))


def _source(value: Any) -> str | None:
    """The text that a dataset's name is made from. For a list of shards, that is the first."""
    while is_list(value):
        value = peek(value, 0) if len(value) else None
    return None if value is None else value.name if isinstance(value, Enum) else str(value)


def _listed_names(section: DictConfig, count: int) -> list[str] | None:
    names, where = peek(section, NAME), dotted(section, NAME)
    if not is_list(names) or not names:
        return None
    if len(names) != count:
        problem = f"has {counted(len(names), 'name')} for {counted(count, 'dataset')}"
        raise CfgkitError(problem, "give one for each, and check that `ds_item` names the list", key=where)
    return [_checked_name(read(names, index), f"{where}.{index}") for index in keys_of(names)]


def _checked_name(name: Any, key: str) -> str:
    if not isinstance(name, str | int | float) or not str(name).strip():
        raise CfgkitError(f"{name!r} cannot name a dataset", "use a word", key=key)
    return str(name)


def _lay_over(config: DictConfig, entry: Any, path: Path, name: str | None, *, keeps_name: bool) -> None:
    """Merge an entry that is a mapping, such as `{name: long, batch_size: 4}`, over its config."""
    if isinstance(entry, DictConfig):
        settings = _rehomed(OmegaConf.to_container(entry), key_path(entry), 0)
    else:
        settings = literal(entry)
    if found := [key for key in INDEX_KEYS if key in settings]:
        raise CfgkitError("has no effect in an entry", "move it to the section", key=dotted(entry, found[0]))
    check_settings(config, settings, dotted(entry))
    _set(config, path, settings.pop(path[0], literal(name)) if len(path) == 1 else literal(name))
    if keeps_name:
        settings.pop(NAME, None)
    try:
        with flag_override(config, ["struct", "readonly"], [False, False]):
            config.merge_with(settings)
    except (OmegaConfBaseException, TypeError) as error:
        problem = f"does not fit the section ({first_line(error)})"
        raise CfgkitError(problem, "give each setting the section's type", key=dotted(entry)) from None


def _rehomed(value: Any, path: tuple[str, ...], depth: int) -> Any:
    """An entry moves up into the section, so relative references that leave it become absolute."""
    if isinstance(value, dict):
        return {key: _rehomed(each, (*path, str(key)), depth + 1) for key, each in value.items()}
    if isinstance(value, list):
        return [_rehomed(each, (*path, str(index)), depth + 1) for index, each in enumerate(value)]
    if isinstance(value, str):
        return rewrite_references(
            value, lambda found: spell(target_of(found, path)) if len(found["dots"]) > depth else None
        )
    return value

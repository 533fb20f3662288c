"""`expand_datasets`: from a section that lists datasets to one config for each."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextvars import ContextVar
from enum import Enum
from typing import Any, NamedTuple, overload

from omegaconf import DictConfig, ListConfig, OmegaConf, flag_override
from omegaconf.errors import OmegaConfBaseException

from cfgkit._compat.omegaconf_internals import behind_view, copy_in_place_of, discard, key_path, put
from cfgkit.datasets.listing import INDEX_KEYS, NAME, Listing, find_listing
from cfgkit.datasets.names import DEFAULT_NAME, distinct_names, name_of
from cfgkit.datasets.paths import anchor_paths, is_path, is_surely_path, launch_directory
from cfgkit.datasets.values import is_list, keys_of, literal, peek, texts_in
from cfgkit.errors import CfgkitError
from cfgkit.resolving import dotted, read
from cfgkit.syntax.interpolations import rewrite_references, spell, target_of

_naming: ContextVar[tuple[str, ...]] = ContextVar("sections being named", default=())


class Dataset(NamedTuple):
    name: str
    config: DictConfig


class Datasets(Sequence[Dataset]):
    """The datasets of a section, in order. `monitored` is the index of the one that counts."""

    def __init__(self, items: Iterable[Dataset], monitored: int = 0) -> None:
        self._items = tuple(items)
        self.monitored = monitored

    @property
    def names(self) -> list[str]:
        return [item.name for item in self._items]

    @overload
    def __getitem__(self, index: int) -> Dataset: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Dataset]: ...
    def __getitem__(self, index: int | slice) -> Dataset | Sequence[Dataset]:
        return self._items[index]

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return f"Datasets({self.names}, monitored={self.monitored})"

    def __str__(self) -> str:
        return f"{', '.join(self.names)} (monitored: {self[self.monitored].name})"


def expand_datasets(section: Any) -> Datasets:
    """One named, independent config for each dataset of a section such as `cfg.model.validation_ds`."""
    section, launch = as_section(section), launch_directory()
    index_key, choice = monitor_choice(section)
    listing = None if turns_off(choice) else find_listing(section, launch)
    template = copy_in_place_of(section, section)
    for key in INDEX_KEYS:
        discard(template, key)
    if listing is None:
        items = [_whole(template, launch, expanding=not turns_off(choice))]
    else:
        items = _each(section, template, listing, launch)
    for item in items:
        anchor_paths(item.config, launch, listing.path[-1] if listing and listing.detected else None)
    return Datasets(items, _monitored(choice, [item.name for item in items], dotted(section, index_key)))


def dataset_names(root: Any, key: str) -> ListConfig:
    """What `${cfgkit.dataset_names:KEY}` gives."""
    if key in _naming.get():  # the section itself uses the resolver
        raise CfgkitError("its names depend on themselves", "write the names out", key=key)
    token = _naming.set((*_naming.get(), key))
    try:
        return ListConfig(literal(expand_datasets(select_section(behind_view(root), key)).names))
    finally:
        _naming.reset(token)


def select_section(root: Any, key: str) -> DictConfig:
    try:
        section = OmegaConf.select(root, str(key), throw_on_missing=True)
    except OmegaConfBaseException as error:
        raise CfgkitError(str(error).splitlines()[0], "give the section a value", key=key) from None
    if not isinstance(section, DictConfig):
        raise CfgkitError("is no dataset section", "give a key such as model.validation_ds", key=key)
    return section


def as_section(section: Any) -> DictConfig:
    if isinstance(section, DictConfig):
        return section
    if isinstance(section, Mapping) or dataclasses.is_dataclass(section):
        content = dict(section) if isinstance(section, Mapping) else section
        return DictConfig(content, flags={"allow_objects": True})
    problem = f"a dataset section must be a mapping, not {type(section).__name__}"
    raise CfgkitError(problem, "pass the section that holds the list, such as cfg.model.validation_ds")


def monitor_choice(section: DictConfig) -> tuple[str, Any]:
    """The key that picks the monitored dataset, and its value."""
    keys = INDEX_KEYS[::-1] if "test" in "".join(key_path(section)[-1:]) else INDEX_KEYS
    return next(((key, value) for key in keys if (value := read(section, key)) is not None), (keys[0], None))


def turns_off(choice: Any) -> bool:
    return bool(re.fullmatch(r"-[1-9]\d*", str(choice)))


def _monitored(choice: Any, names: list[str], key: str) -> int:
    if choice is None or turns_off(choice):
        return 0
    if type(choice) is int and choice < len(names):
        return choice
    if type(choice) in (int, str):
        text = str(choice)
        if text in names:
            return names.index(text)
        if text.isdecimal() and int(text) < len(names):
            return int(text)
        if name_of(text) in names:  # as the list spells it: dev-clean
            return names.index(name_of(text))
    remedy = f"use an index from 0 to {len(names) - 1}, or one of {', '.join(names)}"
    raise CfgkitError(f"{choice!r} picks no dataset", remedy, key=key)


def _whole(config: DictConfig, launch: str, *, expanding: bool) -> Dataset:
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


def _each(section: DictConfig, template: DictConfig, listing: Listing, launch: str) -> list[Dataset]:
    key = listing.path[-1]
    listed = None if listing.path == (NAME,) else _listed_names(section, len(listing.entries))
    # Without the lists, a copy costs the same however many datasets there are.
    put(_holder(template, listing), key, None)
    if listed:
        put(template, NAME, None)
    configs, given, sources = [], {}, []
    for index, entry in enumerate(listing.entries):
        config = copy_in_place_of(template, section)
        configs.append(config)
        if listed:
            given[index] = listed[index]
            put(config, NAME, literal(listed[index]))
        if isinstance(entry, dict | DictConfig):
            if (name := read(entry, NAME) if NAME in keys_of(entry) else None) is not None:
                given[index] = _checked_name(name, dotted(entry, NAME))
            _lay_over(config, entry, listing, given.get(index))
        else:
            put(_holder(config, listing), key, literal(entry))
        if index not in given:
            sources.append(_source(peek(_holder(config, listing), key)) or _first_path(config, launch))
    if repeated := [name for name, count in Counter(given.values()).items() if count > 1]:
        raise CfgkitError(f"two datasets are named {repeated[0]!r}", "rename one", key=dotted(section))
    derived = iter(distinct_names([source or DEFAULT_NAME for source in sources], given.values()))
    return [Dataset(given.get(index) or next(derived), config) for index, config in enumerate(configs)]


def _holder(config: DictConfig, listing: Listing) -> Any:
    for key in listing.path[:-1]:
        config = config[key]
    return config


def _source(value: Any) -> str | None:
    while is_list(value):
        value = peek(value, 0) if len(value) else None
    return None if value is None else value.name if isinstance(value, Enum) else str(value)


def _listed_names(section: DictConfig, count: int) -> list[str] | None:
    names, where = peek(section, NAME), dotted(section, NAME)
    if not is_list(names) or not names:
        return None
    if len(names) != count:
        problem = f"has {len(names)} name{'s' * (len(names) > 1)} for {count} dataset{'s' * (count > 1)}"
        raise CfgkitError(problem, "give one for each, and check that `ds_item` names the list", key=where)
    return [_checked_name(read(names, index), f"{where}.{index}") for index in keys_of(names)]


def _checked_name(name: Any, key: str) -> str:
    if not isinstance(name, str | int | float) or not str(name).strip():
        raise CfgkitError(f"{name!r} cannot name a dataset", "use a word", key=key)
    return str(name)


def _lay_over(config: DictConfig, entry: Any, listing: Listing, name: str | None) -> None:
    if isinstance(entry, DictConfig):
        settings = _rehomed(OmegaConf.to_container(entry), key_path(entry), 0)
    else:
        settings = literal(entry)
    if found := [key for key in INDEX_KEYS if key in settings]:
        raise CfgkitError("has no effect in an entry", "move it to the section", key=dotted(entry, found[0]))
    own = settings.pop(listing.path[0], literal(name)) if len(listing.path) == 1 else literal(name)
    put(_holder(config, listing), listing.path[-1], own)
    try:
        with flag_override(config, ["struct", "readonly"], [False, False]):
            config.merge_with(settings)
    except (OmegaConfBaseException, TypeError) as error:
        problem = f"does not fit the section ({str(error).splitlines()[0]})"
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

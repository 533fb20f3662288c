"""Which key of a section lists its datasets."""

import os
from typing import Any, NamedTuple

from omegaconf import DictConfig, OmegaConf

from cfgkit.datasets.misspelling import check_spelling
from cfgkit.datasets.paths import SUFFIX, as_text, is_path, is_surely_path, looks_like_path
from cfgkit.datasets.values import keys_of, peek
from cfgkit.errors import CfgkitError
from cfgkit.resolving import dotted, is_list, read

DS_ITEM, NAME = "ds_item", "name"


class Listing(NamedTuple):
    path: tuple[str, ...]  # of the key, from the section
    entries: list[Any]
    is_list: bool
    detected: bool = False  # found by its paths, and not named by `ds_item`


def find_listing(section: DictConfig, launch: str) -> Listing | None:
    choice = read(section, DS_ITEM)
    if choice is None:
        return _detect(section, launch)
    path = _named_key(section, choice)
    if path is None:
        if isinstance(choice, str) and not is_surely_path(choice, DS_ITEM, launch):
            check_spelling(section, DS_ITEM, choice)
        path = (DS_ITEM,)
    value: Any = section
    for key in path:
        value = read(value, key)
    entries = _entries(value) if is_list(value) else [value]
    where = dotted(section, *path)
    if not entries or any(entry is None or entry == "" for entry in entries):
        problem = "has an empty entry" if is_list(value) and entries else "lists no dataset"
        raise CfgkitError(problem, "name a dataset, or set the whole section to null", key=where)
    values = _values(entries, path[-1], only_own=True)
    if any(is_surely_path(each, path[-1], launch) for each in values):
        _refuse_absent(values, where, launch, "correct the path")
    return Listing(path, entries, is_list(value))


def _named_key(section: DictConfig, choice: Any) -> tuple[str, ...] | None:
    if not isinstance(choice, str):
        return None
    if choice in keys_of(section):
        return (choice,)
    *parents, last = choice.split(".")
    holder: Any = section
    for key in parents:
        holder = peek(holder, key) if isinstance(holder, DictConfig) else None
    return (*parents, last) if isinstance(holder, DictConfig) and last in keys_of(holder) else None


def _entries(value: Any) -> list[Any]:
    return [read(value, index) for index in keys_of(value)]


def _values(entries: Any, key: str, *, only_own: bool = False, depth: int = 0) -> list[Any]:
    """What each entry would put under `key`. An entry may be a list, as for sharded data."""
    values = []
    for index in keys_of(entries):
        entry = peek(entries, index)
        if isinstance(entry, dict | DictConfig):
            entry = peek(entry, key)
            if entry is None and only_own:
                continue
        values += _values(entry, key, depth=depth + 1) if is_list(entry) and depth < 2 else [entry]
    return values


def _refuse_absent(values: list[Any], where: str, launch: str, remedy: str) -> None:
    if absent := [repr(as_text(each) or each) for each in values if not is_path(each, launch)]:
        verb = "does" if len(absent) == 1 else "do"
        raise CfgkitError(f"{', '.join(absent)} {verb} not exist (seen from {launch})", remedy, key=where)


def _detect(section: DictConfig, launch: str) -> Listing | None:
    """Without `ds_item`, the datasets are those of the section's one list of paths."""
    lists: dict[int, tuple[str, Any]] = {}
    # Where one key only refers to another's list, the one that holds it counts.
    for key in sorted(keys_of(section), key=lambda key: OmegaConf.is_interpolation(section, key)):
        if isinstance(key, str) and key != NAME and is_list(value := peek(section, key)):
            lists.setdefault(id(value), (key, value))
    values = {key: _values(value, key) for key, value in lists.values()}
    keys = [key for key in values if _lists_paths(values[key], key, launch)]
    if len(keys) > 1:
        problem = f"{' and '.join(f'`{key}`' for key in keys)} each list paths"
        raise CfgkitError(problem, f"say which to loop over, as in `ds_item: {keys[0]}`", key=dotted(section))
    keys = keys or [key for key in values if _lists_absent_files(values[key], launch)]
    if not keys:
        return None
    entries = _entries(read(section, keys[0]))
    remedy = "correct the path, or name the key that lists the datasets with `ds_item`"
    _refuse_absent(values[keys[0]], dotted(section, keys[0]), launch, remedy)
    return Listing((keys[0],), entries, is_list=True, detected=True)


def _lists_paths(values: list[Any], key: str, launch: str) -> bool:
    found = [each for each in values if is_path(each, launch)]
    # One label of many may happen to be the name of a folder.
    return bool(found) and (
        2 * len(found) >= len(values)
        or all(map(looks_like_path, values))
        or any(is_surely_path(each, key, launch) for each in found)
    )


def _lists_absent_files(values: list[Any], launch: str) -> bool:
    """Such as `[data/dev.jsno]`, where the folder is there and the file is not."""
    texts = list(map(as_text, values))
    return bool(texts) and all(
        SUFFIX.search(text) and is_path(os.path.dirname(text), launch) for text in texts
    )

"""Sections that can be read as one dataset or as several. Each stops, and shows how to write both."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from omegaconf import DictConfig, OmegaConf

from cfgkit._compat.omegaconf_internals import child_containers
from cfgkit.datasets.monitored import INDEX_KEYS, index_key_of
from cfgkit.datasets.path_values import is_surely_path, looks_like_path
from cfgkit.datasets.values import Path, keys_of, peek, value_at
from cfgkit.errors import CfgkitError
from cfgkit.syntax.resolving import dotted, is_list

SPLIT_KEYS = ("split", "splits")


def refuse_listed_splits(section: DictConfig, looped: Any, path: tuple[str, ...] = ()) -> None:
    """For a section without `ds_item`. `looped` is its list of paths, if it has one."""
    holder = value_at(section, path)
    for key in SPLIT_KEYS:
        words = _items(value := peek(holder, key))
        if value != looped and len(words) > 1 and all(isinstance(each, str | DictConfig) for each in words):
            raise CfgkitError(
                f"lists {len(words)} splits, which may be one dataset each or one together",
                f"add `ds_item: {'.'.join((*path, key))}` for one each, "
                f"or `{index_key_of(section)}: -1` for one together",
                key=dotted(holder, key),
            )
    for key, child in child_containers(holder):
        if isinstance(key, str) and isinstance(peek(holder, key), DictConfig) and child is holder[key]:
            refuse_listed_splits(section, looped, (*path, key))


def refuse_alike_mappings(section: DictConfig) -> None:
    """For a section without `ds_item`, such as `{wiki: {path: …}, code: {path: …}}`."""
    parts = {key: peek(section, key) for key in keys_of(section) if key not in INDEX_KEYS}
    parts = {key: value for key, value in parts.items() if value is not None}
    if len(parts) < 2 or not all(isinstance(value, DictConfig) for value in parts.values()):
        return
    if all(_are_alike(*pair) for pair in combinations(parts.values(), 2)):
        raise CfgkitError(
            f"{' and '.join(f'`{key}`' for key in parts)} may be one dataset each, or the parts of one",
            "for one each, move them under `sets:` and add `ds_item: sets`; "
            f"for one, add `{index_key_of(section)}: -1`",
            key=dotted(section),
        )


def _are_alike(one: DictConfig, other: DictConfig) -> bool:
    """A dataset and its sampler may both have a `_target_`, and are not alike for that."""
    shared = set(keys_of(one)) & set(keys_of(other))
    if peek(one, "_target_") != peek(other, "_target_"):
        shared -= {"_target_", "_partial_"}
    return bool(shared) and 2 * len(shared) >= min(len(one), len(other))


def refuse_paired_files(section: DictConfig, path: tuple[str, ...], looped: Any, launch: str) -> None:
    """Beside the list at `path`, a list of as many files may go in step with it, as `tgt` does with `src`."""
    for place in _places_beside(section, path):
        holder, key = value_at(section, place[:-1]), place[-1]
        files = _items(value := peek(holder, key))
        is_looped = place == path or (OmegaConf.is_interpolation(holder, key) and value == looped)
        if is_looped or key == "name" or len(files) != len(looped) or len(files) < 2:
            continue
        if all(_is_file(each, str(key), launch) for each in files):
            own, other = ".".join(path), ".".join(map(str, place))
            raise CfgkitError(
                f"lists as many files as `{own}` has datasets, so each may get one of them, or all",
                f"write `ds_item: [{own}, {other}]` for one each, or `ds_item: [{own}]` for all",
                key=dotted(section, other),
            )


def _places_beside(section: DictConfig, path: tuple[str, ...]) -> Iterator[Path]:
    """The keys beside each part of the path, and its likes, as `tgt.file` is for `src.file`."""
    for depth in range(len(path)):
        for key in keys_of(value_at(section, path[:depth])):
            yield (*path[:depth], key)
            alike = (*path[:depth], key, *path[depth + 1 :])
            holder = value_at(section, alike[:-1])
            if path[depth + 1 :] and isinstance(holder, DictConfig) and is_list(peek(holder, alike[-1])):
                yield alike


def _is_file(value: Any, key: str, launch: str) -> bool:
    if is_list(value):  # shards
        return any(_is_file(each, key, launch) for each in _items(value) if not is_list(each))
    return looks_like_path(value) or is_surely_path(value, key, launch)


def _items(value: Any) -> list[Any]:
    return [peek(value, index) for index in keys_of(value)] if is_list(value) else []

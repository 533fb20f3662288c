"""Giving a section back the references that `instantiate` or `OmegaConf.resolve` took from it.

In a job, Hydra still has the section as it was composed. A reference is put back only where it gives
the very value that the section has now, so what the app has changed stays changed.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from omegaconf import Container, DictConfig, OmegaConf

from cfgkit._compat.omegaconf_internals import (
    child_containers,
    copy_in_place_of,
    flags_of,
    key_path,
    put,
    set_flags,
    stand_in_for,
)
from cfgkit.datasets.values import Path, keys_of, literal, peek, readable_values, written_texts
from cfgkit.syntax.interpolations import REFERENCE
from cfgkit.syntax.resolving import dotted, read

_FLAGS = ("struct", "readonly", "allow_objects")


class Restored(NamedTuple):
    section: DictConfig
    original: DictConfig
    # The values that are as the user wrote them, and those that `instantiate` has made objects of.
    confirmed: set[Path]
    built: list[Path]


def restore(section: DictConfig, composed: DictConfig) -> Restored | None:
    """None unless one mapping of the composed config fits the section best."""
    found = [_restore_from(section, each) for each in _mappings_like(section, composed)]
    found = [each for each in found if key_path(each.original) == key_path(section)] or found
    most = max((len(each.confirmed) for each in found), default=0)
    best = [each for each in found if len(each.confirmed) == most]
    written = [OmegaConf.to_container(each.section) for each in best]
    return best[0] if most and all(each == written[0] for each in written) else None


def resolve_again(config: DictConfig, section: DictConfig) -> None:
    """Make one dataset's config as final as the `section` that the user gave, and put it in its place."""
    references = [
        (holder, key, read(holder, key))
        for holder, key, text in written_texts(config)
        if REFERENCE.search(text)
    ]
    for holder, key, value in references:
        put(holder, key, literal(value))
    stand_in_for(config, section)


def _mappings_like(section: DictConfig, node: Container) -> Iterator[DictConfig]:
    # The app may have added or removed a key.
    if isinstance(node, DictConfig) and len(set(keys_of(node)) ^ set(keys_of(section))) <= len(section) // 2:
        yield node
    for key, child in child_containers(node):
        if dotted(node, key) != "hydra":
            yield from _mappings_like(section, child)


def _restore_from(section: DictConfig, original: DictConfig) -> Restored:
    copy = copy_in_place_of(section, original)
    set_flags(copy, dict.fromkeys(_FLAGS, False) | flags_of(section, inherited=True))
    restored = Restored(copy, original, set(), [])
    _put_back(copy, OmegaConf.to_container(original), (), restored)
    return restored


def _put_back(holder: Any, written: Any, path: Path, restored: Restored) -> None:
    for key in set(keys_of(holder)) & set(keys_of(written)):
        now, then, here = peek(holder, key), written[key], (*path, key)
        if isinstance(then, str) and REFERENCE.search(then):
            value = readable_values(now)
            put(holder, key, then)
            if _same(readable_values(peek(holder, key)), value):
                restored.confirmed.add(here)
            else:
                put(holder, key, literal(value))
        elif _same(readable_values(now), then):
            restored.confirmed.add(here)
        elif isinstance(then, dict) and "_target_" in then and not _has_target(now):
            restored.built.append(here)
        elif OmegaConf.is_config(now) and isinstance(then, dict | list | tuple):
            _put_back(now, then, here, restored)


def _has_target(value: Any) -> bool:
    return isinstance(value, DictConfig) and "_target_" in keys_of(value)


def _same(one: Any, other: Any) -> bool:
    """By their text, since an object such as an array may have no plain answer to `==`."""
    return repr(one) == repr(other)

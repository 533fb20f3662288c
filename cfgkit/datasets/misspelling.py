"""A `ds_item` that names no key is a dataset's name, unless it is a slip for a key."""

import warnings
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from omegaconf import DictConfig

from cfgkit._compat.omegaconf_internals import child_containers
from cfgkit.datasets.monitored import INDEX_KEYS
from cfgkit.datasets.values import keys_of, peek, written_texts
from cfgkit.errors import CfgkitError, CfgkitWarning
from cfgkit.resolving import dotted, is_list

# How alike two words must be. `test` and `text` reach 0.75, and `fold` and `folds` 0.89.
_LIKE_A_LIST, _LIKE_ONE_VALUE = 0.7, 0.8


def check_spelling(section: DictConfig, key: str, choice: str) -> None:
    """`choice`, the value of `key`, names no key. Beside a list that it resembles, that is an error."""
    if any(f"{key}}}" in text for _, _, text in written_texts(section)):
        return  # the section uses it as a value, as in `data/${.ds_item}.csv`
    keys = [(path, value) for path, value in _keys_in(section) if path not in (key, *INDEX_KEYS)]
    for path, value in sorted(keys, key=lambda each: -_likeness(choice, each[0])):
        likeness = _likeness(choice, path)
        mistake = CfgkitError(
            f"{choice!r} names no key, and you probably meant `{path}`",
            f"write `{key}: {path}`, or `{key}: [{choice}]` for one dataset of that name",
            key=dotted(section, key),
        )
        if is_list(value) and likeness >= _LIKE_A_LIST:
            raise mistake
        if isinstance(value, str) and likeness >= _LIKE_ONE_VALUE:
            warnings.warn(str(mistake), CfgkitWarning, stacklevel=2)
            return


def _likeness(choice: str, path: str) -> float:
    """A plain word is held against the last part of a path, so `splits` is like `dataset.splits`."""
    word, name = choice.lower(), path.lower()
    if "." not in word:
        name = name.rpartition(".")[2]
    return SequenceMatcher(None, word, name).ratio()


def _keys_in(config: DictConfig, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key in keys_of(config):
        yield f"{prefix}{key}", peek(config, key)
    for key, child in child_containers(config):
        if isinstance(child, DictConfig) and isinstance(peek(config, key), DictConfig):
            yield from _keys_in(child, f"{prefix}{key}.")

"""Words that name no key of a section, but are a slip for one."""

import re
import warnings
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from omegaconf import DictConfig

from cfgkit._compat.omegaconf_internals import child_containers
from cfgkit.datasets.monitored import INDEX_KEYS
from cfgkit.datasets.values import keys_of, peek, written_texts
from cfgkit.errors import CfgkitError, CfgkitWarning
from cfgkit.syntax.resolving import dotted, is_list

# How alike two words must be. `test` and `text` reach 0.75, and `fold` and `folds` 0.89.
_LIKE_A_LIST, _LIKE_ONE_VALUE = 0.7, 0.8


def uses_as_value(section: DictConfig, key: str) -> bool:
    """As in `data/${.ds_item}.csv`. A resolved section has the printed list there."""
    value = peek(section, key)
    signs = [f"{key}}}", *([str(value)] if is_list(value) else [])]
    return any(sign in text for _, _, text in written_texts(section) for sign in signs)


def check_settings(section: DictConfig, settings: dict[Any, Any], where: str) -> None:
    """An entry may add keys to its section, but `batchsize` beside `batch_size` would change nothing."""
    known = keys_of(section)
    for key, value in settings.items():
        if key in known:
            if isinstance(value, dict) and isinstance(inner := peek(section, key), DictConfig):
                check_settings(inner, value, f"{where}.{key}")
            continue
        meant = [each for each in known if each not in settings and _is_slip(str(key), str(each))]
        if meant and not uses_as_value(section, f".{key}"):
            raise CfgkitError(
                f"is not in the section, and you probably meant `{meant[0]}`",
                f"correct it, or add `{key}: null` to the section",
                key=f"{where}.{key}",
            )


def _is_slip(typed: str, key: str) -> bool:
    """Whether one letter is missing, added, wrong or out of place. `size_x` is no slip for `size_y`."""
    one, other = (re.sub(r"[-_ ]", "", each.lower()) for each in (typed, key))
    if one == other:
        return True
    differing = set(typed.split("_")) ^ set(key.split("_"))
    if max(map(len, differing), default=0) < 4 or re.sub(r"\d", "", one) == re.sub(r"\d", "", other):
        return False
    if len(one) == len(other) and len(one) < 6:  # `mode` and `node`, `text` and `test`
        return sorted(one) == sorted(other)
    return bool(_shortened(one) & _shortened(other))


def _shortened(word: str) -> set[str]:
    return {word, *(word[:index] + word[index + 1 :] for index in range(len(word)))}


def check_spelling(section: DictConfig, key: str, choice: str) -> None:
    """`choice`, the value of `key`, names no key. Beside a list that it resembles, that is an error."""
    if uses_as_value(section, key):
        return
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

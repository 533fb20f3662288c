"""Which dataset, or which average, `val_dl_idx` or `test_dl_idx` picks."""

import math
import re
import warnings
from collections.abc import Mapping
from typing import Any

from omegaconf import DictConfig

from cfgkit._compat.omegaconf_internals import key_path
from cfgkit.datasets.items import Monitored
from cfgkit.datasets.names import name_of
from cfgkit.datasets.values import keys_of, peek, readable_values, value_at
from cfgkit.errors import CfgkitError, CfgkitWarning
from cfgkit.syntax.resolving import dotted, is_list, read

INDEX_KEYS = ("val_dl_idx", "test_dl_idx")
_MEAN = "mean"


def index_key_of(section: DictConfig) -> str:
    return INDEX_KEYS[1] if "test" in "".join(key_path(section)[-1:]) else INDEX_KEYS[0]


def monitor_choice(section: DictConfig) -> tuple[str, Any]:
    """The key that picks the monitored dataset, and its value."""
    keys = [index_key_of(section), *INDEX_KEYS]
    return next(((key, value) for key in keys if (value := read(section, key)) is not None), (keys[0], None))


def turns_off(choice: Any) -> bool:
    return bool(re.fullmatch(r"-[1-9]\d*", str(choice)))


def refuse_negative_entry(section: DictConfig, key: str, choice: Any) -> None:
    """`val_dl_idx: -5` beside `snr: [-5, 0, 5]`. The usual way to turn the loop off, -1, stays that."""
    named = peek(section, "ds_item")
    entries = value_at(section, tuple(named.split("."))) if isinstance(named, str) else named
    if str(choice) != "-1" and is_list(entries) and str(choice) in map(str, readable_values(entries)):
        raise CfgkitError(
            f"{choice} is one of the datasets, but a negative index turns the loop off",
            f"write {name_of(str(choice))} for that dataset, or -1 for no loop",
            key=dotted(section, key),
        )


def find_monitored(choice: Any, names: list[str], key: str) -> Monitored:
    if isinstance(choice, Mapping):
        weights = _weights(choice, names, key)
    elif choice == _MEAN and _MEAN not in names:
        weights = dict.fromkeys(names, 1.0)
    else:
        return _index(choice, names, key)
    counting = [name for name, weight in weights.items() if weight]
    return names.index(counting[0]) if len(counting) == 1 else weights


def _weights(choice: Mapping[Any, Any], names: list[str], key: str) -> dict[str, float]:
    weights: dict[str, float] = {}
    for written in keys_of(choice):
        name = str(written) if str(written) in names else name_of(str(written))
        weight, where = read(choice, written), f"{key}.{written}"
        if name not in names or name in weights:
            raise CfgkitError("names no further dataset", f"use each of {', '.join(names)} once", key=where)
        if type(weight) not in (int, float) or not 0 <= weight < math.inf:
            raise CfgkitError(f"{weight!r} is no weight", "use a number that is 0 or more", key=where)
        weights[name] = float(weight)
    if absent := [name for name in names if name not in weights]:
        problem = f"has no weight for {', '.join(absent)}"
        raise CfgkitError(problem, "give each dataset one; 0 leaves it out of the mean", key=key)
    if not any(weights.values()):
        raise CfgkitError("has only weights of 0", "give a dataset a weight above 0", key=key)
    return {name: weights[name] for name in names}


def _index(choice: Any, names: list[str], key: str) -> int:
    if choice is None or turns_off(choice):
        return 0
    if type(choice) is int and choice < len(names):
        if str(choice) in names and names[choice] != str(choice):
            problem = f"{choice} is taken as a position, which is the dataset {names[choice]!r}"
            remedy = (
                f"for the dataset named {choice}, write {names.index(str(choice))}, or '{choice}' in quotes"
            )
            warnings.warn(str(CfgkitError(problem, remedy, key=key)), CfgkitWarning, stacklevel=3)
        return choice
    if type(choice) in (int, str):
        text = str(choice)
        if text in names:
            return names.index(text)
        if text.isdecimal() and int(text) < len(names):
            return int(text)
        if name_of(text) in names:  # as the list spells it: dev-clean
            return names.index(name_of(text))
    remedy = f"use an index from 0 to {len(names) - 1}, one of {', '.join(names)}, or {_MEAN}"
    raise CfgkitError(f"{choice!r} picks no dataset", remedy, key=key)

"""Which dataset `val_dl_idx` or `test_dl_idx` picks."""

import re
import warnings
from typing import Any

from omegaconf import DictConfig

from cfgkit._compat.omegaconf_internals import key_path
from cfgkit.datasets.names import name_of
from cfgkit.errors import CfgkitError, CfgkitWarning
from cfgkit.resolving import read

INDEX_KEYS = ("val_dl_idx", "test_dl_idx")


def monitor_choice(section: DictConfig) -> tuple[str, Any]:
    """The key that picks the monitored dataset, and its value."""
    keys = INDEX_KEYS[::-1] if "test" in "".join(key_path(section)[-1:]) else INDEX_KEYS
    return next(((key, value) for key in keys if (value := read(section, key)) is not None), (keys[0], None))


def turns_off(choice: Any) -> bool:
    return bool(re.fullmatch(r"-[1-9]\d*", str(choice)))


def monitored_index(choice: Any, names: list[str], key: str) -> int:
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
    remedy = f"use an index from 0 to {len(names) - 1}, or one of {', '.join(names)}"
    raise CfgkitError(f"{choice!r} picks no dataset", remedy, key=key)

"""Check the arguments that `load` and `load_checkpoint` share."""

import os
from collections.abc import Iterable
from pathlib import Path

from cfgkit.errors import CfgkitError
from cfgkit.legacy import dialects
from cfgkit.legacy.settings import Settings


def path_of(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise CfgkitError(f"{path!r} is no path", "give the file's path")
    return Path(os.path.expanduser(path))


def hydra_settings(dialect: str | None, keep: Iterable[str], objects: Iterable[str]) -> Settings:
    if dialect not in (None, *dialects.HYDRA):
        problem = f"the dialect {dialect!r} is no release of Hydra"
        raise CfgkitError(problem, "use one of " + ", ".join(dialects.HYDRA))
    return Settings(dialect or "", objects=_keys("objects", objects), keep=_keys("keep", keep))


def _keys(name: str, given: Iterable[str]) -> tuple[str, ...]:
    """As in `.cfgkit.yaml`, one key need not be in a list."""
    keys = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    if not all(isinstance(key, str) for key in keys):
        raise CfgkitError(f"{name}={given!r} is not a list of keys", f'write {name}=["a.b", "c"]')
    return keys

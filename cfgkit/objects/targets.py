"""The pieces of a config that `instantiate` turns back into exactly the value that they came from."""

import sys
from functools import reduce
from typing import Any
from urllib.parse import quote

from cfgkit._compat.differences import HYDRA_1_4
from cfgkit.syntax.resolving import literal_text

TARGET = "_target_"
HYDRAS_KEYS = (TARGET, "_args_", "_convert_", "_partial_", "_recursive_")


def name_of(target: Any) -> str:
    return f"{getattr(target, '__module__', None)}.{getattr(target, '__qualname__', None)}"


def import_path(target: Any) -> str | None:
    """None for a lambda, a bound method, or a class that was defined inside a function."""
    try:
        found = reduce(getattr, target.__qualname__.split("."), sys.modules[target.__module__])
    except (AttributeError, KeyError):
        return None
    return name_of(target) if found == target else None


def call(path: str, *arguments: Any) -> dict[str, Any]:
    return {TARGET: path, "_args_": list(arguments), "_convert_": "all"}


def text_argument(text: str) -> Any:
    if literal_text(text) == text:
        return text
    if HYDRA_1_4:
        return literal_text(text)
    # Hydra 1.3 resolves an argument twice, so no escape survives it.
    return {TARGET: "urllib.parse.unquote", "_args_": [quote(text, safe=" /{}:,=")]}

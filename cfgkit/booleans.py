"""Booleans from text, such as an environment variable."""

from typing import Any

from cfgkit.errors import CfgkitError

_TRUE = ("y", "yes", "t", "true", "on", "1")
_FALSE = ("n", "no", "f", "false", "off", "0")


class _NotBooleanError(CfgkitError, ValueError):
    """Also a ValueError, so that `to_bool` serves as an argparse `type`."""


def to_bool(value: Any, *, strict: bool = True) -> Any:
    """True for `y yes t true on 1`, False for their opposites, in any case.

    Anything else is an error, or comes back unchanged with `strict=False`.
    """
    word = str(value).strip().lower() if isinstance(value, str | int) else None
    if word in _TRUE or word in _FALSE:
        return word in _TRUE
    if strict:
        raise _NotBooleanError(f"{value!r} is not a boolean", f"use one of {' '.join(_TRUE + _FALSE)}")
    return value

"""What RETURNN's getters did beyond giving a value its type."""

from collections.abc import Callable
from typing import Any

from cfgkit.booleans import to_bool
from cfgkit.errors import CfgkitError
from cfgkit.syntax.resolving import is_list


def to_list(value: Any, kind: Callable[[Any], Any] | None = None) -> list[Any]:
    """A list's items, one item for a scalar, and none for None. `kind`, such as `float`, converts each."""
    items = [] if value is None else list(value) if is_list(value) else [value]
    try:
        return items if kind is None else [converted(item, kind) for item in items]
    except (ValueError, TypeError) as error:
        raise CfgkitError(f"{value!r} does not fit ({error})", "correct the value") from None


def converted(item: Any, kind: Callable[[Any], Any]) -> Any:
    """Python's own `int` would cut 1.5 short, and its `bool` would take "false" as true."""
    if kind is bool:
        return bool(item) if isinstance(item, int) else to_bool(item)
    return kind(str(item) if kind is int and isinstance(item, float) else item)


def to_pair(value: Any) -> tuple[int, int]:
    """Two integers from `"50:25"` or `[50, 25]`. One integer is doubled."""
    parts = value.split(":") if isinstance(value, str) else to_list(value)
    try:
        first, second = (int(str(part)) for part in (parts * 2 if len(parts) == 1 else parts))
    except ValueError:
        raise CfgkitError(f"{value!r} is no pair of integers", "write it as in 50:25") from None
    return first, second

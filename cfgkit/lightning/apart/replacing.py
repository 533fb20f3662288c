"""Giving one object another method for a while."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from cfgkit.lightning.apart.holders import ABSENT


@contextmanager
def replaced(owner: Any, name: str, method: Callable[..., Any]) -> Iterator[None]:
    own = vars(owner).get(name, ABSENT)  # a scheduler has put its own `step` on the optimizer
    vars(owner)[name] = method
    try:
        yield
    finally:
        del vars(owner)[name]
        if own is not ABSENT:
            vars(owner)[name] = own

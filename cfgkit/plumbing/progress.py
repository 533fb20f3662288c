"""Shows on standard error how long work is going."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from cfgkit.errors import printable

_FEW_ITEMS = 20
_SECONDS_BETWEEN_LINES = 10


def announce(text: str) -> None:
    print(printable(text), file=sys.stderr)


def progress(activity: str) -> Callable[[Sequence[Any]], Iterable[Any]]:
    """A bar on a terminal, and a line now and then in a log."""

    def tracked(items: Sequence[Any]) -> Iterable[Any]:
        if len(items) < _FEW_ITEMS or not sys.stderr.isatty():
            return _with_lines(activity, items)
        from rich.console import Console
        from rich.progress import track

        return track(items, activity, console=Console(stderr=True), transient=True)

    return tracked


def _with_lines(activity: str, items: Sequence[Any]) -> Iterator[Any]:
    last = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            announce(f"{activity}: {done:,} of {len(items):,}")
            last = time.monotonic()
        yield item

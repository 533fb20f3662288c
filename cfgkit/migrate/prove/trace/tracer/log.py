"""The log of a run: one JSON object on each line, from all of its processes.

Each line is written at once, so that a killed process loses nothing. A loop that reads the same value again
adds nothing, and one that reads ever new values is logged only up to a limit.
"""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator
from typing import Any

from .settings import SETTINGS

VALUES_PER_KEY = 100
KEYS_PER_LINE = 2000
BYTES_PER_PROCESS = 64 * 2**20


class _State:
    def __init__(self) -> None:
        self.job_process: int | None = None
        self.values: dict[Any, set[int]] = {}
        self.keys_on_line: dict[tuple[str, int], int] = {}
        self.crowded: set[tuple[str, int]] = set()
        self.bytes_written = 0
        self.environment: set[tuple[str, str]] = set()


_state = _State()


def write(event: str, **fields: Any) -> None:
    line = (json.dumps({"event": event, **fields}) + "\n").encode()
    _state.bytes_written += len(line)
    # Opened anew each time, as a program may close the descriptors that it does not know.
    descriptor = os.open(SETTINGS["log"], os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        os.write(descriptor, line)
    finally:
        os.close(descriptor)


def write_environment() -> None:
    """Tell cfgkit what to keep out of its report. The program may have loaded secrets from a file."""
    added = set(os.environ.copy().items()) - _state.environment
    if added:
        _state.environment |= added
        write("environment", variables=sorted(added))


@contextlib.contextmanager
def job() -> Iterator[None]:
    """Each job logs its own values, though an earlier job of this process had the same."""
    _state.job_process, _state.values, _state.keys_on_line = os.getpid(), {}, {}
    try:
        yield
    finally:
        _state.job_process = None


def use(kind: str, site: tuple[str, int, str], path: tuple[str, ...], value: Any) -> None:
    place = site[:2]
    known = _state.values.get((kind, site, path))
    if known is None:
        if _state.keys_on_line.get(place, 0) >= KEYS_PER_LINE:
            _mark_crowded(place)
            return
        _state.keys_on_line[place] = _state.keys_on_line.get(place, 0) + 1
        known = _state.values[kind, site, path] = set()
    digest = hash(repr(value))
    if digest in known:
        return
    if len(known) >= VALUES_PER_KEY or _state.bytes_written > BYTES_PER_PROCESS:
        _mark_crowded(place)
        return
    known.add(digest)
    write_environment()
    write("use", kind=kind, site=site, path=path, value=value, in_job=_state.job_process == os.getpid())


def _mark_crowded(place: tuple[str, int]) -> None:
    if place not in _state.crowded:
        _state.crowded.add(place)
        write("crowded", place=place)

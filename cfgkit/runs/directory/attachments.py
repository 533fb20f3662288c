"""A helper's note that it works in a run, so that `prune` leaves the run alone."""

import atexit
import contextlib
import os
from pathlib import Path

from cfgkit.runs.directory.locks import Lock, is_locked
from cfgkit.runs.directory.names import safe_component
from cfgkit.runs.record.records import this_host


class Attachment:
    """It lasts until `end`, or until the process ends."""

    def __init__(self, directory: Path) -> None:
        self._process = os.getpid()
        self._lock = Lock(directory, f"attached@{safe_component(this_host())}@{os.urandom(4).hex()}")
        self._lock.acquire()
        atexit.register(self.end)

    def end(self) -> None:
        if self._process == os.getpid():
            with contextlib.suppress(OSError):
                self._lock.path.unlink()
            self._lock.release()


def attached_to(directory: Path) -> Path | None:
    """The note of a helper that may be alive. A free lock proves nothing about another host."""
    for note in directory.glob(".attached@*@*.lock"):
        is_ours = note.name.split("@")[1] == safe_component(this_host())
        if not is_ours or is_locked(directory, note.stem[1:]) is not False:
            return note
    return None

"""Whether a run is alive. Its process holds a lock, which the system drops however the process ends."""

import os
import sys
import time
from pathlib import Path

_held: set["Lock"] = set()


def lock_name(record: str) -> str:
    """Each kind of record has its own, since a sweep and its job may stand in one directory."""
    return f".{record.removesuffix('.json')}.lock"


def _take(descriptor: int, *, shared: bool) -> bool | None:
    """False if another process has the lock, and None where there are no locks."""
    if sys.platform == "win32":
        return None
    import fcntl

    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:
        return None
    return True


def is_locked(directory: str | Path, record: str) -> bool | None:
    """None if there is no telling."""
    try:
        with open(os.path.join(directory, lock_name(record)), "rb") as stream:
            taken = _take(stream.fileno(), shared=True)
    except OSError:
        return None
    return None if taken is None else not taken


class Lock:
    def __init__(self, directory: Path, record: str) -> None:
        self.path = directory / lock_name(record)
        self.is_real = False  # some file systems have no locks

    def acquire(self, patience: float = 0.5) -> bool:
        """False if another process has the run. Retries briefly, as `is_locked` holds the lock a moment."""
        try:
            self._descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o666)
        except OSError:
            return True
        _held.add(self)
        deadline = time.monotonic() + patience
        while (taken := _take(self._descriptor, shared=False)) is False:
            if time.monotonic() > deadline:
                self.release()
                return False
            time.sleep(0.02)
        self.is_real = bool(taken)
        return True

    def release(self) -> None:
        if self in _held:
            _held.remove(self)
            os.close(self._descriptor)


def _let_go_in_child() -> None:
    # A forked data loader that outlives its job must not make the job look alive.
    for lock in list(_held):
        lock.release()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_let_go_in_child)

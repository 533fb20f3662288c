"""Linux's Landlock, with which a command can read anything, and write only where it is allowed to."""

import ctypes
import os
import struct
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cfgkit.errors import CfgkitError

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every processor
_ASK_VERSION, _PATH_BENEATH, _NO_NEW_PRIVILEGES = 1, 1, 38
_FIRST_TO_STOP_TRUNCATING = 3  # Linux 6.2
_WRITE_FILE, _TRUNCATE = 1 << 1, 1 << 14
_ON_A_FILE = _WRITE_FILE | _TRUNCATE
_EVERY_CHANGE = _ON_A_FILE | sum(1 << bit for bit in range(4, 14))  # to remove, make, link and move
DEVICES = Path("/dev")  # with shared memory


def _call(number: int, *arguments: bytes | int | None) -> int:
    passed = [ctypes.c_long(each) if isinstance(each, int) else each for each in (number, *arguments)]
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*passed)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def landlock_version() -> int:
    try:
        return _call(_CREATE_RULESET, None, 0, _ASK_VERSION) if sys.platform == "linux" else 0
    except OSError:
        return 0


def is_unconfined(writable: Iterable[Path]) -> bool:
    return Path(os.sep) in writable


def check_enforceable(root: Path) -> None:
    remedy = "to run it unprotected, add --run-allow-write /"
    if landlock_version() < _FIRST_TO_STOP_TRUNCATING:
        problem = "this system cannot keep --run from changing real files, which takes Landlock of Linux 6.2"
        raise CfgkitError(problem, remedy)
    if root.is_relative_to(DEVICES):
        raise CfgkitError("--run cannot protect a project in shared memory", f"move it, or {remedy}")


@contextmanager
def confinement(writable: Iterable[Path]) -> Iterator[Callable[[], None]]:
    """Gives the function with which a new process gives up all other writing, for itself and its children."""
    ruleset = _call(_CREATE_RULESET, struct.pack("Q", _EVERY_CHANGE), 8, 0)

    def restrict() -> None:
        ctypes.CDLL(None).prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        _call(_RESTRICT_SELF, ruleset, 0)

    try:
        rights = {path: _EVERY_CHANGE if path.is_dir() else _ON_A_FILE for path in (DEVICES, *writable)}
        rights[Path("/proc")] = _ON_A_FILE  # CUDA names its threads there
        for path, allowed in rights.items():
            descriptor = os.open(path, getattr(os, "O_PATH", 0))
            try:
                _call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", allowed, descriptor), 0)
            finally:
                os.close(descriptor)
        yield restrict
    finally:
        os.close(ruleset)

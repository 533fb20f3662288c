"""What happens when a traced interpreter starts."""

from __future__ import annotations

import atexit
import fcntl
import importlib
import os
import sys

from . import frames, imports, jobs, lines, log, reads, targets
from .settings import FOLDER, SETTINGS


def start() -> None:
    sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
    if SETTINGS["is_new"]:
        os.environ.pop("CFGKIT_LEGACY", None)  # converting on the fly would hide a fault
    _announce_process_group()
    imports.install({"omegaconf": reads.watch, **jobs.HOOKS, **targets.HOOKS})
    atexit.register(_log_crash)
    _run_hidden_sitecustomize()
    lines.watch()


def _announce_process_group() -> None:
    """Launchers such as torchrun start groups of their own. A lock shows which of them are still alive."""
    marker = os.open(os.path.join(SETTINGS["groups"], str(os.getpgrp())), os.O_CREAT | os.O_RDWR)
    fcntl.flock(marker, fcntl.LOCK_SH)


def _log_crash() -> None:
    """A script can hide the exit code of a Python that failed."""
    error = getattr(sys, "last_value", None)
    script = getattr(sys.modules["__main__"], "__file__", None) or sys.argv[0]
    if error is not None and ("omegaconf" in sys.modules or frames.project_file(script)):
        log.write("crash", error=f"{type(error).__name__}: {error}")


def _run_hidden_sitecustomize() -> None:
    ours = sys.modules.pop("sitecustomize")
    try:
        importlib.import_module("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)

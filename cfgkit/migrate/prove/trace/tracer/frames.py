"""Whose code a stack frame runs, and which line of the project is behind a use of a config."""

from __future__ import annotations

import os
import sys
from types import FrameType

from . import log
from .settings import FOLDER, SETTINGS, in_original, relative_to

PROJECT, LIBRARY, HELPER = "project", "library", "helper"  # a helper is a module that the migration adds
OMEGACONF, HYDRA, HYDRA_STARTUP, TRACER, STANDARD, MIXIN = "omegaconf", "hydra", "startup", "us", "std", "abc"
# What these do with a config is Hydra's own business, whoever called them.
_STARTUP_MODULES = {
    "hydra.main",
    "hydra.compose",
    "hydra.experimental.compose",
    "hydra.core.plugins",
    "hydra.core.utils",
    "hydra._internal.callbacks",
    "hydra._internal.hydra",
}
# The file name that cloudpickle gives to a function that it sends to a worker, as launchers have it do.
PICKLED_CODE = "<dynamic-code>"
_STANDARD_LIBRARY = os.path.dirname(os.__file__)
_owners: dict[str, tuple[str, str]] = {}


def owner_of(frame: FrameType) -> tuple[str, str]:
    """Who owns the frame's code, and for the project's code its file."""
    filename = frame.f_code.co_filename
    if filename == PICKLED_CODE:
        filename = str(frame.f_globals.get("__file__", "<string>"))
    known = _owners.get(filename)
    if known is not None:
        return known
    module = str(frame.f_globals.get("__name__"))
    if filename in ("<string>", "<stdin>"):  # `python -c`, or generated code such as a dataclass's
        is_command = module == "__main__" and "__file__" not in frame.f_globals
        return (PROJECT if is_command else STANDARD), ""
    known = _owners[filename] = _classify(filename, module)
    return known


def project_file(filename: str) -> str | None:
    if filename in _owners:  # a relative name means something else after Hydra changed the directory
        return _owners[filename][1] or None
    places = [filename]
    if not os.path.isabs(filename):
        # Before Python 3.9 a script's name is relative, also in a worker that runs in another directory.
        places += [os.path.join(SETTINGS["copy"], filename)]
        places += [os.path.join(folder, os.path.basename(filename)) for folder in sys.path[:1]]
    found = next(filter(os.path.isfile, places), None)
    return found and relative_to(SETTINGS["copy"], os.path.realpath(found))


def _classify(filename: str, module: str) -> tuple[str, str]:
    package = module.partition(".")[0]
    is_installed = "site-packages" in filename or "dist-packages" in filename
    if package == "omegaconf":
        return OMEGACONF, ""
    if package == "hydra":
        return (HYDRA_STARTUP if module in _STARTUP_MODULES else HYDRA), ""
    if module in ("collections.abc", "_collections_abc"):
        return MIXIN, ""
    if filename.startswith(FOLDER):
        return TRACER, ""
    if filename.startswith(("<", _STANDARD_LIBRARY)) and not is_installed:
        return STANDARD, ""
    if not is_installed:
        name = project_file(filename)
        if name is not None:
            return (HELPER if name in SETTINGS["added"] else PROJECT), name
        if os.path.isfile(filename) and in_original(filename) is not None:
            log.write("original", file=in_original(filename))
    return (HYDRA_STARTUP if package == "hydra_plugins" else LIBRARY), ""


def site_of(frame: FrameType | None, reader: str | None = None) -> tuple[str, int, str] | None:
    """The nearest line of the project, and who reads for it. None if Hydra or OmegaConf reads for itself."""
    through_standard_library = False
    while frame is not None:
        owner, file = owner_of(frame)
        if owner == PROJECT:
            return file, frame.f_lineno or 0, reader or (LIBRARY if through_standard_library else PROJECT)
        if owner in (LIBRARY, HELPER):
            reader = reader or owner
        elif owner == STANDARD:
            through_standard_library = True
        elif owner == TRACER and frame.f_code.co_name == "traced_task":
            return ("", 0, reader) if reader else None  # the task function is a library's
        elif owner == HYDRA_STARTUP or (owner == HYDRA and not reader) or is_omegaconf_at_work(frame):
            return None
        frame = frame.f_back
    return None


def is_omegaconf_at_work(frame: FrameType) -> bool:
    """`save` does not count: the text that it asks for is what its caller gets in the file."""
    return owner_of(frame)[0] == OMEGACONF and frame.f_code.co_name != "save"

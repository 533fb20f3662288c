"""Which folder `legacy://` is asked to serve, and with which settings."""

import inspect
import os
from pathlib import Path
from typing import NamedTuple

from cfgkit._compat import hydra_internals
from cfgkit._compat.task_function import current_task_function
from cfgkit.errors import CfgkitError
from cfgkit.legacy.live.app_mode import omits_version_base
from cfgkit.legacy.settings import MARKER, VARIABLE, Settings, read_settings
from cfgkit.releases import Release

_WITH_MODES = [release.dialect for release in Release if release.has_modes]


class Request(NamedTuple):
    """Hydra copies sources for each job and sends them to workers, so this is all that one holds."""

    folder: str
    settings: Settings
    process: int  # the one that reports findings; workers stay quiet
    beside: tuple[str, ...] = ()  # for a folder from `hydra.searchpath`, the others on the search path


def first_request(folder: str) -> Request:
    settings = read_settings(Path(folder))
    if settings is None:
        remedy = f"add {MARKER} with `from:`, or set {VARIABLE}"
        raise CfgkitError("legacy:// needs a dialect", remedy, file=folder)
    if settings.dialect in _WITH_MODES and not settings.version_base:
        settings = settings._replace(in_1_1_mode=_app_is_in_1_1_mode(folder))
    return Request(folder, settings, os.getpid())


def request_beside(folder: str, main: Request, beside: tuple[str, ...] = ()) -> Request:
    """Unless it has settings of its own, a folder on the search path is as old as the app's."""
    settings = read_settings(Path(folder)) or Settings(main.settings.dialect)
    if not settings.version_base:
        settings = settings._replace(in_1_1_mode=main.settings.in_1_1_mode)
    return Request(folder, settings, main.process, beside)


def _app_is_in_1_1_mode(folder: str) -> bool:
    answer = hydra_internals.is_in_1_1_mode()
    if answer is None and (task := current_task_function()):
        task = inspect.unwrap(task)
        try:
            source = inspect.getsource(inspect.getmodule(task) or task)
        except (OSError, TypeError):
            source = ""
        answer = omits_version_base(source, getattr(task, "__name__", ""))
    if answer is None:
        remedy = 'add `version_base: "1.3"` to it, or `version_base: "1.1"` if the app passed that or none'
        raise CfgkitError("the app's version_base cannot be seen", remedy, file=Path(folder, MARKER))
    return answer

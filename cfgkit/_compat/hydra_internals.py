"""Every look behind Hydra's public API. `tests/compat/test_hydra_behaviour.py` pins each."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import JobReturn


class Composition(NamedTuple):
    primary: str | None
    overrides: tuple[str, ...]
    extra_folders: tuple[str, ...]  # from --config-dir


def current_composition() -> Composition | None:
    """What the Hydra call above us on the stack is composing. A config source is not told."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if frame.f_code.co_name == "_load_configuration_impl":
            known = frame.f_locals
            folders = (
                e.path for e in known["self"].get_search_path().get_path() if e.provider == "command-line"
            )
            return Composition(known["config_name"], tuple(known["overrides"]), tuple(folders))
        frame = frame.f_back
    return None


def returned_or_raised(job: JobReturn) -> Any:
    """The public `return_value` prints a line for a failed job, and raises."""
    return job._return_value


_watchers: list[Callable[[BaseException], None]] = []


class _WatchedHydraConfig(HydraConfig):
    def __setattr__(self, name: str, value: Any) -> None:
        error = sys.exc_info()[1]
        if error and _watchers and sys._getframe(1).f_code.co_name == "run_job":
            _watchers[-1](error)
        object.__setattr__(self, name, value)  # the watcher may have put the class back


def watch_job_exit(on_exit: Callable[[BaseException], None]) -> Callable[[], None]:
    """On Hydra 1.3, no hook sees `sys.exit` or Ctrl-C leave a job. Returns the way to stop watching.

    But on its way out, with the exception still in flight, `run_job` assigns to `HydraConfig`.
    """
    holder = HydraConfig.instance()
    _watchers.append(on_exit)
    holder.__class__ = _WatchedHydraConfig

    def stop() -> None:
        _watchers.remove(on_exit)
        if not _watchers:
            holder.__class__ = HydraConfig

    return stop

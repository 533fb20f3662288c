"""The app's task function, which Hydra shows to no hook before a job starts.

`tests/compat/test_task_function.py` pins what this assumes.
"""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from hydra.core.plugins import Plugins

Task = Callable[..., Any]
_STARTING_MODULES = ("hydra._internal.hydra", "hydra._internal.utils")


def current_task_function() -> Task | None:
    """The function that Hydra is about to call, while its app is starting."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if frame.f_globals.get("__name__") in _STARTING_MODULES and "task_function" in frame.f_locals:
            task: Task = frame.f_locals["task_function"]
            return task
        frame = frame.f_back
    return None


def wrap_task_of_next_sweep(wrap: Callable[[Task], Task]) -> None:
    """In `on_multirun_start`: have the sweep's launcher run `wrap(task)` in place of the task."""
    plugins: Any = Plugins.instance()

    def instantiate_sweeper(*, task_function: Task, **others: Any) -> Any:
        del plugins.instantiate_sweeper  # the class's own method shows again
        return plugins.instantiate_sweeper(task_function=wrap(task_function), **others)

    plugins.instantiate_sweeper = instantiate_sweeper

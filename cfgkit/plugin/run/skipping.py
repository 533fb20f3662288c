"""How a resumed sweep passes over its completed jobs."""

import functools
import logging
from typing import Any

from omegaconf import DictConfig

from cfgkit._compat.task_function import Task, wrap_task_of_next_sweep
from cfgkit.errors import printable
from cfgkit.plugin.run.job import running_jobs
from cfgkit.runs.process.current import current_run

log = logging.getLogger("cfgkit")


def skip_completed_jobs() -> None:
    # No hook can skip a job, so the task function itself has to.
    wrap_task_of_next_sweep(_UnlessCompleted)


class _UnlessCompleted:
    def __init__(self, task: Task) -> None:
        functools.update_wrapper(self, task)
        self._task = task

    def __call__(self, config: DictConfig) -> Any:
        completed = running_jobs[-1].completed if running_jobs else None
        if completed is None:
            return self._task(config)
        log.info("%s", printable(f"skipped, since it has already completed: {current_run().dir}"))
        for line in completed.get("changes", ()):
            log.info("%s", printable(f"changed since then: {line}"))
        return completed["result"]

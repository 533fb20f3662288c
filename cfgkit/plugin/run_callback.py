"""`hydra/output=cfgkit`: the callback that gives each job its directory and its record."""

from typing import Any

from hydra.core.utils import JobReturn
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, open_dict, read_write

from cfgkit.plugin.run import paths as run_paths
from cfgkit.plugin.run.errors import stopping_on_error
from cfgkit.plugin.run.job import Job, JobPlan
from cfgkit.plugin.run.start import plan_single_run

# Launchers pickle the callback for their workers, so what holds a lock or a signal stays out of it.
_jobs: list[Job] = []


class RunCallback(Callback):
    def __init__(self, **settings: Any) -> None:
        # They are read from each job's config, where they may differ.
        run_paths.note_launch()
        self._plan: JobPlan | None = None
        self._sweep: Any = None

    def on_run_start(self, config: DictConfig, **kwargs: Any) -> None:
        with stopping_on_error(), read_write(config.hydra), open_dict(config.hydra):
            self._plan = plan_single_run(config.hydra)

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        from cfgkit.plugin.run.sweep import start_sweep

        with stopping_on_error(), read_write(config.hydra), open_dict(config.hydra):
            self._sweep = start_sweep(config.hydra)

    def on_job_start(self, config: DictConfig, **kwargs: Any) -> None:
        with stopping_on_error():
            plan, self._plan = self._plan or self._sweep.plan_job(config), None
            _jobs.append(Job(plan, config, kwargs.get("task_function")))

    def on_job_end(self, config: DictConfig, job_return: JobReturn, **kwargs: Any) -> None:
        if _jobs and _jobs[-1].config is config:
            _jobs.pop().end_with(job_return)

    def on_multirun_end(self, config: DictConfig, **kwargs: Any) -> None:
        if self._sweep:
            self._sweep.end()

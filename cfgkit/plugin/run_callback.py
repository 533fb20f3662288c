"""`hydra/output=cfgkit`: the callback that gives each job its directory and its record."""

from typing import Any

from hydra.core.utils import JobReturn
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, open_dict, read_write

from cfgkit.plugin.launch_check import check_once
from cfgkit.plugin.run import directory_lookups as run_paths
from cfgkit.plugin.run.errors import stopping_on_error
from cfgkit.plugin.run.job import Job, JobPlan, running_jobs
from cfgkit.plugin.run.start import plan_single_run


class RunCallback(Callback):
    def __init__(self, **settings: Any) -> None:
        # They are read from each job's config, where they may differ.
        run_paths.note_launch()
        self._plan: JobPlan | None = None
        self._sweep: Any = None

    def on_run_start(self, config: DictConfig, **kwargs: Any) -> None:
        check_once(config, is_sweep=False)  # before any directory is made
        with stopping_on_error(), read_write(config.hydra), open_dict(config.hydra):
            self._plan = plan_single_run(config)

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        from cfgkit.plugin.run.sweep import start_sweep

        check_once(config, is_sweep=True)
        with stopping_on_error(), read_write(config.hydra), open_dict(config.hydra):
            self._sweep = start_sweep(config)

    def on_job_start(self, config: DictConfig, **kwargs: Any) -> None:
        with stopping_on_error():
            plan, self._plan = self._plan or self._sweep.plan_job(config), None
            running_jobs.append(Job(plan, config))

    def on_job_end(self, config: DictConfig, job_return: JobReturn, **kwargs: Any) -> None:
        if running_jobs and running_jobs[-1].config is config:
            running_jobs.pop().end_with(job_return)

    def on_multirun_end(self, config: DictConfig, **kwargs: Any) -> None:
        if self._sweep:
            from cfgkit.plugin.run.sweep import end_sweep

            end_sweep(self._sweep)

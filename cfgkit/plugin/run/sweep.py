"""A sweep's directory, what its jobs are told, and the table at its end."""

import atexit
import logging
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf, read_write

from cfgkit.errors import CfgkitError, printable
from cfgkit.plugin.run import resuming
from cfgkit.plugin.run import start as run_start
from cfgkit.plugin.run.job import Follower, JobPlan, Leader
from cfgkit.plugin.run.paths import DEPTH, FIRST_NUMBER, FIXED_KEYS, RESUMED, depth_of, job_place
from cfgkit.plugin.stopping import stop_as_done
from cfgkit.runs.directory import opening, sweep_jobs
from cfgkit.runs.directory.choosing import Choice, choose
from cfgkit.runs.directory.names import AUTO, split_override
from cfgkit.runs.directory.places import TIMESTAMP, RunFolders, point_latest_at
from cfgkit.runs.directory.request import Request
from cfgkit.runs.directory.settings import SECTION, read_settings
from cfgkit.runs.process import current
from cfgkit.runs.process.ranks import Launch, lightning_child_label
from cfgkit.runs.query import sweeps
from cfgkit.runs.query.commands import as_single_run
from cfgkit.runs.record.origin import Origin
from cfgkit.runs.record.recording import Recording, only_a_warning
from cfgkit.runs.record.records import RUN_RECORD, SWEEP_RECORD, Record, read_record
from cfgkit.syntax.interpolations import escape
from cfgkit.syntax.override_values import quoted

log = logging.getLogger("cfgkit")
_endings: dict[str, Callable[[], None]] = {}  # of the sweeps that this process has launched


class Sweep(NamedTuple):
    """Launchers send this to their workers."""

    name: str
    started: str
    resumed: bool
    origin: Origin
    hydra_folder: str | None
    directory: Path
    skips_completed: bool

    def plan_job(self, config: DictConfig) -> JobPlan:
        settings, place = read_settings(config.hydra, in_sweep=True), job_place(config.hydra)
        launch = run_start.launch_of(settings)
        if follower := run_start.follow_rank_0(settings, launch):
            return follower
        request = run_start.make_request(RUN_RECORD, config, settings, self.origin)
        earlier = read_record(place.dir) or {}
        number = config.hydra.job.num + config.hydra.callbacks.run.get(FIRST_NUMBER, 0)
        sweep = {"name": self.name, "started": self.started, "job": number}
        try:
            if self.skips_completed and earlier and (skipped := _skip(place, earlier, request, launch)):
                return skipped
            choice = Choice(place, bool(earlier) and (self.resumed or earlier.get("sweep") == sweep))
            opened = opening.take(choice, request, self.hydra_folder)
        except CfgkitError as error:
            run_start.tell_other_ranks(settings, launch, {"error": str(error)})
            raise
        if self.hydra_folder is not None:
            _save_as_hydra_does(config, place.dir, self.hydra_folder)
        if not place.dir.is_relative_to(self.directory):  # the app's own directory names a swept key
            with only_a_warning(self.directory):
                sweeps.note_job_elsewhere(self.directory, place.dir)
        return Leader(opened, request, launch, sweep=sweep)

    def end(self) -> None:
        if ending := _endings.pop(self.started, None):
            ending()


def _skip(place: RunFolders, earlier: Record, request: Request, launch: Launch | None) -> Follower | None:
    """Under `resume=auto`, the plan for a job that needs no second attempt."""
    if not request.is_same_experiment(place, earlier):
        remedy = f"set {SECTION}.resume=null to start a new sweep, or to latest to continue this one anyway"
        raise CfgkitError("holds a job that ran another config", remedy, file=place.dir)
    if earlier["status"] != "completed":
        return None
    run = current.describe(place, earlier.get("name") or "", request.settings.overrides, resumed=True)
    completed = {"result": earlier.get("result")}
    run_start.tell_other_ranks(request.settings, launch, {"run": run, "pid": None, "completed": completed})
    return Follower(run, None, completed=completed)


def start_sweep(config: DictConfig) -> Sweep:
    hydra = config.hydra
    origin = run_start.find_origin(hydra)
    if (parent := current.inherited()) and lightning_child_label(os.environ, hydra.job.name):
        # Lightning has repeated the sweep's whole command for this rank.
        os.execv(
            sys.executable, [*origin.program, *parent["overrides"], *as_single_run(origin.hydra_overrides)]
        )
    overrides: Any = OmegaConf.to_container(hydra.overrides.task)
    declared = OmegaConf.select(hydra, "sweeper.params") or {}
    swept = sweep_jobs.swept_keys(map(str, declared), overrides)
    settings = read_settings(hydra, swept)
    if (launch := run_start.launch_of(settings)) and launch.rank:
        problem = f"{launch.unit} {launch.rank} would repeat the whole sweep"
        raise CfgkitError(problem, "start one launch for each job, or let a Hydra launcher start the ranks")
    if settings.attach:
        raise CfgkitError("a sweep cannot attach to a run", "leave it out", key=f"{SECTION}.attach")
    request = run_start.make_request(SWEEP_RECORD, config, settings, origin)
    own = run_start.own_directory(hydra, "sweep", settings)
    # Hydra's basic sweeper runs a grid, the same each time. Others, such as Optuna, draw new values.
    is_grid = str(hydra.sweeper.get("_target_")).endswith(".BasicSweeper")
    choice = choose(request, own)
    if settings.resume == AUTO and not is_grid and _has_completed(choice, overrides):
        stop_as_done("sweep", choice.place.dir)
    opened = opening.take(choice, request, None)
    resuming.warn_of_dropped_overrides(opened, request)
    place, earlier_jobs = opened.place, sweeps.jobs_of(opened.place.dir, None) if opened.resumed else []
    recording = Recording(
        opened,
        request,
        grid=[*(f"{key}={value}" for key, value in declared.items()), *overrides] if is_grid else None,
        first_started=sweeps.first_started(opened.earlier, place.dir) if opened.resumed else None,
        earlier_jobs=sweep_jobs.folders_by_overrides(earlier_jobs, place.dir) if is_grid else {},
    )

    fixed = [key for key, _ in map(split_override, overrides) if key not in swept]
    told = [
        # Hydra would write it from every rank, and over a requeued job's earlier attempt.
        "hydra.output_subdir=null",
        f"++{SECTION}.{DEPTH}={depth_of(place)}",
        f"++{SECTION}.{FIXED_KEYS}=[{','.join(map(quoted, fixed))}]",
        *(f"hydra.job_logging.handlers.{name}.mode=a" for name in run_start.truncating_handlers(hydra)),
    ]
    if earlier_jobs and is_grid:
        told.append(f"++{SECTION}.{RESUMED}=true")
    elif earlier_jobs:
        told.append(f"++{SECTION}.{FIRST_NUMBER}={1 + max(map(sweeps.job_number, earlier_jobs))}")
    if own is None or own.dir != place.dir:
        hydra.sweep.dir = escape(str(place.dir))
        told.append(f"hydra.sweep.dir={quoted(str(place.dir))}")
        if TIMESTAMP.fullmatch(place.dir.name):
            point_latest_at(place)
    hydra.overrides.hydra.extend(told)

    record = recording.record
    skips = settings.resume == AUTO and is_grid and opened.resumed
    if skips:
        resuming.skip_completed_jobs()
    sweep = Sweep(
        record["name"], record["started"], opened.resumed, origin, hydra.output_subdir, place.dir, skips
    )
    process = os.getpid()
    _endings[sweep.started] = lambda: _report(place.dir, recording) if process == os.getpid() else None
    atexit.register(sweep.end)  # Hydra 1.3 calls no hook after a failed job
    return sweep


def _has_completed(choice: Choice, overrides: list[str]) -> bool:
    earlier = read_record(choice.place.dir, SWEEP_RECORD) or {}
    return earlier.get("status") == "completed" and earlier.get("overrides") == overrides


def _save_as_hydra_does(config: DictConfig, directory: Path, folder: str) -> None:
    copies: list[Any] = [config.hydra, HydraConfig.get()]
    for hydra in copies:
        with read_write(hydra):
            hydra.output_subdir = folder
    parts = {
        "config": OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"]),
        "hydra": OmegaConf.masked_copy(config, "hydra"),
        "overrides": config.hydra.overrides.task,
    }
    with only_a_warning(directory / folder):
        (directory / folder).mkdir(parents=True, exist_ok=True)
        for name, part in parts.items():
            OmegaConf.save(part, directory / folder / f"{name}.yaml")


def _report(directory: Path, recording: Recording) -> None:
    from cfgkit.runs.query.tables import jobs_table

    jobs = sweeps.jobs_of(directory, sweeps.first_started(recording.record, directory))
    done = sum(job["status"] == "completed" for job in jobs)
    is_whole = jobs and done == len(jobs) and not sweeps.never_started(recording.record, jobs)
    recording.finish({"status": "completed" if is_whole else "failed"})
    if jobs:
        log.info(
            "%s\n%s", printable(f"{done} of {len(jobs)} jobs completed in {directory}"), jobs_table(jobs)
        )

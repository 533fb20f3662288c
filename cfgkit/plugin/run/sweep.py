"""A sweep's directory, what its jobs are told, and the table at its end."""

import atexit
import logging
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import DictConfig, OmegaConf, read_write

from cfgkit.errors import CfgkitError, printable
from cfgkit.plugin.run import start as run_start
from cfgkit.plugin.run.job import JobPlan, Leader
from cfgkit.plugin.run.paths import DEPTH, FIXED_KEYS, depth_of, job_place
from cfgkit.runs.directory import opening
from cfgkit.runs.directory.names import digest, split_override
from cfgkit.runs.directory.places import TIMESTAMP, point_latest_at
from cfgkit.runs.directory.settings import SECTION, read_settings
from cfgkit.runs.process import current
from cfgkit.runs.process.ranks import find_scheduler_job, lightning_child_label
from cfgkit.runs.query.commands import as_single_run
from cfgkit.runs.record.recording import Origin, Recording, only_a_warning
from cfgkit.runs.record.records import ATTEMPTS, RUN_RECORD, SWEEP_RECORD, Record, read_record
from cfgkit.syntax.interpolations import escape
from cfgkit.syntax.override_values import quoted

log = logging.getLogger("cfgkit")
_ELSEWHERE = ".jobs"  # in a sweep's directory: the paths of its jobs that stand outside
_endings: dict[str, Callable[[], None]] = {}  # of the sweeps that this process has launched


class Sweep(NamedTuple):
    """Launchers send this to their workers."""

    name: str
    started: str
    resumed: bool
    origin: Origin
    hydra_folder: str | None
    directory: Path

    def plan_job(self, config: DictConfig) -> JobPlan:
        settings, place = read_settings(config.hydra), job_place(config.hydra)
        launch = run_start.launch_of(settings)
        if follower := run_start.follow_rank_0(settings, launch):
            return follower
        earlier = read_record(place.dir) or {}
        sweep = {"name": self.name, "started": self.started, "job": config.hydra.job.num}
        choice = opening.Choice(place, bool(earlier) and (self.resumed or earlier.get("sweep") == sweep))
        job = find_scheduler_job(os.environ)
        opened = opening.take(choice, RUN_RECORD, job, self.hydra_folder, force=settings.force)
        if self.hydra_folder is not None:
            _save_as_hydra_does(config, place.dir, self.hydra_folder)
        if not place.dir.is_relative_to(self.directory):  # the app's own directory names a swept key
            note = self.directory / _ELSEWHERE / f"{digest(str(place.dir))}.txt"
            with only_a_warning(note):
                note.parent.mkdir(exist_ok=True)
                note.write_bytes(os.fsencode(place.dir))
        return Leader(opened, settings, self.origin, launch, sweep=sweep)

    def end(self) -> None:
        if ending := _endings.pop(self.started, None):
            ending()


def start_sweep(hydra: Any) -> Sweep:
    overrides: Any = OmegaConf.to_container(hydra.overrides)
    origin = Origin.here(overrides["task"], overrides["hydra"])
    if (parent := current.inherited()) and lightning_child_label(os.environ, hydra.job.name):
        # Lightning has repeated the sweep's whole command for this rank.
        os.execv(
            sys.executable, [*origin.program, *parent["overrides"], *as_single_run(origin.hydra_overrides)]
        )
    swept = _swept_keys(hydra, overrides["task"])
    settings = read_settings(hydra, swept)
    if (launch := run_start.launch_of(settings)) and launch.rank:
        problem = f"{launch.unit} {launch.rank} would repeat the whole sweep"
        raise CfgkitError(problem, "start one launch for each job, or let a Hydra launcher start the ranks")
    if settings.attach:
        raise CfgkitError("a sweep cannot attach to a run", "leave it out", key=f"{SECTION}.attach")
    job, own = find_scheduler_job(os.environ), run_start.own_directory(hydra, "sweep", settings)
    choice = opening.choose(settings, own, SWEEP_RECORD, job)
    opened = opening.take(choice, SWEEP_RECORD, job, None, force=settings.force)
    recording, place = Recording(opened, SWEEP_RECORD, settings, origin, job), opened.place

    fixed = [key for key, _ in map(split_override, overrides["task"]) if key not in swept]
    told = [
        # Hydra would write it from every rank, and over a requeued job's earlier attempt.
        "hydra.output_subdir=null",
        f"++{SECTION}.{DEPTH}={depth_of(place)}",
        f"++{SECTION}.{FIXED_KEYS}=[{','.join(map(quoted, fixed))}]",
        *(f"hydra.job_logging.handlers.{name}.mode=a" for name in run_start.truncating_handlers(hydra)),
    ]
    if own is None or own.dir != place.dir:
        hydra.sweep.dir = escape(str(place.dir))
        told.append(f"hydra.sweep.dir={quoted(str(place.dir))}")
        if TIMESTAMP.fullmatch(place.dir.name):
            point_latest_at(place)
    hydra.overrides.hydra.extend(told)

    record = recording.record
    sweep = Sweep(record["name"], record["started"], opened.resumed, origin, hydra.output_subdir, place.dir)
    process = os.getpid()
    _endings[sweep.started] = lambda: _report(place.dir, recording) if process == os.getpid() else None
    atexit.register(sweep.end)  # Hydra 1.3 calls no hook after a failed job
    return sweep


def _swept_keys(hydra: Any, overrides: list[str]) -> list[str]:
    parsed = OverridesParser.create().parse_overrides(overrides)
    given = [(split_override(str(each.input_line))[0], each.is_sweep_override()) for each in parsed]
    declared = [split_override(str(key))[0] for key in OmegaConf.select(hydra, "sweeper.params") or ()]
    return [key for key, sweeps in {**dict.fromkeys(declared, True), **dict(given)}.items() if sweeps]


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


def _jobs_of(directory: Path, started: str) -> list[Record]:
    """The last attempt of each job. Where the app gives jobs one directory, the earlier ones are attempts."""
    from cfgkit.runs.query.listing import find_runs

    outside = [Path(os.fsdecode(note.read_bytes())) for note in (directory / _ELSEWHERE).glob("*")]
    jobs: dict[str, Record] = {}
    for run in (run for top in (directory, *outside) for run in find_runs(top)):
        attempts = [read_record(each) or {} for each in Path(run["dir"], ATTEMPTS).glob("[0-9]*")]
        for attempt in (*sorted(attempts, key=lambda each: each.get("started") or ""), run):
            if (sweep := attempt.get("sweep") or {}).get("started") == started:
                jobs[str(sweep.get("job")).zfill(9)] = {**attempt, "dir": run["dir"]}
    return [jobs[number] for number in sorted(jobs)]


def _report(directory: Path, recording: Recording) -> None:
    from cfgkit.runs.query.tables import jobs_table

    jobs = _jobs_of(directory, recording.record["started"])
    done = sum(job["status"] == "completed" for job in jobs)
    recording.finish({"status": "completed" if jobs and done == len(jobs) else "failed"})
    if jobs:
        log.info(
            "%s\n%s", printable(f"{done} of {len(jobs)} jobs completed in {directory}"), jobs_table(jobs)
        )

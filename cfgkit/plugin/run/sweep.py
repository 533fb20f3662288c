"""A sweep's directory, what its jobs are told, and the table at its end."""

import atexit
import logging
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf

from cfgkit.errors import CfgkitError, printable
from cfgkit.plugin.run import resuming, skipping
from cfgkit.plugin.run import start as run_start
from cfgkit.plugin.run.directory_lookups import DEPTH, FIRST_NUMBER, FIXED_KEYS, RESUMED, RUN_ID, depth_of
from cfgkit.plugin.run.sweep_job import Sweep
from cfgkit.plugin.stopping import stop_as_done
from cfgkit.runs.directory import opening, sweep_jobs
from cfgkit.runs.directory.choosing import Choice, choose
from cfgkit.runs.directory.names import AUTO, digest, split_override
from cfgkit.runs.directory.places import TIMESTAMP, point_latest_at
from cfgkit.runs.directory.settings import SECTION, read_settings
from cfgkit.runs.process import current
from cfgkit.runs.process.ranks import lightning_child_label
from cfgkit.runs.query import sweeps
from cfgkit.runs.query.code_changes import as_now, other_code
from cfgkit.runs.query.commands import as_single_run
from cfgkit.runs.record.origin import Origin
from cfgkit.runs.record.recording import Recording
from cfgkit.runs.record.records import SWEEP_RECORD, id_of, new_id, read_record
from cfgkit.runs.secrets.files import keep_private
from cfgkit.runs.secrets.records import shown_dir
from cfgkit.runs.secrets.values import hidden_in_overrides, secrets_in_overrides
from cfgkit.syntax.interpolations import escape
from cfgkit.syntax.override_values import quoted

log = logging.getLogger("cfgkit")
_endings: dict[str, Callable[[], None]] = {}  # of the sweeps that this process has launched


def start_sweep(config: DictConfig) -> Sweep:
    hydra = config.hydra
    origin = run_start.find_origin(hydra)
    if (parent := current.inherited()) and lightning_child_label(os.environ, hydra.job.name):
        # Lightning has repeated the sweep's whole command for this rank.
        os.execv(sys.executable, [*origin.program, *parent["typed"], *as_single_run(origin.hydra_overrides)])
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
    search = None if is_grid else digest(repr(OmegaConf.to_container(hydra.sweeper)), 16)
    choice = choose(request, own)
    if settings.resume == AUTO and search and _has_completed(choice, settings.overrides, search):
        stop_as_done("sweep", choice.place.dir)
    opened = opening.take(choice, request, None)
    resuming.warn_of_dropped_overrides(opened, request)
    place, earlier_jobs = opened.place, sweeps.jobs_of(opened.place.dir, None) if opened.resumed else []
    grid = [*(f"{key}={value}" for key, value in declared.items()), *overrides]
    # Without its secrets, the grid would not tell how many jobs it has.
    sweeps_a_secret = bool(secrets_in_overrides(line for line in grid if split_override(line)[0] in swept))
    sweep_id = id_of(opened.earlier) if opened.resumed and opened.earlier else new_id()
    if request.is_private or sweeps_a_secret:
        _keep_hydras_files_private(hydra, opened)
    recording = Recording(
        opened,
        request._replace(secrets=[*request.secrets, *secrets_in_overrides(grid)]),
        sweep_id,
        grid=grid if is_grid and not sweeps_a_secret else None,
        search=search,
        first_started=sweeps.first_started(opened.earlier, place.dir) if opened.resumed else None,
        earlier_jobs=sweep_jobs.folders_by_overrides(earlier_jobs, place.dir) if is_grid else {},
    )

    fixed = [key for key, _ in map(split_override, overrides) if key not in swept]
    told = [
        # Hydra would write it from every rank, and over a requeued job's earlier attempt.
        "hydra.output_subdir=null",
        f"++{SECTION}.{DEPTH}={depth_of(place)}",
        f"++{SECTION}.{RUN_ID}={sweep_id}",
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
        skipping.skip_completed_jobs()
    sweep = Sweep(
        record["name"], record["started"], opened.resumed, origin, hydra.output_subdir, place.dir, skips
    )
    process = os.getpid()
    _endings[sweep.started] = lambda: (
        _report(place.dir, recording, origin) if process == os.getpid() else None
    )
    atexit.register(end_sweep, sweep)  # Hydra 1.3 calls no hook after a failed job
    return sweep


def _keep_hydras_files_private(hydra: Any, opened: opening.Opened) -> None:
    """Hydra writes them later, and leaves their modes as they are."""
    file, folder = opened.place.dir / "multirun.yaml", opened.place.dir / ".submitit"
    file.touch(0o600)
    if "submitit" in str(hydra.launcher.get("_target_")):
        folder.mkdir(exist_ok=True)
    keep_private([file, folder, *(opened.kept.iterdir() if opened.kept else ())])


def end_sweep(sweep: Sweep) -> None:
    if ending := _endings.pop(sweep.started, None):
        ending()


def _has_completed(choice: Choice, overrides: list[str], search: str) -> bool:
    earlier = read_record(choice.place.dir, SWEEP_RECORD) or {}
    is_same = (
        hidden_in_overrides(earlier.get("overrides") or ()) == overrides
        and earlier.get("search", search) == search
    )
    return is_same and earlier.get("status") == "completed"


def _report(directory: Path, recording: Recording, origin: Origin) -> None:
    from cfgkit.runs.query.tables import jobs_table

    jobs = sweeps.jobs_of(directory, sweeps.first_started(recording.record, directory))
    done = sum(job["status"] == "completed" for job in jobs)
    is_whole = jobs and done == len(jobs) and not sweeps.never_started(recording.record, jobs)
    recording.finish({"status": "completed" if is_whole else "failed"})
    if jobs:
        changed = [other_code(job, as_now(job, origin.source, recording.record["cwd"])) for job in jobs]
        shown = shown_dir({**recording.record, "dir": str(directory)})
        heading = f"{done} of {len(jobs)} jobs completed in {shown}"
        if any(changed):
            heading += f"; {sum(map(bool, changed))} ran other code than there is now"
        log.info("%s\n%s", printable(heading), jobs_table(jobs, changed))

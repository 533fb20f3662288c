"""The jobs of one sweep: those that have a record, and those that never started."""

import os
from pathlib import Path

from cfgkit.runs.directory import sweep_jobs
from cfgkit.runs.directory.names import digest, override_values
from cfgkit.runs.query.listing import earlier_attempts, find_runs
from cfgkit.runs.record.records import SWEEP_RECORD, Record, start_of
from cfgkit.runs.secrets.values import hidden_in_overrides

_ELSEWHERE = ".jobs"  # in a sweep's directory: the paths of its jobs that stand outside


def note_job_elsewhere(sweep: Path, job: Path) -> None:
    (sweep / _ELSEWHERE).mkdir(exist_ok=True)
    (sweep / _ELSEWHERE / f"{digest(str(job))}.txt").write_bytes(os.fsencode(job))


def first_started(sweep: Record, directory: Path) -> str:
    """When the sweep began, before any resuming. An earlier sweep may have used the same directory."""
    if sweep.get("first_started"):
        return str(sweep["first_started"])
    for attempt in (sweep, *reversed(earlier_attempts(directory, SWEEP_RECORD))):
        if not attempt.get("resumed"):
            return start_of(attempt)
    return ""


def job_number(job: Record) -> int:
    """The number in the folder's name, which a job keeps when the grid changes, or else the recorded one."""
    for number in (Path(job["dir"]).name.partition("_")[0], (job.get("sweep") or {}).get("job")):
        if str(number).isdecimal():
            return int(str(number))
    return 0


def jobs_of(directory: Path, since: str | None) -> list[Record]:
    """The last attempt of each job that a sweep has started in `directory` since then."""
    outside = [Path(os.fsdecode(note.read_bytes())) for note in (directory / _ELSEWHERE).glob("*")]
    jobs: dict[tuple[str, object], Record] = {}
    for run in (run for top in (directory, *outside) for run in find_runs(top)):
        is_inside = Path(run["dir"]).parent == directory and Path(run["dir"]).name[0].isdecimal()
        # Where the app gives all jobs one directory, the earlier jobs are its attempts.
        for attempt in [run] if is_inside else [*earlier_attempts(Path(run["dir"])), run]:
            sweep = attempt.get("sweep") or {}
            # A job that the sweep never reached may have been started on its own.
            started = sweep.get("started") or (attempt.get("started") if is_inside else None)
            if started and str(started) >= (since or ""):
                jobs[run["dir"], str(sweep.get("job"))] = {**attempt, "dir": run["dir"]}
    return sorted(jobs.values(), key=job_number)


def never_started(sweep: Record, jobs: list[Record]) -> dict[str, list[str]] | None:
    """The folder and the overrides of each job that has no record. None if only the sweeper knows."""
    grid = sweep.get("grid")
    # The first release did not note the sweeper.
    if "grid" not in sweep and not any("sweeper" in line for line in sweep.get("hydra_overrides") or ()):
        grid = sweep.get("overrides")
    planned = None if grid is None else sweep_jobs.grid_jobs(grid)
    if grid is None or planned is None:
        return None
    swept = sweep_jobs.swept_keys((), grid)
    fixed = [key for key in override_values(grid) if key not in swept]

    def swept_values(overrides: list[str]) -> str:
        return repr([override_values(hidden_in_overrides(overrides)).get(key) for key in swept])

    started = {swept_values(job.get("overrides") or []) for job in jobs}
    return {
        sweep_jobs.job_folder(number, overrides, fixed, sweep.get("exclude") or []): overrides
        for number, overrides in enumerate(planned)
        if swept_values(overrides) not in started
    }

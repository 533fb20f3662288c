"""Taking a run's or a sweep's directory for this process."""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

from cfgkit.errors import CfgkitError
from cfgkit.runs.directory.choosing import Choice
from cfgkit.runs.directory.locks import Lock, lock_name
from cfgkit.runs.directory.places import RunFolders
from cfgkit.runs.directory.request import RunRequest
from cfgkit.runs.directory.settings import SECTION
from cfgkit.runs.record.records import RUN_RECORD, Record, current_record, this_host


class Opened(NamedTuple):
    place: RunFolders
    resumed: bool
    lock: Lock
    earlier: Record  # of the last attempt here; empty for the first
    kept: Path | None  # where that attempt's files went
    exclusive: bool  # the directory holds this run and nothing else, so it may be pruned


def take(choice: Choice, request: RunRequest, hydra_folder: str | None) -> Opened:
    """Lock the directory, unless its run is alive, and keep the files of the last attempt."""
    place, filename, job = choice.place, request.filename, request.job
    was_empty = not any(_holds_something(tree) for tree in place.trees)
    place.dir.mkdir(parents=True, exist_ok=True)
    earlier, lock = current_record(place.dir, filename) or {}, Lock(place.dir, filename)
    who = (
        f"process {earlier.get('pid')} on {earlier.get('host')}" if earlier.get("pid") else "another process"
    )
    if not lock.acquire():
        raise CfgkitError(f"is still alive, in {who}", "wait for it, or stop it", file=place.dir)
    try:
        same_job = job and job.has_own_id and (earlier.get("scheduler") or {}).get("id") == job.id
        has_ended = choice.restarted or same_job or request.settings.force
        unsure = earlier.get("host") != this_host() or not lock.is_real
        if earlier.get("status") == "running" and unsure and not has_ended:
            remedy = f"if you know that it has ended, add {SECTION}.force=true"
            raise CfgkitError(f"may still be alive, in {who}", remedy, file=place.dir)
        kept = None
        if not was_empty:
            from cfgkit.runs.directory.attempts import keep_attempt

            kept = keep_attempt(place, filename, hydra_folder)
    except BaseException:
        lock.release()
        raise
    return Opened(place, choice.resumed, lock, earlier, kept, was_empty or earlier.get("exclusive") is True)


def _holds_something(directory: Path) -> bool:
    """Empty folders and empty logs do not count: Hydra or another rank may have just made them."""
    with contextlib.suppress(FileNotFoundError):
        for path in directory.iterdir():
            if path.is_symlink() or (_holds_something(path) if path.is_dir() else _is_content(path)):
                return True
    return False


def _is_content(file: Path) -> bool:
    return file.name != lock_name(RUN_RECORD) and (file.suffix != ".log" or file.stat().st_size > 0)


def give_back(opened: Opened, root: Path) -> None:
    """For a job that was stopped before it started: leave no empty directory behind."""
    directory, lock = opened.place.dir, opened.lock.path
    with contextlib.suppress(OSError):
        if not (directory / RUN_RECORD).exists() and (directory / ".hydra").is_dir():
            (directory / ".hydra").rmdir()
        if os.listdir(directory) == [lock.name]:
            lock.unlink()
            for folder in (directory, *directory.parents):
                if folder.is_relative_to(root):
                    folder.rmdir()
    opened.lock.release()

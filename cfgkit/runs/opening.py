"""Which directory a run or a sweep gets, and taking it for this process."""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

from cfgkit.errors import CfgkitError
from cfgkit.runs.attempts import keep_attempt
from cfgkit.runs.locks import LOCK, Lock
from cfgkit.runs.names import LATEST
from cfgkit.runs.places import TIMESTAMP, Place, claim_new, family_place
from cfgkit.runs.ranks import SchedulerJob
from cfgkit.runs.records import RUN_RECORD, Record, current_record, read_record, this_host
from cfgkit.runs.settings import SECTION, Settings

_RESUME = f"{SECTION}.resume"


class Choice(NamedTuple):
    place: Place
    resumed: bool


class Opened(NamedTuple):
    place: Place
    resumed: bool
    lock: Lock
    earlier: Record  # of the last attempt here; empty for the first
    kept: Path | None  # where that attempt's files went
    exclusive: bool  # the directory holds this run and nothing else, so it may be pruned


def choose(settings: Settings, own: Path | None, filename: str, job: SchedulerJob | None) -> Choice:
    """`own` is a directory that the app has set, and `filename` tells a run from a sweep."""
    family = family_place(settings)
    fixed = Place.nested(own) if own else None if settings.timestamp else family
    if settings.resume not in (None, LATEST):
        return Choice(_named(settings, filename), True)
    if fixed:
        records = {fixed: record} if (record := read_record(fixed.dir, filename)) else {}
    else:
        records = timestamped(family, filename) if settings.resume or (job and job.restarts) else {}
    for place, record in records.items():
        if _is_requeued(record, job) and (record.get("overrides") or []) == settings.overrides:
            return Choice(place, True)
    if settings.resume and records:
        return Choice(list(records)[-1], True)
    if settings.resume:
        raise _nothing_to_resume((fixed or family).dir, settings, filename)
    return Choice(fixed or claim_new(family), False)


def timestamped(family: Place, filename: str = RUN_RECORD) -> dict[Place, Record]:
    """The runs of one name, group and seed. The one that started last comes last."""
    names = filter(TIMESTAMP.fullmatch, os.listdir(family.dir) if family.dir.is_dir() else ())
    found = [
        (place, record) for place in map(family.below, names) if (record := read_record(place.dir, filename))
    ]
    return dict(sorted(found, key=lambda each: (each[1].get("started") or "", each[0])))


def _is_requeued(record: Record, job: SchedulerJob | None) -> bool:
    earlier = record.get("scheduler") or {}
    return bool(
        job and job.restarts and earlier.get("id") == job.id and earlier.get("restarts") != job.restarts
    )


def _named(settings: Settings, filename: str) -> Place:
    asked = settings.path(str(settings.resume))
    directory = (asked.parent if asked.name == filename else asked).resolve()
    record = read_record(directory, filename)
    if record is None and not (filename == RUN_RECORD and (directory / ".hydra").is_dir()):
        raise _nothing_to_resume(asked, settings, filename)
    return Place.recorded(directory, (record or {}).get("folders"))


def _nothing_to_resume(wanted: Path, settings: Settings, filename: str) -> CfgkitError:
    from cfgkit.runs.listing import nearest

    kind = filename.removesuffix(".json")
    near = "".join(
        f"\n  {os.path.relpath(each, settings.cwd)}" for each in nearest(settings.root, wanted, filename)
    )
    remedy = f"a changed override changes the default name, so give a path. The nearest are:{near}"
    return CfgkitError(f"there is no {kind} in {wanted}", remedy if near else "start without it", key=_RESUME)


def take(
    choice: Choice, filename: str, job: SchedulerJob | None, hydra_folder: str | None, *, force: bool
) -> Opened:
    """Lock the directory, unless its run is alive, and keep the files of the last attempt."""
    place = choice.place
    was_empty = not any(_holds_something(tree) for tree in place.trees)
    place.dir.mkdir(parents=True, exist_ok=True)
    earlier, lock = current_record(place.dir, filename) or {}, Lock(place.dir)
    who = (
        f"process {earlier.get('pid')} on {earlier.get('host')}" if earlier.get("pid") else "another process"
    )
    if not lock.acquire():
        raise CfgkitError(f"is still alive, in {who}", "wait for it, or stop it", file=place.dir)
    try:
        same_job = job is not None and (earlier.get("scheduler") or {}).get("id") == job.id
        unsure = earlier.get("host") != this_host() or not lock.is_real
        if earlier.get("status") == "running" and unsure and not same_job and not force:
            remedy = f"if you know that it has ended, add {SECTION}.force=true"
            raise CfgkitError(f"may still be alive, in {who}", remedy, file=place.dir)
        kept = keep_attempt(place, hydra_folder)
    except BaseException:
        lock.release()
        raise
    return Opened(place, choice.resumed, lock, earlier, kept, was_empty or earlier.get("exclusive") is True)


def _holds_something(directory: Path) -> bool:
    """Other ranks, and Hydra, may be ahead of us with empty folders and empty logs."""
    with contextlib.suppress(FileNotFoundError):
        for path in directory.iterdir():
            if path.is_symlink() or (_holds_something(path) if path.is_dir() else _is_content(path)):
                return True
    return False


def _is_content(file: Path) -> bool:
    return file.name != LOCK and (file.suffix != ".log" or file.stat().st_size > 0)


def give_back(opened: Opened, root: Path) -> None:
    """For a job that was stopped before it started: leave no empty directory behind."""
    directory = opened.place.dir
    with contextlib.suppress(OSError):
        if os.listdir(directory) == [LOCK]:
            (directory / LOCK).unlink()
            for folder in (directory, *directory.parents):
                if folder.is_relative_to(root):
                    folder.rmdir()
    opened.lock.release()

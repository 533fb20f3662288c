"""Which directory a run or a sweep gets, and taking it for this process."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cfgkit.errors import CfgkitError
from cfgkit.runs.directory.attempts import keep_attempt
from cfgkit.runs.directory.locks import Lock, lock_name
from cfgkit.runs.directory.names import LATEST
from cfgkit.runs.directory.places import TIMESTAMP, RunFolders, claim_new, family_place
from cfgkit.runs.directory.requeues import Trail
from cfgkit.runs.directory.settings import SECTION, RunSettings
from cfgkit.runs.process.ranks import SchedulerJob
from cfgkit.runs.record.records import RUN_RECORD, Record, current_record, read_record, this_host

_RESUME = f"{SECTION}.resume"


class Own(NamedTuple):
    """A directory that the app has set."""

    dir: Path
    source: str  # the app and the setting as written, which stay the same where `dir` holds the time


class Choice(NamedTuple):
    place: RunFolders
    resumed: bool


class Opened(NamedTuple):
    place: RunFolders
    resumed: bool
    lock: Lock
    earlier: Record  # of the last attempt here; empty for the first
    kept: Path | None  # where that attempt's files went
    exclusive: bool  # the directory holds this run and nothing else, so it may be pruned


def choose(settings: RunSettings, own: Own | None, filename: str, job: SchedulerJob | None) -> Choice:
    """`filename` tells a run from a sweep."""
    if settings.resume not in (None, LATEST):
        return Choice(_named(settings, filename), True)
    if own:
        return _choose_own(settings, own, filename, job)
    family = family_place(settings)
    if not settings.timestamp:
        records = _records([family], filename)
        if family in records and (keys := _other_keys(records[family], settings)):
            problem = f"holds a run of the same name that overrode other keys ({', '.join(keys)})"
            raise CfgkitError(problem, f"set {SECTION}.name", file=family.dir)
    elif settings.resume or (job and job.restarts):
        found = timestamped(family, filename)
        records = {place: record for place, record in found.items() if not _other_keys(record, settings)}
    else:
        records = {}
    if place := _requeued(records, settings, job):
        return Choice(place, True)
    if settings.resume and not records:
        raise _nothing_to_resume(family.dir, settings, filename)
    if settings.resume:
        return Choice(list(records)[-1], True)
    return Choice(claim_new(family) if settings.timestamp else family, False)


def _choose_own(settings: RunSettings, own: Own, filename: str, job: SchedulerJob | None) -> Choice:
    place = RunFolders.nested(own.dir)
    if job:
        trail = Trail(settings.root, repr((job.id, own.source, str(settings.family), settings.overrides)))
        earlier = [place, *map(RunFolders.nested, trail.directories())]
        if found := _requeued(_records(earlier, filename), settings, job):
            return Choice(found, True)
        trail.add(own.dir)
    if settings.resume and not read_record(own.dir, filename):
        raise _nothing_to_resume(own.dir, settings, filename)
    return Choice(place, bool(settings.resume))


def _records(places: Iterable[RunFolders], filename: str) -> dict[RunFolders, Record]:
    return {place: record for place in places if (record := read_record(place.dir, filename))}


def timestamped(family: RunFolders, filename: str = RUN_RECORD) -> dict[RunFolders, Record]:
    """The runs of one name, group and seed. The one that started last comes last."""
    names = filter(TIMESTAMP.fullmatch, os.listdir(family.dir) if family.dir.is_dir() else ())
    found = _records(map(family.below, names), filename).items()
    return dict(sorted(found, key=lambda each: (each[1].get("started") or "", each[0])))


def _other_keys(record: Record, settings: RunSettings) -> list[str]:
    """The keys of a run that only shares its default name with this one, as `a.lr=1` does with `b.lr=1`."""
    keys = record.get("name_keys") or []
    return keys if settings.name_keys and keys != settings.name_keys else []


def _requeued(
    records: dict[RunFolders, Record], settings: RunSettings, job: SchedulerJob | None
) -> RunFolders | None:
    """The first in which this command ran before the scheduler restarted its job."""
    if job is None or not job.restarts:
        return None
    for place, record in records.items():
        earlier = record.get("scheduler") or {}
        restarted = earlier.get("id") == job.id and earlier.get("restarts") != job.restarts
        if restarted and (record.get("overrides") or []) == settings.overrides:
            return place
    return None


def _named(settings: RunSettings, filename: str) -> RunFolders:
    asked = settings.path(str(settings.resume))
    directory = (asked.parent if asked.name == filename else asked).resolve()
    record = read_record(directory, filename)
    if record is None and not (filename == RUN_RECORD and (directory / ".hydra").is_dir()):
        raise _nothing_to_resume(asked, settings, filename)
    return RunFolders.recorded(directory, (record or {}).get("folders"))


def _nothing_to_resume(wanted: Path, settings: RunSettings, filename: str) -> CfgkitError:
    from cfgkit.runs.query.listing import nearest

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
    earlier, lock = current_record(place.dir, filename) or {}, Lock(place.dir, filename)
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
        kept = keep_attempt(place, filename, hydra_folder)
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
    return file.name != lock_name(RUN_RECORD) and (file.suffix != ".log" or file.stat().st_size > 0)


def give_back(opened: Opened, root: Path) -> None:
    """For a job that was stopped before it started: leave no empty directory behind."""
    directory, lock = opened.place.dir, opened.lock.path
    with contextlib.suppress(OSError):
        if os.listdir(directory) == [lock.name]:
            lock.unlink()
            for folder in (directory, *directory.parents):
                if folder.is_relative_to(root):
                    folder.rmdir()
    opened.lock.release()

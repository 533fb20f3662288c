"""Which directory a run or a sweep gets: a new one, or one that it continues."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cfgkit.errors import CfgkitError
from cfgkit.runs.directory.names import AUTO, LATEST
from cfgkit.runs.directory.places import TIMESTAMP, RunFolders, claim_new, family_place
from cfgkit.runs.directory.request import RunRequest
from cfgkit.runs.directory.settings import SECTION
from cfgkit.runs.record.records import RUN_RECORD, SWEEP_RECORD, Record, read_record, start_of
from cfgkit.runs.secrets.records import real_path

_RESUME = f"{SECTION}.resume"
Records = dict[RunFolders, Record]


class Own(NamedTuple):
    """A directory that the app has set."""

    dir: Path
    source: str  # the app and the setting as written, which stay the same where `dir` holds the time


class Choice(NamedTuple):
    place: RunFolders
    resumed: bool
    restarted: bool = False  # by a scheduler, so the earlier attempt has ended, whatever its record says
    passed_over: RunFolders | None = None  # a run of this name that `auto` found to be another experiment


def choose(request: RunRequest, own: Own | None) -> Choice:
    settings = request.settings
    if settings.resume not in (None, LATEST, AUTO):
        return _named(request)
    family = family_place(settings)
    fixed: RunFolders | None  # the only directory that a new run can have
    if own:
        fixed, records = RunFolders.nested(own.dir), _in_own_directories(request, own)
    else:
        fixed, records = None if settings.timestamp else family, _in_family(request)
    if not own and fixed in records and (keys := request.other_keys(records[family])):
        problem = f"holds a run of the same name that overrode other keys ({', '.join(keys)})"
        raise CfgkitError(problem, f"set {SECTION}.name", file=family.dir)

    ours = {
        place: record
        for place, record in records.items()
        if request.is_of_program(record) and (own or not request.other_keys(record))
    }
    if request.job and ours:
        from cfgkit.runs.directory.restarts import find_restarted

        if place := find_restarted(ours, request):
            return Choice(place, resumed=True, restarted=True)
    if settings.resume == LATEST:
        if not ours or (own and fixed not in ours):
            raise _nothing_to_resume((fixed or family).dir, request, records.keys() - ours.keys())
        return Choice(fixed if fixed and fixed in ours else list(ours)[-1], resumed=True)
    if settings.resume == AUTO:
        for place, record in reversed(ours.items()):
            if request.is_same_experiment(place, record):
                return Choice(place, resumed=True)
        if fixed and fixed in records:
            remedy = f"set {SECTION}.name to start a run elsewhere, or give its path to continue it anyway"
            raise CfgkitError("holds a run of another program or config", remedy, file=fixed.dir)
    passed_over = list(ours)[-1] if settings.resume and ours else None
    return Choice(fixed or claim_new(family), resumed=False, passed_over=passed_over)


def _in_family(request: RunRequest) -> Records:
    settings = request.settings
    if settings.timestamp and not settings.resume and not (request.job and request.job.may_be_restart):
        return {}
    names = dict.fromkeys((*settings.former_names, settings.name))
    families = [family_place(settings._replace(name=name)) for name in names]
    if settings.timestamp:
        return _records((place for family in families for place in _timestamps(family)), request.filename)
    return _records(families, request.filename)


def _in_own_directories(request: RunRequest, own: Own) -> Records:
    """The app's directory may be new each time, as with `${now:…}`. A trail leads to the earlier ones."""
    settings, keys = request.settings, []
    if request.job:
        keys.append(repr((request.job.id, own.source, str(settings.family), settings.overrides)))
    if settings.resume == AUTO:
        keys.append(repr((own.source, str(settings.family), tuple(request.identity))))
    directories = [own.dir]
    for key in keys:
        from cfgkit.runs.directory.earlier_places import Trail

        trail = Trail(settings.root, key)
        directories += trail.directories()
        trail.add(own.dir)
    return _records(map(RunFolders.nested, directories), request.filename)


def _timestamps(family: RunFolders) -> Iterable[RunFolders]:
    return map(
        family.below, filter(TIMESTAMP.fullmatch, os.listdir(family.dir) if family.dir.is_dir() else ())
    )


def _records(places: Iterable[RunFolders], filename: str) -> Records:
    """The one that started last comes last."""
    found = [(place, record) for place in places if (record := read_record(place.dir, filename))]
    return dict(sorted(found, key=lambda each: (start_of(each[1]), each[0])))


def timestamped(family: RunFolders, filename: str = RUN_RECORD) -> Records:
    """The runs of one name, group and seed."""
    return _records(_timestamps(family), filename)


def _named(request: RunRequest) -> Choice:
    filename, asked = request.filename, real_path(request.settings.path(str(request.settings.resume)))
    directory = (asked.parent if asked.name == filename else asked).resolve()
    record = read_record(directory, filename)
    if record or (filename == RUN_RECORD and (directory / ".hydra").is_dir()):
        return Choice(RunFolders.recorded(directory, (record or {}).get("folders")), resumed=True)
    # `cfgkit runs resume SWEEP` also names the jobs that the sweep never reached.
    sweep = read_record(directory.parent, SWEEP_RECORD) if filename == RUN_RECORD else None
    if sweep and _is_awaited(directory, sweep):
        place = RunFolders.recorded(directory.parent, sweep.get("folders")).below(directory.name)
        return Choice(place, resumed=False)
    raise _nothing_to_resume(asked, request)


def _is_awaited(job: Path, sweep: Record) -> bool:
    from cfgkit.runs.query import sweeps

    jobs = sweeps.jobs_of(job.parent, sweeps.first_started(sweep, job.parent))
    return job.name in (sweeps.never_started(sweep, jobs) or ())


def _nothing_to_resume(wanted: Path, request: RunRequest, others: Iterable[RunFolders] = ()) -> CfgkitError:
    from cfgkit.runs.query.listing import nearest

    settings, kind = request.settings, request.filename.removesuffix(".json")
    if any(others):
        problem = f"each {kind} in {wanted} is of another program, or overrode other keys"
        return CfgkitError(problem, f"use resume={AUTO} to start one, or give a path", key=_RESUME)
    paths = nearest(settings.root, wanted, request.filename)
    near = "".join(f"\n  {os.path.relpath(each, settings.cwd)}" for each in paths)
    if near:
        remedy = f"a changed override changes the default name, so give a path. The nearest are:{near}"
    else:
        remedy = f"start without it, or use resume={AUTO}"
    return CfgkitError(f"there is no {kind} in {wanted}", remedy, key=_RESUME)

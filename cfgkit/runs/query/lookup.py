"""From what the user typed, a path or a name from a listing, to a record."""

import os
from pathlib import Path
from typing import NamedTuple

from cfgkit.errors import CfgkitError
from cfgkit.runs.directory.names import LATEST
from cfgkit.runs.query.listing import find_runs, nearest, plain_hydra_record
from cfgkit.runs.query.tables import listed_name
from cfgkit.runs.record.records import (
    RUN_RECORD,
    SWEEP_RECORD,
    Record,
    current_record,
    start_of,
)
from cfgkit.runs.secrets.records import hidden_in_record, real_path


class Found(NamedTuple):
    record: Record
    is_sweep: bool = False
    namesakes: int = 1  # how many have the name, of which this is the latest


def open_run(path: Path) -> Record:
    """The run at `path`: its directory, its record, or the directory above that has a `latest` link."""
    found = _at(path)
    if found is None or found.is_sweep:
        raise _no_run(path, Path("outputs"))
    return found.record


def look_up(typed: Path, root: Path) -> Found:
    """A run or a sweep, by its path, or else by the name that `cfgkit runs list ROOT` prints."""
    if found := _at(typed):
        return found
    for filename in (RUN_RECORD, SWEEP_RECORD):
        records = map(hidden_in_record, find_runs(root.resolve(), filename))
        named = [
            each
            for each in records
            if typed.as_posix() in (listed_name(each, str(root)), each.get("name"), each.get("experiment"))
        ]
        exact = [each for each in named if listed_name(each, str(root)) == typed.as_posix()] or named
        if exact and (found := _at(Path(max(exact, key=start_of)["dir"]))):
            return found._replace(namesakes=len(exact))
    raise _no_run(typed, root)


def _at(path: Path) -> Found | None:
    path = real_path(path)
    asked = path.parent if path.name in (RUN_RECORD, SWEEP_RECORD) else path
    for directory in (os.path.realpath(asked), os.path.realpath(asked / LATEST)):
        if path.name != SWEEP_RECORD and (record := current_record(directory)):
            return Found({**record, "dir": directory})
        if record := current_record(directory, SWEEP_RECORD):
            return Found({**record, "dir": directory}, is_sweep=True)
        if os.path.isdir(f"{directory}/.hydra"):
            return Found({**plain_hydra_record(directory), "dir": directory})
    return None


def _no_run(path: Path, root: Path) -> CfgkitError:
    if above := next((each for each in (path, *path.parents[:-1]) if each.is_dir()), None):
        near = nearest(above, path)
    else:
        near = nearest(root, root / path)
    remedy = "the nearest are:" + "".join(f"\n  {each}" for each in near)
    if not near:
        remedy = "give a run's directory, or its name and the --root of the runs"
    return CfgkitError("is no run", remedy, file=path)

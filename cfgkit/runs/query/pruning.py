"""Which runs may be deleted, and deleting them."""

import contextlib
import os
import shutil
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timezone
from itertools import chain
from pathlib import Path

from cfgkit.errors import CfgkitError
from cfgkit.runs.directory.locks import Lock, is_locked, lock_name
from cfgkit.runs.directory.names import LATEST
from cfgkit.runs.directory.opening import timestamped
from cfgkit.runs.directory.places import TIMESTAMP, RunFolders, point_latest_at
from cfgkit.runs.query.listing import find_runs, place_of
from cfgkit.runs.record.records import (
    ATTEMPTS,
    RUN_RECORD,
    SWEEP_RECORD,
    Record,
    current_record,
    moment,
    read_record,
)


def beyond_the_last(records: Iterable[Record], count: int) -> list[Record]:
    """All but the `count` latest of each name, group and seed."""
    families = defaultdict(list)
    for record in sorted(records, key=lambda each: each.get("started") or "", reverse=True):
        which = [record.get(key) for key in ("name", "name_keys", "group", "seed", "seed_overrides")]
        # A sweep with one name for all its jobs is no series of repeats.
        families[repr((which, record.get("sweep") and record.get("overrides")))].append(record)
    return [record for family in families.values() for record in family[count:]]


def last_active(record: Record) -> datetime | None:
    """A killed run has no end in its record, and may have trained for weeks. Its files tell."""
    if ended := moment(record.get("ended")):
        return ended
    latest = 0.0
    for tree in place_of(record).trees:
        for folder, _, files in os.walk(tree):
            for name in files:
                with contextlib.suppress(OSError):
                    latest = max(latest, os.lstat(os.path.join(folder, name)).st_mtime)
    return datetime.fromtimestamp(latest, timezone.utc) if latest else None


def _other_run_inside(directory: str, trees: Iterable[Path]) -> str | None:
    """Even where listings do not look: under `chdir`, an app that a job starts puts its runs there."""
    locks = {lock_name(RUN_RECORD), lock_name(SWEEP_RECORD)}
    locked = (folder for tree in trees for folder, _, files in os.walk(tree) if locks.intersection(files))
    listed = (other["dir"] for other in find_runs(Path(directory)))
    return next((folder for folder in chain(locked, listed) if folder != directory), None)


def reason_to_keep(record: Record) -> str | None:
    directory, trees = record["dir"], place_of(record).trees
    if record["status"] in ("unknown", "damaged"):
        return "it has no readable record of cfgkit's"
    if record["status"] == "running" or any(
        is_locked(directory, each) for each in (RUN_RECORD, SWEEP_RECORD)
    ):
        return "it may be alive"
    if record.get("exclusive") is not True:
        return "its directory held other files before the run"
    if any(os.path.realpath(tree) != str(tree) for tree in trees):
        return "a link leads to a part of it"
    if other := _other_run_inside(directory, trees):
        return f"another run stands inside it, in {other}"
    if Path.cwd().is_relative_to(directory):
        return "it holds the working directory"
    return None


def delete_run(record: Record, root: Path) -> None:
    place = place_of(record)
    _delete(place, RUN_RECORD, record)
    above = place.below("..")
    sweep = current_record(above.dir, SWEEP_RECORD) if above.dir.is_relative_to(root) else None
    if sweep and _is_bare(above) and not reason_to_keep({**sweep, "dir": str(above.dir)}):
        _delete(above, SWEEP_RECORD, sweep)
        place = above
    _tidy_above(place, root)


def _is_bare(sweep: RunFolders) -> bool:
    """Prune never listed a sweep's own directory, so whatever else was saved there keeps it."""
    names = {name for tree in sweep.trees if tree.is_dir() for name in os.listdir(tree)}
    return names <= {SWEEP_RECORD, lock_name(SWEEP_RECORD), ATTEMPTS, "multirun.yaml", ".submitit"}


def _delete(place: RunFolders, filename: str, listed: Record) -> None:
    lock = Lock(place.dir, filename)
    try:
        if not lock.acquire() or (read_record(place.dir, filename) or {}).get("started") != listed.get(
            "started"
        ):
            raise CfgkitError("has just been resumed", "prune again", file=place.dir)
        # The record goes last, so that a prune which is cut short can be repeated.
        for path in (*place.trees[1:], *place.dir.iterdir()):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            elif path.name != filename:
                path.unlink(missing_ok=True)
        (place.dir / filename).unlink()
    finally:
        lock.release()
    place.dir.rmdir()


def _tidy_above(place: RunFolders, root: Path) -> None:
    if TIMESTAMP.fullmatch(place.dir.name):
        dangling = [link for tree in place.trees if _leads_to(link := tree.with_name(LATEST), tree.name)]
        for link in dangling:
            link.unlink()
        family = place.below("..")
        if dangling and (left := timestamped(family) or timestamped(family, SWEEP_RECORD)):
            point_latest_at(list(left)[-1])
    for tree in place.trees:
        with contextlib.suppress(OSError):
            for folder in tree.parents:
                if folder != root and folder.is_relative_to(root):
                    folder.rmdir()


def _leads_to(link: Path, name: str) -> bool:
    return link.is_symlink() and os.readlink(link) == name

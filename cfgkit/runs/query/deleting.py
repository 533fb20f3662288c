"""Deleting a run, and nothing but the run."""

import contextlib
import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from cfgkit.errors import CfgkitError
from cfgkit.runs.directory.attachments import attached_to
from cfgkit.runs.directory.choosing import timestamped
from cfgkit.runs.directory.locks import Lock, is_locked, lock_name
from cfgkit.runs.directory.names import LATEST
from cfgkit.runs.directory.places import TIMESTAMP, RunFolders, place_of, point_latest_at
from cfgkit.runs.query.listing import find_runs
from cfgkit.runs.record.records import ATTEMPTS, RUN_RECORD, SWEEP_RECORD, Record, current_record, read_record


def files_of(record: Record) -> Iterator[str]:
    for tree in place_of(record).trees:
        for folder, _, names in os.walk(tree):
            yield from (os.path.join(folder, name) for name in names)


def bytes_freed(records: Iterable[Record]) -> int:
    """A file with a hard link elsewhere frees nothing."""
    seen: Counter[tuple[int, int]] = Counter()
    total = 0
    for file in chain.from_iterable(map(files_of, records)):
        with contextlib.suppress(OSError):
            found = os.lstat(file)
            seen[found.st_dev, found.st_ino] += 1
            if seen[found.st_dev, found.st_ino] == found.st_nlink:
                total += found.st_size
    return total


def _other_run_inside(directory: str, trees: Iterable[Path]) -> str | None:
    """Even where listings do not look: under `chdir`, an app that a job starts puts its runs there."""
    locks = {lock_name(RUN_RECORD), lock_name(SWEEP_RECORD)}
    locked = (folder for tree in trees for folder, _, files in os.walk(tree) if locks.intersection(files))
    listed = (other["dir"] for other in find_runs(Path(directory)))
    return next((folder for folder in chain(locked, listed) if folder != directory), None)


def reason_not_to_delete(record: Record) -> str | None:
    directory, trees = record["dir"], place_of(record).trees
    if record["status"] == "running" or any(
        is_locked(directory, each) for each in (RUN_RECORD, SWEEP_RECORD)
    ):
        return "it may be alive"
    if note := attached_to(Path(directory)):
        return f"a job is attached to it (if that has ended, delete {note.name} there)"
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
    if sweep and _is_bare(above) and not reason_not_to_delete({**sweep, "dir": str(above.dir)}):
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
        is_free = lock.acquire() and not attached_to(place.dir)
        if not is_free or (read_record(place.dir, filename) or {}).get("started") != listed.get("started"):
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

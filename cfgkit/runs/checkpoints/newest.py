"""The newest whole checkpoint in a run's `models` folder."""

import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cfgkit.errors import CfgkitError, printable
from cfgkit.runs.checkpoints.damage import damage_of, files_in, has_end_mark
from cfgkit.runs.record.records import SAVED_CONFIG

log = logging.getLogger("cfgkit")
_NUMBER = re.compile(r"\d+\.\d+|(\d+)")
# A copy gives its files times that lie this far apart, besides the time for their bytes.
_COPY_SECONDS, _COPY_BYTES_PER_SECOND = 2, 50e6
_reported: set[Path] = set()


class Saved(NamedTuple):
    time: float
    path: Path
    size: int

    @classmethod
    def at(cls, path: Path) -> "Saved":
        found = [each.stat() for each in files_in(path)] or [path.stat()]
        return cls(max(each.st_mtime for each in found), path, sum(each.st_size for each in found))

    @property
    def kind(self) -> str:
        return _NUMBER.sub("#", str(self.path))

    @property
    def counters(self) -> list[int]:
        return [int(each) for each in _NUMBER.findall(str(self.path)) if each]


def checked_pattern(pattern: object) -> str:
    glob = Path(str(pattern))
    has_stray_stars = any("**" in part and part != "**" for part in glob.parts)
    if not glob.parts or glob.is_absolute() or ".." in glob.parts or has_stray_stars:
        remedy = "write it as in ${cfgkit.checkpoint:'*.ckpt'}, or '**/*.ckpt' to look into subfolders"
        raise CfgkitError(f"{pattern!r} is no pattern for files in the run's models folder", remedy)
    return str(glob)


def matches_in(folder: Path, pattern: str) -> list[Saved]:
    """The oldest first. A folder that may be no checkpoint counts only if no file fits."""
    paths = [path for path in folder.glob(pattern) if path != folder / SAVED_CONFIG and path != folder]
    # As in a shell. Hidden files are cfgkit's own, or what a tuner has left.
    hidden = ".cfgkit" if pattern.startswith(".") or "/." in pattern else "."
    paths = [path for path in paths if not any(p.startswith(hidden) for p in path.relative_to(folder).parts)]
    marked = {path for path in paths if path.is_dir() and has_end_mark(path)}
    files = [path for path in paths if path.is_file() and marked.isdisjoint(path.parents)]
    found = []
    for path in [*files, *marked] if files else paths:
        with suppress(FileNotFoundError):  # a broken link, or another rank has just deleted it
            found.append(Saved.at(path))
    return sorted(found)


def newest_whole(found: list[Saved]) -> Saved | None:
    left = list(found)
    while left:
        newest = _newest(left)
        left.remove(newest)
        try:
            damage = damage_of(newest.path, [each.path for each in left if each.kind == newest.kind][-3:])
        except FileNotFoundError:
            continue
        if damage is None:
            return newest
        if newest.path not in _reported:
            _reported.add(newest.path)
            log.warning("%s", printable(f"passed over the checkpoint {newest.path}: {damage}"))
    return None


def are_too_close(earlier: Saved, later: Saved, found: list[Saved]) -> bool:
    between = sum(each.size for each in found if earlier.time < each.time <= later.time)
    return later.time - earlier.time <= _COPY_SECONDS + between / _COPY_BYTES_PER_SECOND


def _newest(found: list[Saved]) -> Saved:
    last = newest = found[-1]
    kind = last.kind
    for other in reversed(found[:-1]):
        if not are_too_close(other, last, found):
            break
        pairs = list(zip(other.counters, newest.counters, strict=False))
        if (
            other.kind == kind
            and all(one >= two for one, two in pairs)
            and any(one > two for one, two in pairs)
        ):
            newest = other
    return newest

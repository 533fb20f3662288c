"""Where a run's folders are, and how a new run gets them for itself."""

import contextlib
import itertools
import os
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cfgkit.runs.directory.names import LATEST

if TYPE_CHECKING:
    from cfgkit.runs.directory.settings import RunSettings

FOLDERS = ("models", "log", "web")
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d(_\d+)?")


class RunFolders(NamedTuple):
    dir: Path
    models: Path
    log: Path
    web: Path

    @classmethod
    def nested(cls, directory: Path) -> "RunFolders":
        return cls(directory, *(directory / kind for kind in FOLDERS))

    @classmethod
    def parallel(cls, root: Path, path: Path) -> "RunFolders":
        models, log, web = (root / kind / path for kind in FOLDERS)
        return cls(log, models, log, web)

    @classmethod
    def recorded(cls, directory: Path, folders: Mapping[str, str] | None) -> "RunFolders":
        """Only the depth is taken from a record, so an edited or copied one cannot point elsewhere."""
        depth = Path((folders or {}).get("models", "")).parts.count("..")
        if 1 < depth < len(directory.parts) and directory.parts[-depth] == "log":
            return cls.parallel(directory.parents[depth - 1], Path(*directory.parts[1 - depth :]))
        return cls.nested(directory)

    @property
    def trees(self) -> tuple[Path, ...]:
        """The directories that hold everything of this run: one, or three in the parallel layout."""
        return (self.dir, self.models, self.web) if self.log == self.dir else (self.dir,)

    def below(self, name: str) -> "RunFolders":
        if self.log == self.dir:
            return RunFolders(*(Path(os.path.normpath(folder / name)) for folder in self))
        return RunFolders.nested(Path(os.path.normpath(self.dir / name)))

    def relative_folders(self) -> dict[str, str]:
        """As stored in the record: relative, so that the root can be moved."""
        return {kind: Path(os.path.relpath(getattr(self, kind), self.dir)).as_posix() for kind in FOLDERS}


def family_place(settings: "RunSettings") -> RunFolders:
    """The place above the timestamp."""
    if settings.parallel:
        return RunFolders.parallel(settings.root, settings.family)
    return RunFolders.nested(settings.root / settings.family)


def claim_new(family: RunFolders) -> RunFolders:
    """A timestamped place that no other process has. `mkdir` is atomic, on network file systems too."""
    stamp = time.strftime("%Y-%m-%d_%H-%M-%S")
    for number in itertools.count(1):
        place = family.below(stamp if number == 1 else f"{stamp}_{number}")
        family.dir.mkdir(parents=True, exist_ok=True)
        # Checkpoints may have outlived a log tree that was cleared by hand.
        if not any(map(os.path.lexists, place.trees[1:])):
            with contextlib.suppress(FileExistsError):
                place.dir.mkdir()
                break
    return place


def point_latest_at(place: RunFolders) -> None:
    """Replace the `latest` link beside a timestamped place. Where links cannot be made, do without."""
    for tree in place.trees:
        draft, link = tree.with_name(f".{LATEST}-{os.urandom(6).hex()}"), tree.with_name(LATEST)
        with contextlib.suppress(OSError):
            if link.is_symlink() or not link.exists():
                try:
                    draft.symlink_to(tree.name, target_is_directory=True)
                    os.replace(draft, link)
                finally:
                    draft.unlink(missing_ok=True)


def place_of(record: Mapping[str, Any]) -> RunFolders:
    """For a listed record, or for the description of a run that its child processes get."""
    return RunFolders.recorded(Path(record["dir"]), record.get("folders"))

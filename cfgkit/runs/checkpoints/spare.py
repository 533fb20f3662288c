"""cfgkit's own checkpoint, for the epochs at whose end the user's callbacks save none."""

import glob
import os
import shutil
from itertools import takewhile
from pathlib import Path
from typing import Any

from cfgkit.runs.checkpoints.damage import files_in, holds_only_weights
from cfgkit.runs.checkpoints.newest import Saved, are_too_close, matches_in, newest_whole
from cfgkit.runs.record.records import read_json, write_json


def is_for_resuming(pattern: str) -> bool:
    """`best*.ckpt` and `*.onnx` ask for something else than the newest state of a trainer."""
    return "best" not in pattern.lower() and Path(pattern).suffix in ("", ".ckpt", ".*")


class Spare:
    """It holds the state of a job's first training. Its marks say how a restart is to use that."""

    def __init__(self, models: Path) -> None:
        self._models, self._folder = models, models / ".cfgkit"
        self.path, self.draft, self._old = (self._folder / name for name in ("resume", "draft", "old"))
        self._marks = self._folder / "marks.json"

    def find(self) -> Path | None:
        return next(filter(Path.exists, (self.path, self._old)), None)

    @property
    def marks(self) -> dict[str, Any]:
        return read_json(self._marks)

    def mark(self, **marks: Any) -> None:
        self._folder.mkdir(exist_ok=True)
        write_json(self._marks, {**self.marks, **marks})

    def newest_for(self, pattern: str) -> Path | None:
        """Ours, unless one of the user's is clearly newer and of the same training."""
        found = matches_in(self._models, pattern)
        if is_for_resuming(pattern):
            found = [each for each in found if not holds_only_weights(each.path)] or (
                [] if self.find() else found
            )
        theirs, ours = newest_whole(found), self.find() if self._serves(pattern) else None
        if ours and (
            self.marks.get("is_pinned") or not theirs or are_too_close(Saved.at(ours), theirs, found)
        ):
            return ours
        return theirs.path if theirs else None

    def _serves(self, pattern: str) -> bool:
        """`fold2/*.ckpt` asks for another training than the one that saves to `fold1`."""
        start = Path(*takewhile(lambda part: not glob.has_magic(part), Path(pattern).parent.parts))
        folders = self.marks.get("folders") or [start]
        return is_for_resuming(pattern) and any(Path(folder).is_relative_to(start) for folder in folders)

    def copy_from(self, checkpoint: Path) -> None:
        self.clear_draft()
        shutil.copytree(checkpoint, self.draft) if checkpoint.is_dir() else shutil.copyfile(
            checkpoint, self.draft
        )
        self.commit(self.draft)

    def clear_draft(self) -> None:
        _remove(self.draft)
        self._folder.mkdir(exist_ok=True)

    def commit(self, saved: Path) -> None:
        """A kill at any moment leaves the earlier checkpoint or this one."""
        for file in files_in(saved):
            with open(file, "rb+") as stream:
                os.fsync(stream.fileno())
        if self.path.is_dir():  # a folder cannot be replaced in one step
            _remove(self._old)
            self.path.rename(self._old)
        os.replace(saved, self.path)
        _remove(self._old)
        _remove(self.draft)
        self._unpin()

    def _unpin(self) -> None:
        if self.marks.get("is_pinned"):
            self.mark(is_pinned=False)

    def go_on(self) -> None:
        """Ours now counts as newer than what is there, and as older than what is saved next."""
        if self.marks.get("is_pinned") and (ours := self.find()):
            for file in files_in(ours):
                file.touch()
            self._unpin()

    def delete(self, *, with_marks: bool = False) -> None:
        if self._folder.exists():
            _remove(self._old)
            if self.path.exists():  # so that no half of a folder is left under this name
                _remove(self.draft)
                self.path.rename(self.draft)
            _remove(self._folder if with_marks or not self.marks else self.draft)
            self._unpin()


def _remove(path: Path) -> None:
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)

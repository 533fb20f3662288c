"""cfgkit's own checkpoint, for the epochs at whose end the user's callbacks save none."""

import os
import shutil
from pathlib import Path

from cfgkit.runs.checkpoints.damage import files_in
from cfgkit.runs.checkpoints.newest import Saved, are_too_close, matches_in, newest_whole


def is_for_resuming(pattern: str) -> bool:
    """`best*.ckpt` and `*.onnx` ask for something else than the newest state of a trainer."""
    return "best" not in pattern.lower() and Path(pattern).suffix in ("", ".ckpt", ".*")


class Spare:
    def __init__(self, models: Path) -> None:
        self._models, self._folder = models, models / ".cfgkit"
        self.path, self.draft, self._old = (self._folder / name for name in ("resume", "draft", "old"))

    def find(self) -> Path | None:
        return next(filter(Path.exists, (self.path, self._old)), None)

    def newest_for(self, pattern: str) -> Path | None:
        """Ours, unless one of the user's is clearly newer."""
        found, ours = matches_in(self._models, pattern), self.find()
        theirs = newest_whole(found)
        if ours and is_for_resuming(pattern) and (not theirs or are_too_close(Saved.at(ours), theirs, found)):
            return ours
        return theirs.path if theirs else None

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

    def touch(self) -> None:
        for file in files_in(self.path) if self.path.exists() else ():
            file.touch()

    def delete(self) -> None:
        if self._folder.exists():
            _remove(self._old)
            if self.path.exists():  # so that no half of a folder is left under this name
                _remove(self.draft)
                self.path.rename(self.draft)
            _remove(self._folder)


def _remove(path: Path) -> None:
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)

"""Scratch copies of a project, in which its commands can run."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from cfgkit.errors import CfgkitError
from cfgkit.legacy.scan.discovery import ENVIRONMENT_SIGNS
from cfgkit.legacy.settings import MARKER
from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.prove.trace.confinement import is_unconfined
from cfgkit.migrate.prove.trace.link_trees import link_tree
from cfgkit.migrate.prove.trace.options import RunOptions
from cfgkit.migrate.write.writing import STAGE

LINKED_BYTES = 100 * 2**20
_CODE_SUFFIXES = (".py", ".ipynb", ".sh")
_MAY_NAME_PATHS = (".py", ".sh", ".bash", ".slurm", ".sbatch", ".pbs", ".yaml", ".yml", ".env", "Makefile")
_LEFT_OUT = ("__pycache__", STAGE)


def find_linked(root: Path) -> list[Path]:
    """What is too large to copy and holds no code, and virtual environments."""
    return sorted(_survey(root)[2])


def _survey(folder: Path) -> tuple[int, bool, list[Path]]:
    """The folder's size, whether it holds code, and what to link in it."""
    size, has_code, linked = 0, False, []
    for entry in _entries(folder):
        path = Path(entry.path)
        if entry.is_symlink():
            continue
        if not entry.is_dir():
            own_size, is_code, inside = (
                entry.stat().st_size,
                entry.name.endswith(_CODE_SUFFIXES),
                list[Path](),
            )
        elif any(os.path.exists(path / sign) for sign in ENVIRONMENT_SIGNS):
            own_size, is_code, inside = 0, False, [path]
        else:
            own_size, is_code, inside = _survey(path)
        size += own_size
        has_code |= is_code
        linked += [path] if own_size > LINKED_BYTES and not is_code else inside
    return size, has_code, linked


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    if not os.access(folder, os.R_OK | os.X_OK):
        return []  # the program cannot read it either
    with os.scandir(folder) as entries:
        return [entry for entry in entries if entry.name not in _LEFT_OUT]


class ProjectCopy:
    """Every run gets a fresh copy at the same path, so that the paths in its configs can be compared."""

    def __init__(self, root: Path, path: Path, linked: Sequence[Path], options: RunOptions) -> None:
        self.root, self.path, self.linked = root, path, linked
        self._writable = [] if is_unconfined(options.writable) else options.writable
        spellings = sorted({os.fsencode(each) for each in (root, *options.spellings)}, key=len, reverse=True)
        self._root_in_text = re.compile(
            rb"(?<![\w.})/-])(%b)(?![\w.-])" % b"|".join(map(re.escape, spellings))
        )

    def renew(self, changes: Sequence[FileChange] | None) -> None:
        """`changes` is None for the original."""
        changed = [self._real(path) for change in changes or () for path in (change.path, change.new_path)]
        holding_changes = {folder for path in changed for folder in (path, *path.parents)}
        try:
            if self.path.exists():
                shutil.rmtree(self.path)
            self._copy(
                self.root, {*self.linked, *self._writable} - holding_changes, is_migrated=changes is not None
            )
            for change in changes or ():
                self._apply(change)
        except OSError as error:
            problem = f"cannot be copied for the run ({error.strerror or error})"
            remedy = "set TMPDIR to a folder with room for the project"
            raise CfgkitError(problem, remedy, file=error.filename or self.root) from None

    def redirect(self, text: bytes) -> bytes:
        """Absolute paths into the project lead into the copy, where a run may write."""
        return self._root_in_text.sub(lambda _: os.fsencode(self.path), text)

    def _redirected(self, path: Path, content: bytes) -> bytes:
        # In a file, a short root such as /data is as likely to be the tail of some other path.
        may_name_root = path.name.endswith(_MAY_NAME_PATHS) and len(self.root.parts) > 2
        return self.redirect(content) if may_name_root else content

    def _copy_file(self, path: Path) -> None:
        if path.name.endswith(_MAY_NAME_PATHS):
            self._twin(path).write_bytes(self._redirected(path, path.read_bytes()))
        else:
            shutil.copyfile(path, self._twin(path))
        shutil.copystat(path, self._twin(path))

    def _real(self, path: Path) -> Path:
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.root):
            raise CfgkitError("leads outside the project", "migrate a folder that holds it", file=path)
        return real

    def _twin(self, path: Path) -> Path:
        return self.path / path.relative_to(self.root)

    def _copy(self, folder: Path, linked: set[Path], is_migrated: bool) -> None:
        self._twin(folder).mkdir(parents=True)
        for entry in _entries(folder):
            path = Path(entry.path)
            if is_migrated and entry.name == MARKER:
                continue  # with cfgkit installed, it would convert what the migration missed
            if entry.is_symlink():
                target = Path(os.path.realpath(path))
                if target.is_relative_to(self.root):
                    self._twin(path).symlink_to(self._twin(target))
                else:
                    self._link(target, path)
            elif path in linked:
                self._link(path, path)
            elif entry.is_dir():
                if not self.path.is_relative_to(path):  # TMPDIR may lie in the project
                    self._copy(path, linked, is_migrated)
            elif entry.is_file() and os.access(path, os.R_OK):
                self._copy_file(path)

    def _link(self, target: Path, path: Path) -> None:
        is_environment = any(os.path.exists(target / sign) for sign in ENVIRONMENT_SIGNS)
        if is_environment or target.name == ".git" or self.path.is_relative_to(target):
            self._twin(path).symlink_to(target)
        else:
            link_tree(target, self._twin(path), self._writable)

    def _apply(self, change: FileChange) -> None:
        old = self._twin(self._real(change.path))
        new = old if change.path == change.new_path else self._twin(self._real(change.new_path))
        mode = old.stat().st_mode if old.exists() else None
        old.unlink(missing_ok=True)
        if new.name != MARKER:
            new.parent.mkdir(parents=True, exist_ok=True)
            new.write_bytes(self._redirected(new, change.new))
            if mode is not None:
                new.chmod(mode)

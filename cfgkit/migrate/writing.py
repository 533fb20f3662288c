"""Write a plan: all of it, or none.

New contents and copies of the old ones are staged in one folder, with a journal. Only renames follow.
Whatever stops them, the journal says how to put every file back, now or in the next run.
"""

import contextlib
import hashlib
import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from cfgkit.errors import CfgkitError
from cfgkit.migrate.changes import FileChange
from cfgkit.syntax.files import write_atomically

STAGE = ".cfgkit-migration"
_JOURNAL = "journal.json"


def was_interrupted(root: Path) -> bool:
    return (root / STAGE / _JOURNAL).exists()


def write(root: Path, changes: Sequence[FileChange]) -> None:
    if not changes:
        return
    stage = root / STAGE
    try:
        stage.mkdir()
    except OSError as error:
        problem = f"cannot be created ({error.strerror or error})"
        raise CfgkitError(problem, "nothing was changed; make room for this folder", file=stage) from None
    try:
        real = [_through_links(change) for change in changes]
        journal = [_stage(root, index, change) for index, change in enumerate(real)]
        write_atomically(stage / _JOURNAL, json.dumps(journal).encode())
        for index, change in enumerate(real):
            _put_in_place(stage / f"{index}.new", change)
        (stage / _JOURNAL).unlink()
    except OSError as error:
        roll_back(root)
        problem = f"cannot write ({error.strerror or error})"
        raise CfgkitError(problem, "nothing was changed", file=error.filename2 or error.filename) from None
    finally:
        roll_back(root)


def _through_links(change: FileChange) -> FileChange:
    real = Path(os.path.realpath(change.path))
    return change._replace(
        path=real, new_path=real if change.path == change.new_path else real.with_name(change.new_path.name)
    )


def _stage(root: Path, index: int, change: FileChange) -> dict[str, str | None]:
    stage = root / STAGE
    if change.old is not None:
        if change.path.read_bytes() != change.old:
            raise CfgkitError("changed while the migration was planned", "run it again", file=change.path)
        shutil.copy2(change.path, stage / f"{index}.old")
    write_atomically(stage / f"{index}.new", change.new, mode_of=change.path)
    missing = [folder for folder in change.new_path.parents if not folder.exists()]
    return {
        "path": os.path.relpath(change.path, root),
        "new_path": os.path.relpath(change.new_path, root),
        "new_folder": os.path.relpath(missing[-1], root) if missing else None,
        "digest": _digest(change.new),
    }


def _put_in_place(staged: Path, change: FileChange) -> None:
    if change.old is not None and change.path == change.new_path:
        os.replace(staged, change.path)
        return
    change.new_path.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(staged, change.new_path)  # unlike a rename, this never overwrites
    except OSError:
        if os.path.lexists(change.new_path):
            raise
        os.rename(staged, change.new_path)  # a file system without links
    if change.old is not None:
        change.path.unlink()


def roll_back(root: Path) -> None:
    """Undo an unfinished write, if there is one, and remove what was staged."""
    stage = root / STAGE
    if stage.is_symlink():
        raise CfgkitError("is a link", "remove it", file=stage)
    if was_interrupted(root):
        try:
            for index, entry in enumerate(json.loads((stage / _JOURNAL).read_bytes())):
                _restore(root, stage / f"{index}.old", entry)
        except (ValueError, KeyError, TypeError):
            remedy = "restore the project from version control, and remove this folder"
            raise CfgkitError("the journal is damaged", remedy, file=stage) from None
        (stage / _JOURNAL).unlink()
    shutil.rmtree(stage, ignore_errors=True)


def _restore(root: Path, backup: Path, entry: dict[str, str]) -> None:
    path, new_path = (Path(os.path.realpath(root / entry[key])) for key in ("path", "new_path"))
    if not (path.is_relative_to(root) and new_path.is_relative_to(root)):
        raise ValueError(entry)
    is_ours = new_path.is_file() and _digest(new_path.read_bytes()) == entry["digest"]
    if backup.exists():
        if not path.exists() or (is_ours and path == new_path):
            os.replace(backup, path)
        elif path.read_bytes() != backup.read_bytes():
            remedy = f"its earlier content is in {backup}; put that back, and run again"
            raise CfgkitError("was edited after an interrupted migration", remedy, file=path)
    if is_ours and (path != new_path or entry["new_folder"]):
        new_path.unlink()
    for folder in new_path.parents if entry["new_folder"] else ():
        if folder.is_relative_to(root / entry["new_folder"]):
            with contextlib.suppress(OSError):  # absent, or in use by now
                folder.rmdir()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()

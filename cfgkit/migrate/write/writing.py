"""Write a plan: all of it, or none.

New contents and copies of the old ones are first put in one folder, with a journal. Then they are renamed
into place. Whatever stops that, the journal says how to put every file back, now or in the next run.
"""

import contextlib
import hashlib
import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cfgkit.errors import CfgkitError
from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.write.checks import write_obstacles
from cfgkit.syntax.files import write_atomically

STAGE = ".cfgkit-migration"
_JOURNAL = "journal.json"


def was_interrupted(root: Path) -> bool:
    return (root / STAGE / _JOURNAL).exists()


def write(root: Path, changes: Sequence[FileChange]) -> None:
    if not changes:
        return
    root = Path(os.path.realpath(root))
    for obstacle in write_obstacles(root, changes):
        raise CfgkitError(obstacle.problem, obstacle.remedy, file=obstacle.file)
    stage = root / STAGE
    try:
        stage.mkdir()
    except OSError as error:
        problem = f"cannot be created ({error.strerror or error})"
        raise CfgkitError(problem, "nothing was changed; make room for this folder", file=stage) from None
    try:
        real = [change.through_links() for change in changes]
        journal = [_stage(root, index, change) for index, change in enumerate(real)]
        write_atomically(stage / _JOURNAL, json.dumps(journal).encode())
        for index, change in enumerate(real):
            if journal[index]["overwrite"]:
                _overwrite(change.path, change.new)
            else:
                _put_in_place(stage / f"{index}.new", change)
        (stage / _JOURNAL).unlink()
    except OSError as error:
        roll_back(root)
        problem = f"cannot write ({error.strerror or error})"
        raise CfgkitError(problem, "nothing was changed", file=error.filename2 or error.filename) from None
    finally:
        roll_back(root)


def _stage(root: Path, index: int, change: FileChange) -> dict[str, Any]:
    backup, staged = (root / STAGE / f"{index}.{age}" for age in ("old", "new"))
    if change.old is not None:
        if change.path.read_bytes() != change.old:
            raise CfgkitError("changed while the migration was planned", "run it again", file=change.path)
        shutil.copyfile(change.path, backup)
    write_atomically(staged, change.new)
    keeps_owner = True
    if change.old is not None:
        for copy in (backup, staged):
            keeps_owner = _copy_owner(change.path, copy)
            shutil.copystat(change.path, copy)  # after the owner, whose change clears some bits of the mode
        os.utime(staged)
    missing = [folder for folder in change.new_path.parents if not folder.exists()]
    return {
        "path": os.path.relpath(change.path, root),
        "new_path": os.path.relpath(change.new_path, root),
        "new_folder": os.path.relpath(missing[-1], root) if missing else None,
        "is_added": change.old is None,
        "digest": _digest(change.new),
        # Only root may give a file away. Writing into a colleague's file is the other way to keep its owner.
        "overwrite": not keeps_owner and change.path == change.new_path,
    }


def _copy_owner(model: Path, path: Path) -> bool:
    wanted, found = model.stat(), path.stat()
    try:
        if (wanted.st_uid, wanted.st_gid) != (found.st_uid, found.st_gid):
            os.chown(path, wanted.st_uid, wanted.st_gid)
    except OSError:
        return False
    return True


def _overwrite(path: Path, content: bytes) -> None:
    with open(path, "wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def _put_in_place(staged: Path, change: FileChange) -> None:
    if change.old is not None and change.path == change.new_path:
        os.replace(staged, change.path)
        return
    # What root adds to someone's project should be theirs to edit.
    for folder in reversed([folder for folder in change.new_path.parents if not folder.exists()]):
        folder.mkdir()
        _copy_owner(folder.parent, folder)
    if change.old is None:
        _copy_owner(change.new_path.parent, staged)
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
    root = Path(os.path.realpath(root))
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


def _restore(root: Path, backup: Path, entry: dict[str, Any]) -> None:
    path, new_path = (Path(os.path.realpath(root / entry[key])) for key in ("path", "new_path"))
    if not (path.is_relative_to(root) and new_path.is_relative_to(root)):
        raise ValueError(entry)
    is_ours = new_path.is_file() and _digest(new_path.read_bytes()) == entry["digest"]
    if backup.exists():
        if entry.get("overwrite") and path.exists() and _is_partly_written(path, backup):
            _overwrite(path, backup.read_bytes())
        elif not path.exists() or (is_ours and path == new_path):
            os.replace(backup, path)
        elif path.read_bytes() != backup.read_bytes():
            remedy = f"its earlier content is in {backup}; put that back, and run again"
            raise CfgkitError("was edited after an interrupted migration", remedy, file=path)
    if is_ours and (path != new_path or entry["new_folder"] or entry.get("is_added")):
        new_path.unlink()
    for folder in new_path.parents if entry["new_folder"] else ():
        if folder.is_relative_to(root / entry["new_folder"]):
            with contextlib.suppress(OSError):  # absent, or in use by now
                folder.rmdir()


def _is_partly_written(path: Path, backup: Path) -> bool:
    """Whether the file holds the new content or the start of it, or the start of the old one."""
    content, old = path.read_bytes(), backup.read_bytes()
    return content != old and (
        backup.with_suffix(".new").read_bytes().startswith(content) or old.startswith(content)
    )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()

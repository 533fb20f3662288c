"""What must hold before a migration is written: no other is being written, and each file can be replaced."""

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from cfgkit.errors import CfgkitError, Finding
from cfgkit.migrate.changes import FileChange

_ANY_WRITE_BIT = 0o222


@contextlib.contextmanager
def exclusive(root: Path) -> Iterator[None]:
    """Refuse a second migration of this folder, or of one above or below it.

    The lock is on the folder itself. So it leaves no file behind, and ends with the process.
    """
    root = Path(os.path.realpath(root))
    with contextlib.ExitStack() as held:
        for folder in (root, *root.parents):
            try:
                _lock(folder, held, is_shared=folder != root)
            except BlockingIOError:
                problem = "another `cfgkit migrate --write` is at work here"
                raise CfgkitError(problem, "wait until it has finished", file=folder) from None
            except OSError:
                continue  # where folders cannot be locked, the staging folder still keeps two writes apart
        yield


def _lock(folder: Path, held: contextlib.ExitStack, is_shared: bool) -> None:
    if sys.platform != "win32":
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        held.callback(os.close, descriptor)
        fcntl.flock(descriptor, (fcntl.LOCK_SH if is_shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)


def write_obstacles(root: Path, changes: Sequence[FileChange]) -> list[Finding]:
    """Why some of the changes could not be applied. Nothing is written."""
    root = Path(os.path.realpath(root))
    found = [obstacle for change in changes for obstacle in _obstacles(root, change)]
    return list(dict.fromkeys(found))


def _obstacles(root: Path, change: FileChange) -> Iterator[Finding]:
    path, new_path, *_ = change.through_links()
    if not path.is_relative_to(root):
        yield _obstacle(
            change.path, "is reached by a link that leads outside", "migrate a folder that holds it"
        )
        return
    for folder in (root, next(folder for folder in path.parents if folder.exists())):
        if not (folder.is_dir() and _is_writable(folder, root)):
            yield _obstacle(folder, "is not a folder that can be written to", "make it writable (chmod u+w)")
    if (change.old is None or new_path != path) and os.path.lexists(new_path):
        yield _obstacle(new_path, "is in the way of a file that the migration writes", "rename it")
    if change.old is None or not path.exists():
        return
    if not _is_writable(path, root):
        yield _obstacle(path, "is read-only, and has to change", "make it writable (chmod u+w)")
    if path.stat().st_nlink > 1:
        problem = "has to change, but has another name too (a hard link), which would keep the old content"
        yield _obstacle(path, problem, "replace it with a copy of itself, or with a symbolic link")
    if new_path != path and not _can_keep_owner(path):
        problem = "has to be renamed, and would lose its owner or group"
        yield _obstacle(path, problem, "let its owner run the migration, or make it your own")


def _is_writable(path: Path, project: Path) -> bool:
    """The superuser may write to anything, but a file was made read-only for a reason.

    Not so if the project's own folder is read-only too, as in a copy from a read-only disk.
    """
    is_protected = project.stat().st_mode & _ANY_WRITE_BIT and not path.stat().st_mode & _ANY_WRITE_BIT
    return os.access(path, os.W_OK) and not is_protected


def _can_keep_owner(path: Path) -> bool:
    if sys.platform == "win32" or os.geteuid() == 0:
        return True
    status = path.stat()
    return status.st_uid == os.geteuid() and status.st_gid in (os.getegid(), *os.getgroups())


def _obstacle(path: Path, problem: str, remedy: str) -> Finding:
    return Finding(str(path), 0, "", "write", problem, remedy)

"""A folder that is too large to copy, or is outside the project, as real folders that hold links.

A program can then add files to it, and those stay in the copy.
"""

import os
import shutil
from collections import deque
from collections.abc import Sequence
from pathlib import Path

MOST_LINKS = 20_000  # beyond that, whole folders are linked, the deepest first
_SMALL_FILE, _MOST_COPIED = 2**20, 20 * 2**20  # bytes; a small file is copied, as a run may add to it


def link_tree(source: Path, twin: Path, writable: Sequence[Path]) -> None:
    links, copied = 0, 0
    pending = deque([(source, twin)])
    while pending:
        real, path = pending.popleft()
        is_meant = any(real.is_relative_to(each) for each in writable)
        if real.is_dir() and not is_meant and links < MOST_LINKS and os.access(real, os.R_OK | os.X_OK):
            path.mkdir()
            names = os.listdir(real)
            links += len(names)
            # A link inside stays one if it leads upwards, or the tree would have no end.
            for name in names:
                target = Path(os.path.realpath(real / name)) if (real / name).is_symlink() else real / name
                if real.is_relative_to(target) or path.is_relative_to(target):
                    (path / name).symlink_to(target)
                else:
                    pending.append((target, path / name))
            continue
        size = real.stat().st_size if real.is_file() and os.access(real, os.R_OK) else _SMALL_FILE
        if not is_meant and size < _SMALL_FILE and copied < _MOST_COPIED:
            copied += max(size, 4096)
            shutil.copy2(real, path)
        else:
            path.symlink_to(real)

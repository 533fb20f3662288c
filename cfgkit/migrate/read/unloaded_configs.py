"""Files that look like old Hydra configs, in folders that no app is known to load."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from cfgkit.errors import Finding
from cfgkit.legacy.scan import discovery
from cfgkit.migrate.read.files.finding_files import ignored_by_git

_OLD_HEADER = re.compile(rb"(?m)^\W*@package +\S*_(group|name)_")
_HEAD_BYTES = 512


def stray_configs(root: Path, folders: Collection[Path]) -> Iterator[Finding]:
    """One for each folder."""
    if root in folders:
        return
    paths = (root / name for name in discovery.nested_files(root, (), quick=True))
    outside = [path for path in paths if not any(folder in folders for folder in path.parents)]
    old = [path for path in outside if _has_an_old_header(path)]
    if not old:
        return
    is_ignored = ignored_by_git(root)
    for path in {path.parent: path for path in reversed(old) if not is_ignored(path)}.values():
        problem = "this folder has configs for an old Hydra, but no app is known to load it, so it was left"
        yield Finding(
            str(path), 1, "", "config-path", problem, "if one does, name the config folder with --configs DIR"
        )


def _has_an_old_header(path: Path) -> bool:
    try:
        with open(path, "rb") as stream:
            return bool(_OLD_HEADER.search(stream.read(_HEAD_BYTES)))
    except OSError:
        return False  # no app could load it either

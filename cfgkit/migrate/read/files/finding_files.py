"""Find a project's code, scripts, documents and requirements, and leave out what git ignores."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

from cfgkit.legacy.scan.discovery import is_no_source
from cfgkit.migrate.read.files.kinds import Kind, kind_of

_HIDDEN_BUT_WANTED = (".github", ".gitlab", ".circleci", ".buildkite", ".ci", ".devcontainer")
_INSTALLED = ("node_modules", "site-packages", "__pycache__", "__MACOSX")
_HEAD_BYTES = 16 * 1024
_LIST_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--directory")


def find_sources(root: Path) -> Iterator[tuple[Path, Kind]]:
    is_ignored = ignored_by_git(root)
    for folder, folders, names in os.walk(root):
        if folder != str(root) and is_no_source({*folders, *names}):
            folders.clear()
            continue
        folders[:] = sorted(n for n in folders if _may_hold_sources(n) and not is_ignored(Path(folder, n)))
        for name in sorted(names):
            path = os.path.join(folder, name)
            kind = None if name.startswith("._") else kind_of(path, partial(_head, path))
            if kind and os.path.isfile(path) and not is_ignored(Path(path)):
                yield Path(path), kind


def _may_hold_sources(name: str) -> bool:
    return name in _HIDDEN_BUT_WANTED or not (name.startswith(".") or name in _INSTALLED)


def _head(path: str) -> bytes:
    try:
        if not os.path.isfile(path):  # opening a named pipe would hang
            return b""
        with open(path, "rb", buffering=0) as stream:
            return stream.read(_HEAD_BYTES)
    except OSError:
        return b""


def ignored_by_git(root: Path) -> Callable[[Path], bool]:
    """A test for paths under `root`. Nothing is ignored if `root` itself is, or if git is not installed."""
    top = os.path.abspath(root)
    ignored = _ignored_in(top)

    @cache
    def is_in_ignored_folder(folder: str) -> bool:
        if folder == top or folder == os.path.dirname(folder):
            return False
        if is_in_ignored_folder(os.path.dirname(folder)) or folder in ignored:
            return True
        if os.path.exists(os.path.join(folder, ".git")):  # a submodule has its own rules
            ignored.update(_ignored_in(folder))
        return False

    def is_ignored(path: Path) -> bool:
        name = os.path.abspath(path)
        return is_in_ignored_folder(os.path.dirname(name)) or name in ignored

    return is_ignored


def _ignored_in(folder: str) -> set[str]:
    real = Path(folder).resolve()
    if any(os.path.exists(each / ".git") for each in (real, *real.parents)):
        names = _git(folder, *_LIST_IGNORED, "--exclude-standard")
    else:  # an exported tree: an empty repository elsewhere lets git read its .gitignore files
        with tempfile.TemporaryDirectory() as empty:
            _git(empty, "init", "--bare", "--template=")
            place = (f"--git-dir={empty}", "--work-tree=.")
            names = _git(folder, *place, *_LIST_IGNORED, "--exclude-per-directory=.gitignore")
    paths = {os.path.normpath(os.path.join(folder, name)) for name in names.split("\0") if name}
    return set() if folder in paths else paths


def _git(folder: str, *arguments: str) -> str:
    # Inside a git hook, these variables name the hook's repository, whatever the folder.
    of_a_hook = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    environment = {name: value for name, value in os.environ.items() if name not in of_a_hook}
    command = ["git", "-c", "core.fsmonitor=", *arguments]  # a repository's settings must start no program
    try:
        result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return ""
    return os.fsdecode(result.stdout)

"""What a job ran with: its code and the installed libraries."""

import hashlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cfgkit.runs.directory.names import digest
from cfgkit.runs.record.identity import repository_of, variables_read
from cfgkit.runs.secrets.texts import without_values

LARGEST_PATCH = 2**20
_LARGEST_HASHED = 8 * 2**20
_DISTRIBUTION = re.compile(r"([^-]+)-(\d[^-]*)(?:-.*)?\.(?:dist|egg)-info")


def git(directory: str, *arguments: str) -> bytes | None:
    """None outside a repository, or without git."""
    try:
        return subprocess.run(
            ["git", "--no-optional-locks", "-C", directory, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
            check=True,
        ).stdout
    except (OSError, ValueError, subprocess.SubprocessError):
        return None


def git_state(directory: str) -> dict[str, Any] | None:
    """Untracked files, such as outputs, do not make a repository dirty."""
    top = repository_of(directory)
    options = [
        "--porcelain=v2",
        "-z",
        "--branch",
        "--no-ahead-behind",
        "--no-renames",
        "--untracked-files=no",
    ]
    output = git(directory, "status", *options) if top or "GIT_DIR" in os.environ else None
    if output is None:
        return None
    headers, changed = {}, {}
    for entry in os.fsdecode(output).split("\0"):
        if entry.startswith("# "):
            name, _, value = entry[2:].partition(" ")
            headers[name] = value
        elif entry:
            # The path follows 8 fields, or 10 for a file with a merge conflict.
            path = entry.split(" ", 10 if entry.startswith("u") else 8)[-1]
            changed[path] = content_id(Path(top or directory, path))
    return {
        "commit": None if headers.get("branch.oid") == "(initial)" else headers.get("branch.oid"),
        "branch": None if headers.get("branch.head") == "(detached)" else headers.get("branch.head"),
        "dirty": bool(changed),
        **({"changed": changed} if changed else {}),
    }


def content_id(file: Path) -> str | None:
    """The id that git gives the file's content. None if there is no such file."""
    try:
        found = file.lstat()
        if file.is_symlink():
            content = os.fsencode(os.readlink(file))
        elif file.is_file() and found.st_size <= _LARGEST_HASHED:
            content = file.read_bytes()
        elif file.is_dir():  # a submodule
            return digest(json.dumps(git_state(str(file))), 40) if (file / ".git").exists() else None
        else:
            return f"{found.st_size} bytes, changed at {found.st_mtime_ns}"
    except OSError:
        return None
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def uncommitted_changes(directory: str) -> bytes | None:
    """A patch that `git apply` takes, whatever the user has set for their own diffs."""
    plain = [
        "--no-color",
        "--no-ext-diff",
        "--no-textconv",
        "--no-renames",
        "--unified=3",
        "--submodule=short",
    ]
    paths = ["--src-prefix=a/", "--dst-prefix=b/"]
    return git(repository_of(directory) or directory, "diff", "--binary", *plain, *paths, "HEAD", "--")


def versions() -> dict[str, str]:
    """Python and every installed distribution.

    The names of the metadata folders say enough; `importlib.metadata` would open a file for each.
    """
    found: dict[str, str] = {}
    for folder in sys.path:
        try:
            entries = os.listdir(folder or ".")
        except OSError:
            continue
        for entry in entries:
            if match := _DISTRIBUTION.fullmatch(entry):
                found.setdefault(re.sub(r"[_.]+", "-", match[1]).lower(), match[2])
    return {"python": sys.version.split()[0], **dict(sorted(found.items()))}


def paths_from_environment(saved_config: object, secrets: Sequence[str], cwd: Path) -> list[str]:
    """A saved config has only the variables' names, and a path may lead into another run."""
    values = filter(None, map(os.environ.get, variables_read(json.dumps(saved_config))))
    paths = (each for each in values if os.path.exists(cwd / each) and without_values(each, secrets) == each)
    return [os.path.join(cwd, each) for each in paths]

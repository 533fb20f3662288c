"""What a job ran with: its command, its commit and the installed libraries."""

import os
import platform
import re
import subprocess
import sys
from collections.abc import Collection
from typing import Any

_DISTRIBUTION = re.compile(r"([^-]+)-(\d[^-]*)(?:-.*)?\.(?:dist|egg)-info")


def command() -> list[str]:
    return [sys.executable, *sys.orig_argv[1:]]


def program(overrides: Collection[str]) -> list[str]:
    """The command without its overrides and `--multirun`, from which a resuming command is built."""
    whole = command()
    own = len(whole) - len(sys.argv) + 1  # a `-m` before this point is Python's
    return whole[:own] + [word for word in whole[own:] if word not in (*overrides, "-m", "--multirun")]


def git_state(directory: str) -> dict[str, Any] | None:
    """None outside a repository, or without git. Untracked files, such as outputs, do not make it dirty."""
    status = ["status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=no"]
    try:
        output = subprocess.run(
            ["git", "--no-optional-locks", "-C", directory, *status],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
            check=True,
        ).stdout.decode(errors="replace")
    except (OSError, subprocess.SubprocessError):
        return None
    headers = dict(re.findall(r"^# branch\.(\w+) (.*)$", output, re.MULTILINE))
    return {
        "commit": None if headers.get("oid") == "(initial)" else headers.get("oid"),
        "branch": None if headers.get("head") == "(detached)" else headers.get("head"),
        "dirty": any(not line.startswith("#") for line in output.splitlines()),
    }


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
    return {"python": platform.python_version(), **dict(sorted(found.items()))}

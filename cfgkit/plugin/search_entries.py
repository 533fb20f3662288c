"""What an entry of Hydra's search path names on disk."""

import os
from importlib import resources


def folder_of(entry: str) -> str | None:
    """The folder that an entry of the search path names, if there is one."""
    scheme, _, path = entry.rpartition("://")
    if scheme == "pkg":
        try:
            marker = resources.files(path.replace("/", ".").rstrip(".")) / "__init__.py"
        except (ImportError, TypeError, ValueError):
            return None  # Hydra reports the missing package
        path = os.path.dirname(str(marker))
    return os.path.abspath(path) if scheme in ("", "file", "pkg") and os.path.isdir(path) else None

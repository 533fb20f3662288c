"""What cfgkit says about this run. It is in a file, since a script may clear the environment."""

from __future__ import annotations

import json
import os
import sys
from typing import Any

FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
with open(os.path.join(FOLDER, "settings.json"), encoding="utf-8") as _stream:
    SETTINGS: dict[str, Any] = json.load(_stream)


def relative_to(folder: str, path: str) -> str | None:
    if path == folder or path.startswith(folder + os.sep):
        return path[len(folder) + 1 :]
    return None


def in_original(path: str) -> str | None:
    """The path's name in the real project, if the copy has a file of its own for it."""
    real = os.path.realpath(path)
    name = relative_to(SETTINGS["root"], real)
    if name is None or relative_to(os.path.dirname(FOLDER), real) is not None:
        return None
    environments = [os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix)]
    shared = SETTINGS["linked"] + [each for each in environments if relative_to(SETTINGS["root"], each)]
    if any(relative_to(folder, real) is not None for folder in shared):
        return None
    return name

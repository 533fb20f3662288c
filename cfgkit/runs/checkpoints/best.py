"""The mark on a run's best checkpoint. It has its own file, since any process of the job may set it."""

import logging
import os
from pathlib import Path
from typing import Any

from cfgkit.errors import CfgkitError, printable
from cfgkit.runs.directory.places import RunFolders
from cfgkit.runs.record.records import BEST_MARK, read_json, write_json

log = logging.getLogger("cfgkit")


def is_inside(place: RunFolders, path: str | Path) -> bool:
    return any(Path(os.path.realpath(path)).is_relative_to(os.path.realpath(tree)) for tree in place.trees)


def mark(place: RunFolders, path: str | Path, **more: Any) -> None:
    """`more` is a trainer's `monitor` and `score`. A path in the run is stored so that it moves with it."""
    if not os.path.exists(path):
        raise CfgkitError("does not exist", "save the checkpoint before you mark it", file=path)
    real = os.path.realpath(path)
    stored = os.path.relpath(real, os.path.realpath(place.dir)) if is_inside(place, real) else real
    write_json(place.dir / BEST_MARK, {"path": stored, **more})


def read_mark(directory: Path) -> dict[str, Any]:
    """Empty if there is none. Its `path` is absolute."""
    found = read_json(directory / BEST_MARK)
    return {**found, "path": os.path.normpath(directory / found["path"])} if found.get("path") else {}


def best_checkpoint(directory: Path) -> str | None:
    path: str | None = read_mark(directory).get("path")
    if path and not os.path.exists(path):
        log.warning("%s", printable(f"the best checkpoint {path} no longer exists"))
        return None
    return path

"""Keeping what an earlier attempt wrote, before the next one writes over it."""

import os
import shutil
from pathlib import Path

from cfgkit.runs.directory.places import RunFolders
from cfgkit.runs.record.records import ATTEMPTS, PATCH, SAVED_CONFIG, SWEEP_RECORD
from cfgkit.runs.secrets.files import HYDRA_FILES


def keep_attempt(place: RunFolders, filename: str, hydra_folder: str | None) -> Path | None:
    """Copy it to `attempts/<n>`, which appears whole or not at all. None if there is nothing to keep."""
    if filename == SWEEP_RECORD:
        config, hydra_files = place.dir / "multirun.yaml", []
    else:
        config, folder = place.models / SAVED_CONFIG, place.dir / (hydra_folder or ".hydra")
        # Name by name, since `hydra.output_subdir` may be `.`.
        hydra_files = [folder / name for name in HYDRA_FILES]
    earlier = [path for path in (place.dir / filename, config) if path.is_file()]
    if not earlier and not any(path.is_file() for path in hydra_files):
        return None
    patch = place.dir / PATCH
    if filename != SWEEP_RECORD and patch.is_file():
        earlier.append(patch)
    attempts = place.dir / ATTEMPTS
    draft = attempts / f".draft-{os.urandom(6).hex()}"
    try:
        draft.mkdir(parents=True)
        for path in earlier:
            shutil.copy(path, draft / path.name)
        for path in filter(Path.is_file, hydra_files):
            (draft / ".hydra").mkdir(exist_ok=True)  # listings would take an empty one for a run
            shutil.copy(path, draft / ".hydra" / path.name)
        number = 1 + max((int(name) for name in os.listdir(attempts) if name.isdecimal()), default=0)
        return draft.rename(attempts / str(number))
    finally:
        shutil.rmtree(draft, ignore_errors=True)

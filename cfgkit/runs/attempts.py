"""Keeping what an earlier attempt wrote, before the next one writes over it."""

import os
import shutil
from pathlib import Path

from cfgkit.runs.places import Place
from cfgkit.runs.records import ATTEMPTS, RUN_RECORD, SAVED_CONFIG, SWEEP_RECORD


def keep_attempt(place: Place, hydra_folder: str | None) -> Path | None:
    """Copy it to `attempts/<n>`, which appears whole or not at all. None if there is nothing to keep."""
    names = [RUN_RECORD, SWEEP_RECORD, "multirun.yaml"]
    earlier = [
        path
        for path in (*(place.dir / name for name in names), place.models / SAVED_CONFIG)
        if path.is_file()
    ]
    # Name by name, since `hydra.output_subdir` may be `.`.
    hydra_files = [
        place.dir / (hydra_folder or ".hydra") / f"{n}.yaml" for n in ("config", "hydra", "overrides")
    ]
    if not earlier and not any(path.is_file() for path in hydra_files):
        return None
    attempts = place.dir / ATTEMPTS
    draft = attempts / f".draft-{os.urandom(6).hex()}"
    try:
        (draft / ".hydra").mkdir(parents=True)
        for path in earlier:
            shutil.copyfile(path, draft / path.name)
        for path in filter(Path.is_file, hydra_files):
            shutil.copyfile(path, draft / ".hydra" / path.name)
        number = 1 + max((int(name) for name in os.listdir(attempts) if name.isdecimal()), default=0)
        return draft.rename(attempts / str(number))
    finally:
        shutil.rmtree(draft, ignore_errors=True)

"""The run that this process works in, and how child processes learn of it."""

import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf

from cfgkit.errors import CfgkitError
from cfgkit.runs.directory.names import safe_component
from cfgkit.runs.directory.places import RunFolders
from cfgkit.runs.process import logs
from cfgkit.runs.record.snapshot import read_snapshot

VARIABLE = "CFGKIT_RUN"
# JSON with a run's dir, folders, name, resumed and overrides, for other ranks and child processes.
Description = dict[str, Any]


@dataclass(frozen=True)
class Run:
    """All paths are absolute. `resumed` says that this job continues an earlier attempt."""

    dir: Path
    models: Path
    log: Path
    web: Path
    name: str
    resumed: bool
    _composed: DictConfig | None = field(default=None, repr=False, compare=False)

    @cached_property
    def config(self) -> DictConfig:
        """The job's config as it was composed. A plain child process gets the saved one."""
        if self._composed is None:
            return DictConfig(read_snapshot(self.models) or {})
        return OmegaConf.masked_copy(self._composed, [str(key) for key in self._composed if key != "hydra"])

    def attach(self, label: str) -> Path:
        """In a helper process: send `logging` to a file of its own under `log`, and return that file."""
        file = self.log / f"{safe_component(label)}.log"
        logs.log_to(file)
        return file


_current: list[tuple[Run, str | None]] = []  # each with the variable's earlier value


def current_run() -> Run:
    """The run of the job that is running, in its own process or in one that it started."""
    if _current:
        return _current[-1][0]
    if description := inherited():
        return _run(description, None)
    raise CfgkitError("no run is active", "call current_run() inside a job started with hydra/output=cfgkit")


def is_inside_job() -> bool:
    return bool(_current)


def inherited() -> Description | None:
    """The run of the job that started this process."""
    try:
        description: Description = json.loads(os.environ.get(VARIABLE) or "null")
        return description if description is None or place_of(description) else None
    except (ValueError, TypeError, KeyError):
        raise CfgkitError("is cfgkit's own, and has been changed", "unset it", key=VARIABLE) from None


def place_of(description: Description) -> RunFolders:
    return RunFolders.recorded(Path(description["dir"]), description.get("folders"))


def describe(place: RunFolders, name: str, overrides: list[str], *, resumed: bool) -> Description:
    return {
        "dir": str(place.dir),
        "folders": place.relative_folders(),
        "name": name,
        "resumed": resumed,
        "overrides": overrides,
    }


def enter(description: Description, config: DictConfig) -> None:
    _current.append((_run(description, config), os.environ.get(VARIABLE)))
    os.environ[VARIABLE] = json.dumps(description)


def leave() -> None:
    earlier = _current.pop()[1]
    os.environ.pop(VARIABLE, None)
    if earlier is not None:
        os.environ[VARIABLE] = earlier


def _run(description: Description, config: DictConfig | None) -> Run:
    return Run(*place_of(description), description["name"], description["resumed"], config)

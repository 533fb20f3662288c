"""The run that this process works in, and how child processes learn of it."""

import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, overload

from omegaconf import DictConfig

from cfgkit.errors import CfgkitError
from cfgkit.runs.directory.attachments import Attachment
from cfgkit.runs.directory.names import safe_component
from cfgkit.runs.directory.places import RunFolders, place_of
from cfgkit.runs.process import logs
from cfgkit.runs.record.outcomes import reported_number
from cfgkit.runs.record.snapshot import saved_config, without_hydra

VARIABLE = "CFGKIT_RUN"
# JSON with a run's dir, folders, name, id, resumed and overrides, for other ranks and child processes.
Description = dict[str, Any]
Store = Callable[[dict[str, float | None]], None]


@dataclass(frozen=True)
class Run:
    """All paths are absolute. `resumed` says that this job continues an earlier attempt."""

    dir: Path
    models: Path
    log: Path
    web: Path
    name: str
    resumed: bool
    id: str = ""
    _composed: DictConfig | None = field(default=None, repr=False, compare=False)

    @cached_property
    def config(self) -> DictConfig:
        """The job's config as it was composed. A plain child process gets the saved one."""
        if self._composed is None:
            return saved_config(self.dir, self.models)
        return without_hydra(self._composed)

    def report(self, /, **numbers: Any) -> None:
        """Store results in the run's record now. A later value replaces an earlier one of the same key.

        Only rank 0 stores them. In other ranks and helpers this does nothing.
        """
        checked = {key: reported_number(key, value) for key, value in numbers.items()}
        if store := _stores.get((self.dir, os.getpid())):
            store(checked)

    def mark_best(self, path: str | os.PathLike[str]) -> None:
        """Make this checkpoint the value of `${cfgkit.best_checkpoint:}`, also in later attempts."""
        from cfgkit.runs.checkpoints import best

        best.mark(RunFolders(self.dir, self.models, self.log, self.web), Path(path))

    def attach(self, label: str) -> Path:
        """In a helper process: send `logging` to a file of its own under `log`, and return that file."""
        file = self.log / f"{safe_component(label)}.log"
        logs.log_to(file)
        Attachment(self.dir)
        return file


class _Entered(NamedTuple):
    run: Run
    description: Description
    earlier: str | None  # the variable's value
    patterns: list[str]  # that `${cfgkit.checkpoint:…}` has been asked for
    given: list[Path]  # what it gave of the checkpoints that this job has saved
    started: float


_current: list[_Entered] = []
# Not in `Run`, which people pickle for their workers. The process id leaves out forked ones.
_stores: dict[tuple[Path, int], Store] = {}


@overload
def current_run(required: Literal[True] = True) -> Run: ...
@overload
def current_run(required: bool) -> Run | None: ...
def current_run(required: bool = True) -> Run | None:
    """The run of the job that is running, in its own process or in one that it started.

    Outside a run this raises, or gives None with `required=False`.
    """
    if _current:
        return _current[-1].run
    if description := inherited():
        return _run(description, None)
    if not required:
        return None
    remedy = "call current_run() inside a job started with hydra/output=cfgkit, or pass required=False"
    raise CfgkitError("no run is active", remedy)


def is_inside_job() -> bool:
    return bool(_current)


def trainers() -> list[str]:
    """The kinds of trainer that work for the run here. A helper's must not change it."""
    kinds: list[str] = _current[-1].description.get("trainers", []) if _current else []
    return kinds


def patterns_asked() -> list[str]:
    return _current[-1].patterns if _current else []


def note_given(checkpoint: Path, saved_at: float) -> None:
    if _current and saved_at > _current[-1].started:
        _current[-1].given.append(checkpoint)


def checkpoints_given() -> list[Path]:
    return _current[-1].given if _current else []


def take_reports(directory: Path, store: Store) -> None:
    """For a spawned rank 0, which cannot write the record. Where the job itself runs, nothing changes."""
    _stores.setdefault((directory, os.getpid()), store)


def refresh_record(directory: Path) -> None:
    if store := _stores.get((directory, os.getpid())):
        store({})


def inherited() -> Description | None:
    """The run of the job that started this process."""
    try:
        description: Description = json.loads(os.environ.get(VARIABLE) or "null")
        return description if description is None or place_of(description) else None
    except (ValueError, TypeError, KeyError):
        raise CfgkitError("is cfgkit's own, and has been changed", "unset it", key=VARIABLE) from None


def describe(
    place: RunFolders, name: str, run_id: str, overrides: list[str], *, resumed: bool
) -> Description:
    return {
        "dir": str(place.dir),
        "folders": place.relative_folders(),
        "name": name,
        "id": run_id,
        "resumed": resumed,
        "overrides": overrides,
    }


def enter(description: Description, config: DictConfig, store: Store | None) -> None:
    if store:
        _stores[Path(description["dir"]), os.getpid()] = store
    _current.append(
        _Entered(_run(description, config), description, os.environ.get(VARIABLE), [], [], time.time())
    )
    os.environ[VARIABLE] = json.dumps(description)


def leave() -> None:
    run, _, earlier, *_ = _current.pop()
    _stores.pop((run.dir, os.getpid()), None)
    os.environ.pop(VARIABLE, None)
    if earlier is not None:
        os.environ[VARIABLE] = earlier


def _run(description: Description, config: DictConfig | None) -> Run:
    return Run(
        *place_of(description), description["name"], description["resumed"], description.get("id", ""), config
    )

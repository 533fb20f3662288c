"""One attempt's record, from its start to its end. Nothing that fails here stops the job."""

import logging
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from cfgkit.errors import printable
from cfgkit.runs.directory.opening import Opened
from cfgkit.runs.directory.places import RunFolders
from cfgkit.runs.directory.request import RunRequest
from cfgkit.runs.process.process_groups import process_group_size
from cfgkit.runs.record import notes, own_code, records
from cfgkit.runs.record.records import Record
from cfgkit.runs.secrets.records import hidden_in_path, without_secrets

log = logging.getLogger("cfgkit")


@contextmanager
def only_a_warning(what: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RecursionError) as error:
        # Not `warnings`, which an app may have turned into errors.
        log.warning("%s", printable(f"could not write {what} ({error}); the job goes on"))


class Recording:
    def __init__(self, opened: Opened, request: RunRequest, run_id: str, **more: Any) -> None:
        settings, origin, earlier = request.settings, request.origin, opened.earlier
        self._lock, self._file = opened.lock, opened.place.dir / request.filename
        self._writing, self._secrets = threading.RLock(), request.secrets
        self._returned: Any = None
        project = own_code.project_of(origin.source, str(settings.cwd))
        is_run = request.filename == records.RUN_RECORD
        self._loaded_code = partial(own_code.loaded_code, project, origin.source) if is_run else None
        self.record: Record = {
            "format": records.FORMAT,
            "status": "running",
            "id": run_id,
            "name": settings.name,
            "experiment": settings.experiment,
            "name_keys": settings.name_keys,
            "identities": _identities(opened, request),
            "group": settings.group,
            "seed": settings.seed,
            "attempt": int(opened.kept.name) + 1 if opened.kept else 1,
            "resumed": opened.resumed,
            "started": records.now(),
            "ended": None,
            "result": None,
            "reported": {},
            "exit_code": None,
            "signal": None,
            "error": None,
            "host": records.this_host(),
            "pid": os.getpid(),
            "cwd": str(settings.cwd),
            "overrides": settings.overrides,
            "seed_overrides": settings.seed_overrides,
            "exclude": settings.exclude,
            "command": origin.command,
            "program": origin.program,
            "hydra_overrides": origin.hydra_overrides,
            "script": origin.script,
            # A copy stays a copy when it is resumed.
            "home": earlier.get("home") if earlier else _home(opened, request),
            "folders": opened.place.relative_folders(),
            "exclusive": opened.exclusive,
            "scheduler": request.job and request.job.for_record(),
            "sweep": None,
            **more,
        }
        if opened.resumed:  # a run keeps its identity, as it keeps its directory
            kept = ["name", "experiment", "name_keys", "group", "seed", "reported"]
            if self.record["sweep"] is None:
                kept.append("sweep")
            self.record.update({key: earlier[key] for key in kept if key in earlier})
        self.refresh()

    def refresh(self) -> None:
        """Write the record, with what has become known meanwhile."""
        with self._writing:
            record, returned = self.record, self._returned
            self._take_reports_of_ranks()
            if metrics := notes.metrics_in(notes.read(self._file.parent)) if self._loaded_code else None:
                record["metrics"] = metrics
            is_merged = record["reported"] and isinstance(returned, dict | None)
            record["result"] = {**record["reported"], **(returned or {})} if is_merged else returned
            if record["result"] is None:
                record["result"] = metrics or None
            if self._loaded_code:
                record["code"] = self._loaded_code()
            self._count_ranks()
            with only_a_warning(self._file):
                records.write_json(self._file, without_secrets(record, self._secrets))

    def report(self, numbers: dict[str, float | None]) -> None:
        with self._writing:
            self._take_reports_of_ranks()
            self.record["reported"] = {**(self.record["reported"] or {}), **numbers}
            self.refresh()

    def finish(self, outcome: Record, more_secrets: Sequence[str] = ()) -> None:
        with self._writing:
            self._secrets = [*self._secrets, *more_secrets]
            self.record.update(outcome, ended=records.now())
            self._returned = outcome.get("result")
            self.refresh()
        self._lock.release()

    def _take_reports_of_ranks(self) -> None:
        with only_a_warning(self._file.parent):
            if numbers := notes.take_reported(self._file.parent):
                self.record["reported"] = {**(self.record["reported"] or {}), **numbers}

    def _count_ranks(self) -> None:
        """Lightning starts its further ranks from inside the job, so their number is known only later."""
        if "ranks" in self.record and (size := process_group_size()) > (self.record["ranks"] or 1):
            if self.record["ranks"] == 1:
                self.record["started_its_ranks"] = True
            self.record["ranks"] = size


def _home(opened: Opened, request: RunRequest) -> str:
    typed = {"overrides": request.origin.command, "cwd": str(request.settings.cwd)}
    return hidden_in_path(os.path.realpath(opened.place.dir), typed, request.secrets)


def _identities(opened: Opened, request: RunRequest) -> list[dict[str, str] | None]:
    """One for each change of program or config over the attempts. None stands for one that is not known."""
    ours = request.identity._asdict()
    if not opened.kept:
        return [ours]
    earlier: list[dict[str, str] | None] = opened.earlier.get("identities") or [None]
    is_first = opened.earlier.get("attempt") == 1
    if (
        earlier == [None]
        and is_first
        and request.is_same_experiment(RunFolders.nested(opened.kept), opened.earlier)
    ):
        return [ours]
    return earlier if earlier[-1] == ours else [*earlier, ours]

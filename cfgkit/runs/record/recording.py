"""One attempt's record, from its start to its end. Nothing that fails here stops the job."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from cfgkit.errors import printable
from cfgkit.runs.directory.opening import Opened
from cfgkit.runs.directory.settings import RunSettings
from cfgkit.runs.process.ranks import SchedulerJob
from cfgkit.runs.record import provenance, records
from cfgkit.runs.record.records import Record

log = logging.getLogger("cfgkit")


class Origin(NamedTuple):
    """How the app was started. A sweep's workers get it from the process that launched them."""

    command: list[str]
    program: list[str]
    hydra_overrides: list[str]

    @classmethod
    def here(cls, overrides: list[str], hydra_overrides: list[str]) -> "Origin":
        return cls(provenance.command(), provenance.program([*overrides, *hydra_overrides]), hydra_overrides)


@contextmanager
def only_a_warning(what: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RecursionError) as error:
        # Not `warnings`, which an app may have turned into errors.
        log.warning("%s", printable(f"could not write {what} ({error}); the job goes on"))


class Recording:
    def __init__(
        self,
        opened: Opened,
        filename: str,
        settings: RunSettings,
        origin: Origin,
        job: SchedulerJob | None,
        **more: Any,
    ) -> None:
        self._lock, self._file, earlier = opened.lock, opened.place.dir / filename, opened.earlier
        self.record: Record = {
            "format": records.FORMAT,
            "status": "running",
            "name": settings.name,
            "experiment": settings.experiment,
            "name_keys": settings.name_keys,
            "group": settings.group,
            "seed": settings.seed,
            "attempt": int(opened.kept.name) + 1 if opened.kept else 1,
            "resumed": opened.resumed,
            "started": records.now(),
            "ended": None,
            "result": None,
            "exit_code": None,
            "signal": None,
            "error": None,
            "host": records.this_host(),
            "pid": os.getpid(),
            "cwd": str(settings.cwd),
            "overrides": settings.overrides,
            "seed_overrides": settings.seed_overrides,
            **origin._asdict(),
            "folders": opened.place.relative_folders(),
            "exclusive": opened.exclusive,
            "scheduler": job and job._asdict(),
            "sweep": None,
            **more,
        }
        if opened.resumed:  # a run keeps its identity, as it keeps its directory
            kept = ["name", "experiment", "name_keys", "group", "seed"]
            if self.record["sweep"] is None:
                kept.append("sweep")
            self.record.update({key: earlier[key] for key in kept if key in earlier})
        self._write()

    def finish(self, outcome: Record) -> None:
        self.record.update(outcome, ended=records.now())
        self._write()
        self._lock.release()

    def _write(self) -> None:
        with only_a_warning(self._file):
            records.write_json(self._file, self.record)

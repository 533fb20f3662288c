"""What one run of one command did, read from the tracer's log."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from cfgkit.migrate.prove.trace.values import Value, decode
from cfgkit.syntax.yaml_nodes import KeyPath

# A file's name in the project, and a line. The name is empty for code in no file, such as `python -c`.
CodeLine: TypeAlias = tuple[str, int]


class ConfigUse(NamedTuple):
    kind: str  # "get", "set", "dump", "call" and so on: see tracer/reads.py
    place: CodeLine
    reader: str  # "project", "library", or "helper" for a module that the migration adds
    path: KeyPath  # for a call, the target's name
    value: Value
    in_job: bool  # made by a Hydra job's own process


class JobStart(NamedTuple):
    place: CodeLine  # of the task function
    cwd: str
    folder: str


class TracedRun:
    def __init__(self, log: Path, exit_code: int | None, output: str, printed: Sequence[str] = ()) -> None:
        """`exit_code` is None if the time limit ended the run. `output` is the end of its error output."""
        self.exit_code, self.output = exit_code, output
        self.printed = printed  # the lines that `--run-compare` matches
        self.errors: list[str] = []  # the exceptions that ended a job or a Python
        self.uses: list[ConfigUse] = []
        self.jobs: list[JobStart] = []
        self.endings: list[str] = []
        self.crashes: list[str] = []
        self.files: set[str] = set()  # in the run directories
        self.lines: set[CodeLine] = set()
        self.crowded: set[CodeLine] = set()  # these had more uses than the log takes
        self.raising_calls: list[CodeLine] = []
        self.environment: set[tuple[str, str]] = set()
        self.hydras: set[str] = set()
        self.script = ""  # the last one that imported Hydra
        self.originals: list[str] = []  # files that ran from the real project
        with open(log, "rb") as stream:
            for line in stream:
                if line.endswith(b"\n"):  # else the process was killed while it wrote
                    self._add(json.loads(line))

    @property
    def was_cut_short(self) -> bool:
        return self.exit_code is None

    def _add(self, record: dict[str, Any]) -> None:
        place = tuple(record.get("place", ()))
        match record["event"]:
            case "use":
                file, line, reader = record["site"]
                path, value = tuple(record["path"]), decode(record["value"])
                self.uses.append(
                    ConfigUse(record["kind"], (file, line), reader, path, value, record["in_job"])
                )
                self.lines.add((file, line))
            case "line":
                self.lines.add(place)
            case "crowded":
                self.crowded.add(place)
            case "raised":
                self.raising_calls.append(place)
            case "job":
                self.jobs.append(JobStart(place, record["cwd"], record["folder"]))
            case "ending":
                self.endings.append(record["ending"])
                self.files.update(record["files"])
                self.errors += filter(None, [record.get("error")])
            case "crash":
                self.crashes.append(record["error"])
                self.errors.append(record["error"])
            case "environment":
                self.environment.update(map(tuple, record["variables"]))
            case "hydra":
                self.hydras.add(record["path"])
                self.script = record["script"] or self.script
            case "original":
                self.originals.append(record["file"])

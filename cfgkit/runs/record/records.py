"""`run.json`, and a sweep's `sweep.json`: reading, writing, and what a `running` status is worth."""

import json
import os
import platform
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from cfgkit.runs.directory.locks import is_locked
from cfgkit.runs.directory.names import digest
from cfgkit.syntax.files import write_atomically

FORMAT = 1
RUN_RECORD = "run.json"
SWEEP_RECORD = "sweep.json"
SAVED_CONFIG = "config.json"
PATCH = "changes.patch"
ATTEMPTS = "attempts"
BEST_MARK = "best.json"

Record = dict[str, Any]

# The fields that cfgkit computes with. Each may be absent or null.
_FIELD_TYPES = (
    *((field, str) for field in ("name", "experiment", "group", "started", "ended", "host", "cwd")),
    *((field, str) for field in ("home", "script", "first_started", "id")),
    *(
        (field, dict)
        for field in (
            "folders",
            "git",
            "versions",
            "error",
            "sweep",
            "scheduler",
            "reported",
            "metrics",
            "code",
            "source",
            "earlier_jobs",
        )
    ),
    *((field, int) for field in ("pid", "attempt", "ranks")),
    ("identities", list),
)
_TEXT_LISTS = (
    "overrides",
    "seed_overrides",
    "name_keys",
    "hydra_overrides",
    "command",
    "program",
    "grid",
    "exclude",
    "code_changed",
    "not_in_patch",
    "paths_from_environment",
)


def start_of(record: Record) -> str:
    """A key that sorts runs by their start."""
    return record.get("started") or ""


def last_identity(record: Record) -> dict[str, str] | None:
    """Which program and config the last attempt ran. None where the record does not tell."""
    identities: list[dict[str, str] | None] = record.get("identities") or [None]
    return identities[-1]


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="microseconds")


def moment(text: str | None) -> datetime | None:
    try:
        time = datetime.fromisoformat(text or "")
        return time if time.tzinfo else time.astimezone()
    except (ValueError, OverflowError, OSError):
        return None


def this_host() -> str:
    return platform.node()


def write_json(path: Path, content: Any) -> None:
    text = json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False)
    # A lone surrogate, from an undecodable argument, comes out as JSON's own escape for it.
    write_atomically(path, f"{text}\n".encode(errors="backslashreplace"))


def read_json(path: Path) -> dict[str, Any]:
    """Empty unless it holds a mapping."""
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}


def new_id() -> str:
    """It starts with a letter, so that nothing reads it as a number."""
    return f"r{os.urandom(8).hex()[1:]}"


def derived_id(*parts: object) -> str:
    return f"r{digest(repr(parts), 15)}"


def id_of(record: Record) -> str:
    """A record of cfgkit 0.1 gets one from its start."""
    return record.get("id") or derived_id(record.get("started"), record.get("host"), record.get("pid"))


def _not_a_number(_: str) -> None:
    return None


_decode = json.JSONDecoder(parse_constant=_not_a_number).decode


def _fault(record: Any) -> str | None:
    if type(record) is not dict or type(record.get("format")) is not int:
        return "not a cfgkit record"
    if record["format"] != FORMAT:
        return f"format {record['format']} needs a newer cfgkit"
    if type(record.get("status")) is not str:
        return "no status"
    for field, kind in _FIELD_TYPES:
        if (value := record.get(field)) is not None and type(value) is not kind:
            return f"{field} has the wrong type"
    if any(each is not None and type(each) is not dict for each in record.get("identities") or ()):
        return "identities has the wrong type"
    try:
        for field in _TEXT_LISTS:
            "".join([] + (record.get(field) or []))
        "".join((record.get("folders") or {}).values())
    except TypeError:
        return "something other than text in a list of text"
    return None


def read_record(directory: str | Path, filename: str = RUN_RECORD) -> Record | None:
    """None if there is no such file. One that cannot be used has the status `damaged`."""
    try:
        with open(f"{directory}/{filename}", "rb", buffering=0) as stream:
            record: Record = _decode(stream.read().decode().removeprefix("\ufeff"))
        fault = _fault(record)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, RecursionError) as error:
        fault = str(error)
    return record if fault is None else {"status": "damaged", "error": {"message": f"{filename}: {fault}"}}


def _process_is_gone(pid: int | None) -> bool:
    if os.name != "posix" or not pid or pid < 0:
        return False
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError) as error:
        return isinstance(error, ProcessLookupError)
    return False


def current_record(directory: str | Path, filename: str = RUN_RECORD) -> Record | None:
    """The record, with the status `killed` if it says `running` and its process is known to be gone."""
    record = read_record(directory, filename)
    # Some cluster file systems keep locks per host, so a free lock proves nothing about another host.
    if record is None or record["status"] != "running" or record.get("host") != this_host():
        return record
    locked = is_locked(directory, filename)
    if locked or (locked is None and not _process_is_gone(record.get("pid"))):
        return record
    again = read_record(directory, filename)  # it may have ended properly since the first look
    return {**record, "status": "killed"} if again == record else again

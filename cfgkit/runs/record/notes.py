"""What a trainer notes for the record, which it may do from a process that it has spawned."""

from pathlib import Path
from typing import Any

from cfgkit.runs.record.records import BEST_MARK, read_json, write_json

_FILE = ".trainer.json"
_OF_ONE_ATTEMPT = ("has_trained", "stopped_short")


def read(directory: Path) -> dict[str, Any]:
    return read_json(directory / _FILE)


def update(directory: Path, fields: dict[str, Any]) -> None:
    write_json(directory / _FILE, {**read(directory), **fields})


def begin_attempt(directory: Path, *, resumed: bool) -> None:
    if not resumed:
        for name in (_FILE, BEST_MARK):
            (directory / name).unlink(missing_ok=True)
    elif read(directory):
        update(directory, dict.fromkeys(_OF_ONE_ATTEMPT, False))


def metrics_in(notes: dict[str, Any]) -> dict[str, float | None]:
    """The monitored score comes first, and so is the default result."""
    last, best, test = (notes.get(part) or {} for part in ("last", "best", "test"))
    return {
        **{f"best_{key}": value for key, value in best.items()},
        **last,
        **{f"test_{key}" if key in last else key: value for key, value in test.items()},
    }


def report(directory: Path, numbers: dict[str, float | None]) -> None:
    if numbers:
        update(directory, {"reported": {**read(directory).get("reported", {}), **numbers}})


def take_reported(directory: Path) -> dict[str, float | None]:
    numbers: dict[str, float | None] = read(directory).get("reported", {})
    if numbers:
        update(directory, {"reported": {}})
    return numbers

"""What `cfgkit runs list` prints: a table, JSON or CSV."""

import csv
import json
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cfgkit.errors import printable
from cfgkit.runs.query import tables
from cfgkit.runs.query.listing import duration
from cfgkit.runs.record.records import Record

_RUN_COLUMNS = (
    "dir",
    "name",
    "group",
    "seed",
    "started",
    "duration",
    "status",
    "result",
    "error",
    "overrides",
)
_SEED_COLUMNS = ("name", "group", "result", "seeds", "mean", "deviation", "overrides")


def print_runs(records: Sequence[Record], form: str, root: Path, key: str | None) -> None:
    if form == "table":
        print(tables.runs_table(records, str(root), key, _width()))
        return
    rows = [{column: record.get(column) for column in _RUN_COLUMNS} for record in records]
    for row, record in zip(rows, records, strict=True):
        row["duration"], row["error"] = duration(record), row["error"] and tables.error_text(record)
    _print_data(rows, _RUN_COLUMNS, form)


def print_seeds(rows: Sequence[Record], form: str) -> None:
    if form != "table":
        _print_data(rows, _SEED_COLUMNS, form)
        return
    cells = [
        [*(tables.short(row[c]) for c in _SEED_COLUMNS[:-1]), " ".join(row["overrides"])] for row in rows
    ]
    print(tables.table(_SEED_COLUMNS, cells, _width()))


def _width() -> int | None:
    """In a pipe, a run stays on one line."""
    return shutil.get_terminal_size((80 if sys.stdout.isatty() else 0, 0)).columns or None


def _print_data(rows: Sequence[Record], columns: Sequence[str], form: str) -> None:
    if form == "json":
        print(json.dumps(rows))
        return
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(column, row[column]) for column in columns] for row in rows)


def _cell(column: str, value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    if not isinstance(value, str):
        value = shlex.join(value) if column == "overrides" else json.dumps(value, ensure_ascii=False)
    # A spreadsheet runs a cell that starts like a formula.
    return "'" * value.lstrip().startswith(("=", "+", "-", "@")) + printable(value)

"""What `cfgkit runs list` prints: a table, JSON or CSV."""

import csv
import json
import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cfgkit.errors import printable
from cfgkit.runs.query import tables
from cfgkit.runs.query.code_changes import changed_source
from cfgkit.runs.query.listing import duration
from cfgkit.runs.query.results import results_of
from cfgkit.runs.record.records import Record, start_of
from cfgkit.runs.secrets.records import shown_dir

if TYPE_CHECKING:
    from cfgkit.runs.query.seeds import SeedSummary

Columns = dict[str, list[Any]]  # for each config key, a value for each row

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


def print_runs(records: Sequence[Record], columns: Columns, form: str, root: Path, key: str | None) -> None:
    columns = _named_apart(columns, _RUN_COLUMNS)
    if any(marks := _other_code_in_sweeps(records)):
        columns = {**_named_apart(columns, ["code"]), "code": marks}
    if form == "table":
        print(tables.runs_table(records, columns, str(root), key, _width()))
        return
    rows = [{column: record.get(column) for column in _RUN_COLUMNS} for record in records]
    for row, record in zip(rows, records, strict=True):
        row["dir"] = shown_dir(record)
        row["duration"], row["error"] = duration(record), row["error"] and tables.error_text(record)
    if any(record.get("metrics") for record in records):
        columns = {
            **_named_apart(columns, ["metrics"]),
            "metrics": [record.get("metrics") for record in records],
        }
    # The table shows one result for --result. Here `result` stays whole, and that one is a column.
    if key:
        columns[f"result.{key}"] = [results_of(record).get(key) for record in records]
    _print_data(rows, _RUN_COLUMNS, columns, form)


def _other_code_in_sweeps(records: Sequence[Record]) -> list[str]:
    """A job is compared with the last one of its sweep."""
    jobs = [record for record in sorted(records, key=start_of) if record.get("sweep") and record.get("code")]
    last = {os.path.dirname(job["dir"]): job for job in jobs}
    marks = {
        job["dir"]: tables.code_text(changed_source(job, last[os.path.dirname(job["dir"])])) for job in jobs
    }
    return [marks.get(record["dir"], "") for record in records]


def print_seeds(summaries: Sequence["SeedSummary"], columns: Columns, form: str) -> None:
    from cfgkit.runs.query.seeds import shared_overrides

    columns = _named_apart(columns, (*_SEED_COLUMNS, "differs", "code"))
    if any(summary.differs for summary in summaries):
        columns["differs"] = [" ".join(summary.differs) for summary in summaries]
    if any(spanned := [summary.code_spanned for summary in summaries]):
        columns["code"] = [f"mixed code: {', '.join(files)}" if files else "" for files in spanned]
    rows: list[Record] = [
        {
            "name": summary.runs[-1].get("experiment"),
            "group": summary.runs[-1].get("group"),
            "result": summary.result,
            "seeds": len(summary.values),
            "mean": summary.mean,
            "deviation": summary.deviation,
            "overrides": shared_overrides(summary.runs),
        }
        for summary in summaries
    ]
    if form != "table":
        _print_data(rows, _SEED_COLUMNS, columns, form)
        return
    cells = [
        [
            *(tables.short(row[name]) for name in _SEED_COLUMNS[:-1]),
            *(tables.config_text(values[index]) for values in columns.values()),
            " ".join(row["overrides"]),
        ]
        for index, row in enumerate(rows)
    ]
    print(tables.table((*_SEED_COLUMNS[:-1], *columns, "overrides"), cells, _width()))


def _named_apart(columns: Columns, taken: Sequence[str]) -> Columns:
    """A config key such as `name` must not replace the run's name. Its `seed` is the run's seed."""
    return {f"config.{key}" if key in taken and key != "seed" else key: each for key, each in columns.items()}


def _width() -> int | None:
    """In a pipe, a run stays on one line."""
    return shutil.get_terminal_size((80 if sys.stdout.isatty() else 0, 0)).columns or None


def _print_data(rows: Sequence[Record], fixed: Sequence[str], more: Columns, form: str) -> None:
    columns = list(dict.fromkeys((*fixed, *more)))
    for key, values in more.items():
        for row, value in zip(rows, values, strict=True):
            row[key] = value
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
    is_formula = value.lstrip().startswith(("=", "+", "-", "@"))
    return printable(f"'{value}" if is_formula else value)

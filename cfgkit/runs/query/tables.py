"""Runs as plain text tables."""

import json
import os
import textwrap
from collections.abc import Sequence
from datetime import timedelta
from itertools import zip_longest
from typing import Any

from cfgkit.errors import printable
from cfgkit.plumbing.wording import shortened
from cfgkit.runs.query.listing import duration
from cfgkit.runs.query.results import differing_overrides, results_of
from cfgkit.runs.record.records import Record, moment
from cfgkit.runs.secrets.records import hidden_in_record, shown_dir

_GAP = "  "
_NARROWEST = 11
_RESULT_LENGTH = 60


def table(header: Sequence[str], rows: Sequence[Sequence[Any]], width: int | None = None) -> str:
    """Cells wrap so as to fit `width`. With no width, a row is one line."""
    cells = [[" ".join(printable(cell).split()) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    while width and sum(widths) + len(_GAP) * (len(widths) - 1) > width and max(widths) > _NARROWEST:
        widths[widths.index(max(widths))] -= 1
    lines = []
    for row in cells:
        wrapped = [
            [cell] if len(cell) <= room else textwrap.wrap(cell, room, break_on_hyphens=False)
            for cell, room in zip(row, widths, strict=True)
        ]
        for parts in zip_longest(*wrapped, fillvalue=""):
            lines.append(_GAP.join(map(str.ljust, parts, widths)).rstrip())
    return "\n".join(lines)


def short(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(f"{key}={short(each)}" for key, each in value.items())
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def start_text(record: Record) -> str:
    start = moment(record.get("started"))
    return f"{start.astimezone():%Y-%m-%d %H:%M:%S}" if start else ""


def duration_text(record: Record) -> str:
    seconds = duration(record)
    return "" if seconds is None else str(timedelta(seconds=max(0, round(seconds))))


def error_text(record: Record) -> str:
    error = record.get("error") or {}
    return ": ".join(str(part) for part in (error.get("type"), error.get("message")) if part)


def result_text(record: Record) -> str:
    result = record.get("result")
    # A dict has the reported numbers in it already.
    return (
        short(result)
        if isinstance(result, dict)
        else f"{short(result)} {short(record.get('reported'))}".strip()
    )


def outcome_text(record: Record, key: str | None = None) -> str:
    """A job that failed may have reported results before."""
    result = short(results_of(record).get(key)) if key else result_text(record)
    text = "; ".join(filter(None, (result, error_text(record))))
    return shortened(text, _RESULT_LENGTH)


def listed_name(record: Record, root: str) -> str:
    name = "/".join(filter(None, (record.get("name"), record.get("group"))))
    return name or os.path.relpath(shown_dir(record), os.path.realpath(root))


def runs_table(
    records: Sequence[Record], columns: dict[str, list[Any]], root: str, key: str | None, width: int | None
) -> str:
    rows = [
        (
            listed_name(record, root),
            start_text(record),
            duration_text(record),
            record["status"],
            outcome_text(record, key),
            *(config_text(values[index]) for values in columns.values()),
            " ".join(overrides),
        )
        for index, (record, overrides) in enumerate(zip(records, differing_overrides(records), strict=True))
    ]
    return table(("name", "start", "duration", "status", "result", *columns, "overrides"), rows, width)


def config_text(value: Any) -> str:
    """A config's number is not rounded, unlike a result."""
    return repr(value) if isinstance(value, float) else short(value)


def jobs_table(records: Sequence[Record], other_code: Sequence[list[str]]) -> str:
    rows = [
        (
            os.path.basename(shown_dir(record)),
            duration_text(record),
            record["status"],
            outcome_text(record),
            code_text(files),
        )
        for record, files in zip(map(hidden_in_record, records), other_code, strict=True)
    ]
    return table(("job", "duration", "status", "result", "code" if any(other_code) else ""), rows)


def code_text(files: list[str]) -> str:
    return shortened(f"other code: {', '.join(files)}", _RESULT_LENGTH) if files else ""

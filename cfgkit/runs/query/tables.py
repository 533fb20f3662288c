"""Runs as plain text tables."""

import json
import os
import textwrap
from collections.abc import Sequence
from datetime import timedelta
from itertools import zip_longest
from typing import Any

from cfgkit.errors import printable
from cfgkit.runs.query.listing import duration
from cfgkit.runs.query.results import differing_overrides, score
from cfgkit.runs.record.records import Record, moment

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


def outcome_text(record: Record, key: str | None = None) -> str:
    text = error_text(record) or short(score(record, key) if key else record.get("result"))
    return text if len(text) <= _RESULT_LENGTH else text[: _RESULT_LENGTH - 3] + "..."


def runs_table(records: Sequence[Record], root: str, key: str | None, width: int | None) -> str:
    rows = [
        (
            "/".join(filter(None, (record.get("name"), record.get("group"))))
            or os.path.relpath(record["dir"], root),
            start_text(record),
            duration_text(record),
            record["status"],
            outcome_text(record, key),
            " ".join(overrides),
        )
        for record, overrides in zip(records, differing_overrides(records), strict=True)
    ]
    return table(("name", "start", "duration", "status", "result", "overrides"), rows, width)


def jobs_table(records: Sequence[Record]) -> str:
    rows = [
        (os.path.basename(record["dir"]), duration_text(record), record["status"], outcome_text(record))
        for record in records
    ]
    return table(("job", "duration", "status", "result"), rows)

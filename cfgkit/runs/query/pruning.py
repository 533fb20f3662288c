"""Which runs `prune` deletes, and why it keeps the others."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import NamedTuple

from cfgkit.runs.query.copies import is_in_place
from cfgkit.runs.query.deleting import files_of, reason_not_to_delete
from cfgkit.runs.query.experiments import experiment_of
from cfgkit.runs.query.listing import earlier_attempts
from cfgkit.runs.query.results import one_result_key, results_of
from cfgkit.runs.query.uses import reasons_to_spare
from cfgkit.runs.record.records import Record, moment, start_of


class Best(NamedTuple):
    number: int
    result: str | None
    highest: bool


class Policy(NamedTuple):
    older_than: timedelta | None = None
    keep_last: int | None = None
    keep_best: Best | None = None


class PruneVerdict(NamedTuple):
    record: Record
    reason_to_keep: str | None


def judge(records: Sequence[Record], policy: Policy, root: Path) -> list[PruneVerdict]:
    """A run that is too young, or among the last of its experiment, gets no verdict: it simply stays."""
    reasons = {record["dir"]: _reason_not_to_rank(record, root) for record in records}
    ranked = [record for record in records if not reasons[record["dir"]]]
    staying = {record["dir"] for record in records if not _is_old_enough(record, policy.older_than)}
    if policy.keep_best:
        settled = [each for each in ranked if each["dir"] not in staying and each["status"] != "running"]
        reasons.update(_spare_the_best(settled, policy.keep_best))
    if policy.keep_last:
        last, spared = _spare_the_last(ranked, policy.keep_last)
        staying |= last
        reasons.update(spared)
    verdicts = [
        PruneVerdict(
            record, reasons[record["dir"]] or reason_not_to_delete(record) or _completed_before(record)
        )
        for record in records
        if record["dir"] not in staying
    ]
    in_use = reasons_to_spare([record for record, reason in verdicts if not reason], root)
    return [PruneVerdict(record, reason or in_use.get(record["dir"])) for record, reason in verdicts]


def _reason_not_to_rank(record: Record, root: Path) -> str | None:
    """A copy must not take the place of its original among the last or the best."""
    if record["status"] in ("unknown", "damaged"):
        return "it has no readable record of cfgkit's"
    if not is_in_place(record, root):
        return "it was copied, moved or renamed (if its whole root was moved, prune that folder itself)"
    return None


def _completed_before(record: Record) -> str | None:
    if record["status"] != "completed":
        for attempt in reversed(earlier_attempts(Path(record["dir"]))):
            if attempt["status"] == "completed":
                return f"its attempt {attempt.get('attempt')} completed"
    return None


def _spare_the_best(records: Sequence[Record], best: Best) -> dict[str, str]:
    key = one_result_key(records, best.result)
    name = f"result {key}" if key else "result"
    reasons = {record["dir"]: f"it has no {name}" for record in records if key not in results_of(record)}
    # Among equals, the later run wins.
    scored = _latest_first([record for record in records if record["dir"] not in reasons])
    scored.sort(key=lambda record: results_of(record)[key], reverse=best.highest)
    for rank, record in enumerate(scored[: best.number], 1):
        reasons[record["dir"]] = f"it is number {rank} by {name}, with {results_of(record)[key]:g}"
    return reasons


def _spare_the_last(records: Sequence[Record], count: int) -> tuple[set[str], dict[str, str]]:
    """The `count` latest of each experiment and seed, and the reasons to keep some others."""
    repeats, reasons = defaultdict(list), {}
    for record in _latest_first(records):
        experiment = experiment_of(record)
        if experiment.is_certain:
            # The jobs of a sweep are no repeats, even if they differ only in an excluded key.
            overrides = repr(record.get("overrides")) if record.get("sweep") else None
            repeats[experiment, overrides].append(record)
        else:
            reasons[record["dir"]] = "its record is too old to tell which experiment it is"
    for runs in repeats.values():
        if completed := [record for record in runs if record["status"] == "completed"]:
            reasons[completed[0]["dir"]] = "it is the last completed run of its experiment"
        elif reported := [record for record in runs if results_of(record)]:
            reasons[reported[0]["dir"]] = "it is the last run of its experiment that has a result"
    return {record["dir"] for runs in repeats.values() for record in runs[:count]}, reasons


def _latest_first(records: Sequence[Record]) -> list[Record]:
    return sorted(records, key=start_of, reverse=True)


def _is_old_enough(record: Record, age: timedelta | None) -> bool:
    if age is None:
        return True
    active = moment(record.get("ended")) or _last_change(record)
    return active is not None and datetime.now(timezone.utc) - active > age


def _last_change(record: Record) -> datetime | None:
    """A killed run has no end in its record, and may have trained for weeks. Its files tell."""
    times = []
    for file in files_of(record):
        with contextlib.suppress(OSError):
            times.append(os.lstat(file).st_mtime)
    return datetime.fromtimestamp(max(times), timezone.utc) if times else None

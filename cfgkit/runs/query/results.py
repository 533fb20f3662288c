"""Choosing, ordering and summing up runs."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from cfgkit.runs.directory.names import override_values, split_override
from cfgkit.runs.record.records import Record


class Filter(NamedTuple):
    """A run must fit one of the statuses, one of the names, and all of the overrides."""

    statuses: Sequence[str] = ()
    names: Sequence[str] = ()
    overrides: Sequence[str] = ()

    def admits(self, record: Record) -> bool:
        if self.statuses and record["status"] not in self.statuses:
            return False
        if self.names:
            own = (record.get("name"), record.get("experiment"), (record.get("sweep") or {}).get("name"))
            if not any(_fits(name, glob) for name in own for glob in self.names):
                return False
        values = override_values(record.get("overrides") or ()) if self.overrides else {}
        for wanted in self.overrides:
            key, glob = split_override(wanted)
            if key not in values or ("=" in wanted and glob is not None and not _fits(values[key], glob)):
                return False
        return True


def _fits(text: object, glob: str) -> bool:
    return isinstance(text, str) and (text == glob or fnmatchcase(text, glob))  # `[a,b]` is a value too


def numbers(result: Any, path: str = "") -> Iterator[tuple[str, float]]:
    """The numbers in a result, under dotted keys. A bare number has the empty key."""
    if isinstance(result, dict | list):
        for key, value in result.items() if isinstance(result, dict) else enumerate(result):
            yield from numbers(value, f"{path}.{key}" if path else str(key))
    elif type(result) in (int, float):
        yield path, result


def score(record: Record, key: str | None) -> float | None:
    """The result's number under `key`, or its first."""
    return next((value for name, value in numbers(record.get("result")) if key in (None, name)), None)


def differing_overrides(records: Sequence[Record]) -> list[list[str]]:
    """For each run, its overrides less those that all have. A run on its own keeps them all."""
    each = [record.get("overrides") or [] for record in records]
    known = [set(lines) for lines, record in zip(each, records, strict=True) if record["status"] != "damaged"]
    common = set.intersection(*known) if len(known) > 1 else set()
    return [[line for line in lines if line not in common] for lines in each]


def over_seeds(records: Iterable[Record], key: str | None) -> Iterator[Record]:
    """Mean and sample deviation over completed runs that differ only in their seed. A seed counts once."""
    groups: dict[tuple[Any, ...], dict[str, Record]] = defaultdict(dict)
    for record in sorted(records, key=lambda each: each.get("started") or ""):
        if record["status"] == "completed":
            seeds = record.get("seed_overrides") or []
            others = tuple(sorted(set(record.get("overrides") or ()) - set(seeds)))
            seed = record.get("seed")
            which = str(sorted(override_values(seeds).items()) if seed is None else seed)
            groups[record.get("experiment"), record.get("group"), others][which] = record
    for (name, group, others), runs in groups.items():
        scores = defaultdict(list)
        for run in runs.values():
            for path, value in numbers(run.get("result")):
                if key in (None, path):
                    scores[path].append(value)
        for path, values in scores.items():
            yield {
                "name": name,
                "group": group,
                "result": path,
                "seeds": len(values),
                "mean": statistics.fmean(values),
                "deviation": statistics.stdev(values) if len(values) > 1 else None,
                "overrides": list(others),
            }

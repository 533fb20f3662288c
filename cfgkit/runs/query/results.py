"""Choosing runs, and reading their results."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from cfgkit.errors import CfgkitError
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


def results_of(record: Record) -> dict[str, float]:
    """The numbers that the job returned, then those that it reported, and then its trainer's."""
    found = dict(numbers(record.get("result")))
    for key, value in (*numbers(record.get("reported")), *numbers(record.get("metrics"))):
        found.setdefault(key, value)
    return found


def one_result_key(records: Iterable[Record], asked: str | None) -> str:
    """The key by which runs are compared. Without `asked`, the first one, if all the runs have it."""
    results = [found for record in records if (found := results_of(record))]
    named = ", ".join(sorted({key for found in results for key in found if key})[:20])
    if asked is None:
        first = next(iter(results[0])) if results else ""
        if not all(first in found for found in results):
            raise CfgkitError("these runs have different results", f"choose one with --result: {named}")
        return first
    if results and not any(asked in found for found in results):
        remedy = f"use one of {named}" if named else "leave it out"
        raise CfgkitError(f"no run has the result {asked!r}", remedy)
    return asked


def differing_overrides(records: Sequence[Record]) -> list[list[str]]:
    """For each run, its overrides less those that all have. A run on its own keeps them all."""
    each = [record.get("overrides") or [] for record in records]
    known = [set(lines) for lines, record in zip(each, records, strict=True) if record["status"] != "damaged"]
    common = set.intersection(*known) if len(known) > 1 else set()
    return [[line for line in lines if line not in common] for lines in each]

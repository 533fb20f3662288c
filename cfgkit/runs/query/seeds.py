"""Results over the seeds of each experiment."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cfgkit.runs.query.code_changes import code_spanned
from cfgkit.runs.query.experiments import distinctions, experiment_of, overrides_without_seeds
from cfgkit.runs.query.results import results_of
from cfgkit.runs.record.records import Record, start_of


class SeedSummary(NamedTuple):
    """One result of one experiment."""

    runs: list[Record]  # one for each seed, the latest last
    result: str
    values: list[float]
    differs: list[str]  # from other experiments with the same name and overrides

    @property
    def code_spanned(self) -> list[str]:
        return code_spanned([run for run in self.runs if self.result in results_of(run)])

    @property
    def mean(self) -> float:
        return statistics.fmean(self.values)

    @property
    def deviation(self) -> float | None:
        return statistics.stdev(self.values) if len(self.values) > 1 else None


def over_seeds(records: Iterable[Record], key: str | None) -> Iterator[SeedSummary]:
    """Of the completed runs. The last run of each seed counts."""
    experiments = list(_experiments(records))
    namesakes = defaultdict(list)
    for runs in experiments:
        last = runs[-1]
        namesakes[last.get("experiment"), last.get("group"), tuple(shared_overrides(runs))].append(last)
    differs = {
        run["dir"]: words
        for last_runs in namesakes.values()
        if len(last_runs) > 1
        for run, words in zip(last_runs, _what_differs(last_runs), strict=True)
    }
    for runs in experiments:
        values = defaultdict(list)
        for run in runs:
            for name, value in results_of(run).items():
                if key in (None, name):
                    values[name].append(value)
        for name in values:
            yield SeedSummary(runs, name, values[name], differs.get(runs[-1]["dir"], []))


def _what_differs(runs: list[Record]) -> list[list[str]]:
    labels = distinctions(runs)
    if not any(labels) and all(run.get("identities") for run in runs):
        return [["(a variable or file that the config reads)"]] * len(runs)
    return labels


def shared_overrides(runs: list[Record]) -> list[str]:
    return sorted(set.intersection(*(set(overrides_without_seeds(run)) for run in runs)))


def _experiments(records: Iterable[Record]) -> Iterator[list[Record]]:
    by_key = defaultdict(list)
    for record in sorted(records, key=start_of):
        if record["status"] == "completed":
            experiment = experiment_of(record)
            by_key[experiment.key].append((experiment.seed, record))
    for runs in by_key.values():
        # Whoever sweeps an excluded key wants to compare its values, and not to keep the last.
        jobs = [(seed, str(run["sweep"].get("started"))) for seed, run in runs if run.get("sweep")]
        is_swept = len(set(jobs)) < len(jobs)
        parts: dict[tuple[str, ...], dict[str, Record]] = defaultdict(dict)
        for seed, run in runs:
            parts[overrides_without_seeds(run) if is_swept else ()][seed] = run
        for part in parts.values():
            yield sorted(part.values(), key=start_of)

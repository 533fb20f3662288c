"""Which stored runs are the same experiment, and what tells the others apart."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cfgkit.runs.directory.names import matches, override_values
from cfgkit.runs.directory.places import place_of
from cfgkit.runs.query.results import results_of
from cfgkit.runs.record import first_release
from cfgkit.runs.record.identity import (
    config_hashes,
    config_key,
    is_seed_key,
    is_unseeded,
    leaves,
    variables_read,
)
from cfgkit.runs.record.records import ATTEMPTS, Record, last_identity
from cfgkit.runs.record.snapshot import ABSENT, LOADS_A_FILE, read_snapshot
from cfgkit.runs.secrets.values import hidden_in_value, secrets_in


class Experiment(NamedTuple):
    key: str  # the same for the runs of one experiment, whatever their seed
    seed: str
    is_certain: bool  # false where an old record cannot tell


def experiment_of(record: Record) -> Experiment:
    names = [record.get("experiment"), record.get("group")]
    seeds = [record.get("seed"), sorted(override_values(record.get("seed_overrides") or ()).items(), key=str)]
    sample = _sample_of(record)
    if identities := record.get("identities"):
        parts = [each and [each.get(part) for part in ("program", "task", "config")] for each in identities]
        seed_hashes = [each and each.get("seeds") for each in identities]
        return Experiment(repr([names, parts]), repr([seeds[0], seed_hashes, sample]), all(identities))

    place, script = place_of(record), first_release.script_of(record)
    others = overrides_without_seeds(record)
    written = first_release.written_config(place)
    config, seed = config_hashes(written or {}, (), list(override_values(record.get("seed_overrides") or ())))
    attempts = (place.dir / ATTEMPTS).glob("[0-9]*")
    is_certain = (
        script is not None
        and written is not None
        and LOADS_A_FILE not in repr(written)
        and not variables_read(json.dumps(list(dict(leaves(written)).values()), default=str))
        and all(read_snapshot(attempt) == read_snapshot(place.models) for attempt in attempts)
    )
    return Experiment(repr([names, script, others, config]), repr([seeds, seed, sample]), is_certain)


def _sample_of(record: Record) -> str | None:
    """A run without a seed repeats no other. One that gave nothing is no sample."""
    if record["status"] != "completed" and not results_of(record):
        return None
    unseeded = record.get("unseeded")
    if unseeded is None:  # cfgkit 0.1 did not note it
        unseeded = is_unseeded(read_snapshot(place_of(record).models) or {})
    return record["dir"] if unseeded else None


def distinctions(records: Sequence[Record], ignored: Sequence[str] = ()) -> list[list[str]]:
    """For each run, its program and its `key=value`s, as far as they differ among these runs.

    Seeds, excluded keys and the `ignored` ones are left out.
    """
    globs = [*ignored]
    for record in records:
        globs += [*(record.get("exclude") or ()), *override_values(record.get("seed_overrides") or ())]
    globs = ["hydra", *map(config_key, set(globs))]
    configs = [dict(leaves(first_release.written_config(place_of(record)) or {})) for record in records]
    # A key that is only a reference to another stands for that one too.
    globs += [str(each.get(key))[2:-1] for each in configs for key in ignored if "${" in str(each.get(key))]
    keys = [
        key
        for key in dict.fromkeys(key for config in configs for key in config)
        if not is_seed_key(key)
        and not matches(key, globs)
        and any(config.get(key, ABSENT) != configs[0].get(key, ABSENT) for config in configs)
    ]
    programs = list(map(program_of, records))
    labels = []
    for record, config, program in zip(records, configs, programs, strict=True):
        words = [program] if len(set(programs)) > 1 else []
        words += [
            f"{key}={hidden_in_value(key, config[key], secrets_in(config))}" for key in keys if key in config
        ]
        if len(record.get("identities") or ()) > 1:
            words.append("(changed between attempts)")
        labels.append(words)
    return labels


def program_of(record: Record) -> str:
    """Empty where the record does not tell."""
    if last := last_identity(record):
        return str(last.get("program"))
    return Path(first_release.script_of(record) or "").name


def overrides_without_seeds(run: Record) -> tuple[str, ...]:
    return tuple(sorted(set(run.get("overrides") or ()) - set(run.get("seed_overrides") or ())))

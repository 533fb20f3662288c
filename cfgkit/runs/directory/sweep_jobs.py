"""The jobs that a sweep's overrides ask for, and the folder of each."""

import glob
import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from cfgkit.runs.directory.names import (
    digest,
    override_values,
    split_override,
    tagged_name,
    with_short_floats,
)
from cfgkit.runs.record.records import SWEEP_RECORD, Record, read_record
from cfgkit.runs.secrets.values import has_no_tag, hidden_in_overrides


def swept_keys(declared: Iterable[str], overrides: list[str]) -> list[str]:
    """`declared` are the keys under `hydra.sweeper.params`. The command line can fix one of them."""
    is_swept = {split_override(key)[0]: True for key in declared}
    for override in OverridesParser.create().parse_overrides(overrides):
        is_swept[split_override(str(override.input_line))[0]] = override.is_sweep_override()
    return [key for key in is_swept if is_swept[key]]


def grid_jobs(grid: list[str]) -> list[list[str]] | None:
    """The overrides of each job, in the order of Hydra's basic sweeper. None where only Hydra can tell."""
    choices: dict[str, list[str]] = {}
    try:
        for override in OverridesParser.create().parse_overrides(grid):
            key = override.get_key_element()
            if override.is_sweep_override():
                choices[key] = [f"{key}={value}" for value in override.sweep_string_iterator()]
            elif not override.is_hydra_override():
                choices[key] = [f"{key}={override.get_value_element_as_str()}"]
    except HydraException:  # `glob(*)` needs the app's config groups, and `interval(0,1)` is no grid
        return None
    return [list(job) for job in itertools.product(*choices.values())]


def job_folder(number: int, overrides: list[str], fixed_keys: Iterable[str], exclude: Sequence[str]) -> str:
    tags = with_short_floats(line for line in hidden_in_overrides(overrides) if not has_no_tag(line))
    return tagged_name(str(number), tags, [*map(glob.escape, fixed_keys), *exclude])


def job_key(overrides: Iterable[str]) -> str:
    return digest(repr(sorted(override_values(hidden_in_overrides(overrides)).items())), 16)


def folders_by_overrides(jobs: Sequence[Record], sweep: Path) -> dict[str, str]:
    """Lets a job find its folder although its number has changed, as when a value was added to the grid."""
    keys = [job_key(job.get("overrides") or ()) for job in jobs]
    uses = Counter(keys)
    return {
        key: Path(job["dir"]).name
        for key, job in zip(keys, jobs, strict=True)
        if uses[key] == 1 and Path(job["dir"]).parent == sweep
    }


def earlier_folder(sweep: Path, overrides: list[str]) -> str | None:
    folders = (read_record(sweep, SWEEP_RECORD) or {}).get("earlier_jobs") or {}
    folder: str | None = folders.get(job_key(overrides))
    return folder

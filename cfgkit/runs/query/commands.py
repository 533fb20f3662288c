"""The command that resumes a run, or runs one job of a sweep."""

import shlex

from cfgkit.errors import CfgkitError
from cfgkit.runs.directory.names import matches, split_override
from cfgkit.runs.directory.settings import SECTION
from cfgkit.runs.record.records import Record
from cfgkit.syntax.override_values import quoted

_ONE_TIME = (f"{SECTION}.resume", f"{SECTION}.force")
_OF_THE_SWEEP = ("hydra.mode", "hydra[./]launcher", "hydra[./]sweeper", "hydra.sweep")


def without(overrides: list[str], keys: tuple[str, ...]) -> list[str]:
    return [line for line in overrides if not matches(split_override(line)[0], keys)]


def as_single_run(hydra_overrides: list[str]) -> list[str]:
    return [*without(hydra_overrides, _OF_THE_SWEEP), "hydra.mode=RUN"]


def resuming_command(record: Record) -> str:
    """For a run, or for one job of a sweep."""
    if not record.get("program") or not record.get("cwd"):
        problem = "has no record of its command"
        raise CfgkitError(problem, f"add {SECTION}.resume=PATH to the command yourself", file=record["dir"])
    settings = without(record.get("hydra_overrides") or [], _ONE_TIME)
    words = [
        *record["program"],
        *(record.get("overrides") or []),
        *(as_single_run(settings) if record.get("sweep") else settings),
        f"{SECTION}.resume={quoted(record['dir'])}",
    ]
    return f"cd {shlex.quote(record['cwd'])} && {shlex.join(words)}"

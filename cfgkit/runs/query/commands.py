"""The command that resumes a run, or runs one job of a sweep."""

import re
import shlex
from collections import Counter

from cfgkit.errors import CfgkitError
from cfgkit.runs.directory.names import matches, split_override
from cfgkit.runs.directory.settings import SECTION
from cfgkit.runs.query.moves import Move
from cfgkit.runs.record.records import Record
from cfgkit.runs.secrets.keys import HIDDEN
from cfgkit.runs.secrets.records import hidden_in_record, shown_dir
from cfgkit.runs.secrets.values import hidden_in_overrides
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
    move = Move(record)
    record = hidden_in_record(record)
    settings = without(record.get("hydra_overrides") or [], _ONE_TIME)
    words = [
        *(record.get("overrides") or []),
        *(as_single_run(settings) if record.get("sweep") else settings),
    ]
    command = with_variables([*move.program(record["program"]), *map(move.word, words)])
    resume = f"{SECTION}.resume={quoted(shown_dir(record))}"
    return f"cd {shlex.quote(move.cwd)} && {command} {shlex.quote(resume)}"


def with_variables(words: list[str]) -> str:
    """A shell command that takes each secret from a variable, and stops if that is not set."""
    spelled, uses = [], Counter[str]()
    for word in hidden_in_overrides(words):
        first, *parts = word.split(HIDDEN) if not word.startswith(_ONE_TIME) else [word]
        text = shlex.quote(first)
        name = re.sub(r"\W+", "_", first.partition("=")[0], flags=re.ASCII).strip("_").upper()
        name = name if name.endswith(("PASS", "PASSWORD", "TOKEN", "KEY", "SECRET")) else f"{name}_SECRET"
        for part in parts:
            uses[name] += 1
            number = f"_{uses[name]}" if uses[name] > 1 else ""
            text += f'"${{{name}{number}:?}}"' + (shlex.quote(part) if part else "")
        spelled.append(text)
    return " ".join(spelled)

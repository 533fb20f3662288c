"""`cfgkit runs show`, `diff` and `resume`."""

import argparse
import re
import shlex
import sys
from pathlib import Path

from cfgkit.errors import CfgkitError, printable
from cfgkit.runs.checkpoints.best import read_mark
from cfgkit.runs.query import tables
from cfgkit.runs.query.listing import earlier_attempts
from cfgkit.runs.query.lookup import Found, look_up
from cfgkit.runs.record.records import ATTEMPTS, PATCH, Record
from cfgkit.runs.secrets.records import hidden_in_record, shown_dir

_RUN = "a run's directory, or its name as `list` prints it"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help=_RUN)
    parser.add_argument(
        "--root", type=Path, default="outputs", help="where to look for a name; default: outputs"
    )


def add_diff_options(parser: argparse.ArgumentParser) -> None:
    add_options(parser)
    about = "another run, or RUN/attempts/N; without it, the last two attempts of RUN are compared"
    parser.add_argument("other", nargs="?", type=Path, metavar="OTHER", help=about)


def _say(note: str) -> None:
    print(printable(f"cfgkit: {note}"), file=sys.stderr)


def _find(typed: Path, root: Path) -> Found:
    found = look_up(typed, root)
    if found.namesakes > 1:
        _say(f"{found.namesakes} runs have the name {typed}; this is the latest, {shown_dir(found.record)}")
    return found


def show(args: argparse.Namespace) -> None:
    """show one run"""
    record = hidden_in_record(_find(args.run, args.root).record)
    git, versions = record.get("git") or {}, record.get("versions") or {}
    commit = f"{git.get('commit')} on {git.get('branch')}" if git else None
    has_patch, libraries = Path(record["dir"], PATCH).is_file(), ("python", "hydra-core", "torch")
    fields = {
        "directory": shown_dir(record),
        **{key: record.get(key) for key in ("name", "id", "group", "seed", "status", "signal", "attempt")},
        "start": tables.start_text(record),
        "duration": tables.duration_text(record),
        "result": tables.result_text(record),
        "metrics": tables.short(record.get("metrics"))
        if record.get("metrics") != record.get("result")
        else None,
        "best": read_mark(Path(record["dir"])).get("path", "").replace(record["dir"], shown_dir(record)),
        "error": tables.error_text(record),
        "host": record.get("host"),
        "command": shlex.join(record.get("command") or []),
        "overrides": shlex.join(record.get("overrides") or []),
        "commit": f"{commit}, dirty" if git.get("dirty") else commit,
        "changed": ", ".join(git.get("changed") or ()),
        "patch": Path(shown_dir(record), PATCH) if has_patch else None,
        "left out": ", ".join(record.get("not_in_patch") or ()),
        "versions": ", ".join(f"{name} {versions[name]}" for name in libraries if name in versions),
    }
    for name, value in fields.items():
        if value not in (None, ""):
            print(printable(f"{name:10} {value}"))
    if trace := (record.get("error") or {}).get("traceback"):
        print(printable(f"\n{trace}"), end="")


def diff(args: argparse.Namespace) -> int:
    """compare the configs, code and versions of two runs, or of two attempts"""
    from cfgkit.runs.query.comparing import compare

    old = _find(args.run, args.root).record
    if args.other:
        new = _find(args.other, args.root).record
    elif attempts := earlier_attempts(Path(old["dir"])):
        previous = Path(old["dir"], ATTEMPTS, str(attempts[-1].get("attempt") or len(attempts)))
        old, new = look_up(previous, args.root).record, old
    else:
        remedy = "name a second run to compare it with"
        raise CfgkitError("has had only one attempt", remedy, file=shown_dir(old))
    lines = compare(old, new)
    if lines:
        print(printable("\n".join(lines)))
    elif old.get("git") or old["dir"] == new["dir"]:
        print("same config, commit and versions")
    else:
        print("same config and versions; the code was not in a git repository, and may differ")
    return int(bool(lines))


def resume(args: argparse.Namespace) -> None:
    """print the command that resumes a run, or those for the jobs of a sweep that did not complete"""
    from cfgkit.runs.query.commands import resuming_command

    found = _find(args.run, args.root)
    records = _unfinished_jobs(found.record) if found.is_sweep else [found.record]
    commands = list(map(resuming_command, records))
    for command in commands:
        print(printable(command))
    if variables := dict.fromkeys(re.findall(r"\$\{(\w+):\?\}", " ".join(commands))):
        _say(f"secrets are not stored, so first set {', '.join(variables)} in your shell")
    launched = [record for record in records if not record.get("started_its_ranks")]
    if (ranks := max((record.get("ranks") or 1 for record in launched), default=1)) > 1:
        _say(f"it had {ranks} ranks; start it with the same launcher")


def _unfinished_jobs(sweep: Record) -> list[Record]:
    from cfgkit.runs.query import sweeps

    directory = Path(sweep["dir"])
    if sweep["status"] == "damaged":
        raise CfgkitError(tables.error_text(sweep), "resume its jobs one by one", file=directory)
    jobs = sweeps.jobs_of(directory, sweeps.first_started(sweep, directory))
    missing = sweeps.never_started(sweep, jobs)
    unfinished = [job for job in jobs if job["status"] not in ("completed", "running", "damaged")]
    for job in jobs:
        if job["status"] in ("running", "damaged"):
            _say(f"left out {shown_dir(job)}, which is {job['status']}")
    if sweep["status"] == "running":
        _say("the sweep may still be running, so the jobs that it has not reached are left out")
    elif missing is None:
        _say("only the sweeper knows which jobs were still to come; to run those, repeat the sweep's command")
    else:
        for folder, overrides in missing.items():
            as_job = {"name": sweep.get("name")}
            unfinished.append(
                {**sweep, "dir": str(directory / folder), "overrides": overrides, "sweep": as_job}
            )
    if not missing and all(job["status"] == "completed" for job in jobs):
        _say(f"{len(jobs)} of {len(jobs)} jobs completed")
    return unfinished

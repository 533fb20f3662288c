"""`cfgkit runs`: list, show, compare, resume and prune."""

import argparse
import re
import shlex
import sys
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from cfgkit.cli import runs_output
from cfgkit.errors import CfgkitError, printable
from cfgkit.runs.query import listing, results, tables
from cfgkit.runs.record.records import Record
from cfgkit.runs.record.snapshot import differences

_STATUSES = ("running", "completed", "failed", "interrupted", "exited", "killed", "damaged", "unknown")
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    commands = {}
    for action in (_list, _show, _diff, _resume, _prune):
        commands[action] = actions.add_parser(
            action.__name__[1:], help=action.__doc__, description=action.__doc__
        )
        commands[action].set_defaults(action=action)
    for action in (_list, _prune):
        add = commands[action].add_argument
        add("root", nargs="?", default="outputs", type=Path, metavar="ROOT", help="default: outputs")
        add(
            "--status",
            action="append",
            default=[],
            choices=_STATUSES,
            metavar="STATUS",
            help=", ".join(_STATUSES),
        )
        add("--name", action="append", default=[], metavar="GLOB", help="of the run, or of its sweep")
        add("--override", action="append", default=[], metavar="KEY[=GLOB]", help="that the run was given")
    add = commands[_list].add_argument
    add("--sort", choices=("start", "name", "duration", "result"), default="start", help="lowest first")
    add("--reverse", action="store_true", help="highest first")
    add("--result", metavar="KEY", help="the number to use, where a job returns several")
    add("--seeds", action="store_true", help="mean and deviation over runs that differ only in their seed")
    add("--format", choices=("table", "json", "csv"), default="table")
    add = commands[_prune].add_argument
    add("--older-than", type=_age, metavar="AGE", help="such as 90m, 12h, 30d or 2w")
    add("--keep-last", type=_count, metavar="N", help="spare the N latest of each name, group and seed")
    add("--yes", action="store_true", help="delete; without it, only list")
    for action in (_show, _resume):
        commands[action].add_argument("run", type=Path, metavar="RUN", help="a run's directory")
    commands[_diff].add_argument("runs", nargs=2, type=Path, metavar="RUN", help="a run's directory")


def run(args: argparse.Namespace) -> int:
    return int(args.action(args) or 0)


def _age(text: str) -> timedelta:
    if not (match := re.fullmatch(r"(\d{1,6}(?:\.\d+)?)([mhdw])", text)):
        raise argparse.ArgumentTypeError("write a number and a unit, such as 90m, 12h, 30d or 2w")
    return timedelta(**{_UNITS[match[2]]: float(match[1])})


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("write a whole number, 0 or more")
    return int(text)


def _chosen(args: argparse.Namespace) -> list[Record]:
    if not args.root.is_dir():
        raise CfgkitError("is no directory", "give the root of the runs", file=args.root)
    wanted = results.Filter(args.status, args.name, args.override)
    found = filter(wanted.admits, listing.find_runs(args.root.resolve()))
    return sorted(found, key=lambda record: (record.get("started") or "", record["dir"]))


def _check_result_key(key: str, records: list[Record]) -> None:
    known = {name for record in records for name, _ in results.numbers(record.get("result"))}
    if known and key not in known:
        named = ", ".join(sorted(known - {""})[:20])
        raise CfgkitError(
            f"no run has the result {key!r}", f"use one of {named}" if named else "leave it out"
        )


def _list(args: argparse.Namespace) -> None:
    """list the runs under a directory"""
    records = _chosen(args)
    if args.result is not None:
        _check_result_key(args.result, records)
    keys: dict[str, Callable[[Record], Any]] = {
        "name": lambda each: each.get("name"),
        "start": lambda each: each.get("started"),
        "duration": listing.duration,
        "result": lambda each: results.score(each, args.result),
    }
    if args.seeds:
        records = list(results.over_seeds(records, args.result))
        keys.update(duration=keys["start"], result=lambda each: each["mean"])
    key = keys[args.sort]
    known = sorted((each for each in records if key(each) is not None), key=key, reverse=args.reverse)
    records = known + [each for each in records if key(each) is None]
    if args.seeds:
        runs_output.print_seeds(records, args.format)
    else:
        runs_output.print_runs(records, args.format, args.root, args.result)


def _show(args: argparse.Namespace) -> None:
    """show one run"""
    record = listing.open_run(args.run)
    git, versions = record.get("git") or {}, record.get("versions") or {}
    fields = {
        "directory": record["dir"],
        **{key: record.get(key) for key in ("name", "group", "seed", "status", "signal", "attempt")},
        "start": tables.start_text(record),
        "duration": tables.duration_text(record),
        "result": tables.short(record.get("result")),
        "error": tables.error_text(record),
        "host": record.get("host"),
        "command": shlex.join(record.get("command") or []),
        "overrides": shlex.join(record.get("overrides") or []),
        "commit": git and f"{git.get('commit')} on {git.get('branch')}" + ", dirty" * bool(git.get("dirty")),
        "versions": ", ".join(
            f"{n} {versions[n]}" for n in ("python", "hydra-core", "torch") if n in versions
        ),
    }
    for name, value in fields.items():
        if value not in (None, "", {}):
            print(printable(f"{name:10} {value}"))
    if trace := (record.get("error") or {}).get("traceback"):
        print(printable(f"\n{trace}"), end="")


def _diff(args: argparse.Namespace) -> int:
    """compare two runs' configs, commits and versions"""
    records = list(map(listing.open_run, args.runs))
    parts = {part: [record.get(part) for record in records] for part in ("git", "versions")}
    configs = list(map(listing.config_of_run, records))
    for record, config in zip(records, configs, strict=True):
        if config is None:
            raise CfgkitError("has no saved config", "compare two runs that have one", file=record["dir"])
    lines = list(differences(configs[0], configs[1], "config"))
    for part, (old, new) in parts.items():
        if (old is None) == (new is None):
            lines += differences(old, new, part)
        else:
            lines.append(f"{part}: known for only one of them")
    print(printable("\n".join(lines) or "same config, commit and versions"))
    return int(bool(lines))


def _resume(args: argparse.Namespace) -> None:
    """print the command that resumes a run"""
    from cfgkit.runs.query.commands import resuming_command

    record = listing.open_run(args.run)
    print(printable(resuming_command(record)))
    if (record.get("ranks") or 1) > 1:
        print(f"cfgkit: it had {record['ranks']} ranks; start it with the same launcher", file=sys.stderr)


def _prune(args: argparse.Namespace) -> None:
    """list old runs, and delete them with --yes"""
    from cfgkit.runs.query import pruning

    if not (args.status or args.name or args.override) and args.older_than is None and args.keep_last is None:
        raise CfgkitError("nothing says which runs", "give --name, --status, --older-than or --keep-last")
    records = _chosen(args)
    if args.keep_last is not None:
        records = pruning.beyond_the_last(records, args.keep_last)
    if args.older_than is not None:
        now = datetime.now(timezone.utc)
        records = [each for each in records if now - (pruning.last_active(each) or now) > args.older_than]
    doomed = []
    for record in records:
        reason = pruning.reason_to_keep(record)
        print(
            printable(f"keep    {record['dir']}: {reason}" if reason else f"delete  {record['dir']}"),
            flush=True,
        )
        doomed += [] if reason else [record]
    count = f"{len(doomed)} run{'s' * (len(doomed) != 1)}"
    if args.yes:
        for record in doomed:
            pruning.delete_run(record, args.root.resolve())
    print(f"deleted {count}" if args.yes else f"would delete {count}" + "; add --yes" * bool(doomed))

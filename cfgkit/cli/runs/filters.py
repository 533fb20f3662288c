"""The options that choose runs, which `list`, `plot` and `prune` share."""

import argparse
from pathlib import Path

from cfgkit.errors import CfgkitError
from cfgkit.runs.query.listing import find_runs
from cfgkit.runs.query.results import Filter
from cfgkit.runs.record.records import Record, start_of

_STATUSES = ("running", "completed", "failed", "interrupted", "exited", "killed", "damaged", "unknown")


def add_filters(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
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
    add("--result", metavar="KEY", help="the number to use, where a job has several")


def chosen_runs(args: argparse.Namespace) -> list[Record]:
    """The oldest first."""
    if not args.root.is_dir():
        raise CfgkitError("is no directory", "give the root of the runs", file=args.root)
    wanted = Filter(args.status, args.name, args.override)
    found = filter(wanted.admits, find_runs(args.root.resolve()))
    return sorted(found, key=lambda record: (start_of(record), record["dir"]))

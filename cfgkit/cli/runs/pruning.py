"""`cfgkit runs prune`."""

import argparse
import re
from datetime import timedelta

from cfgkit.cli.runs.filters import add_filters, chosen_runs
from cfgkit.errors import CfgkitError, printable
from cfgkit.plumbing.wording import counted
from cfgkit.runs.secrets.records import shown_dir

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def add_options(parser: argparse.ArgumentParser) -> None:
    add_filters(parser)
    add = parser.add_argument
    add("--older-than", type=_age, metavar="AGE", help="such as 90m, 12h, 30d or 2w")
    add("--keep-last", type=_count, metavar="N", help="spare the N latest of each experiment and seed")
    add("--keep-best", type=_count, metavar="N", help="spare the N best of all chosen runs, by --result")
    direction = parser.add_mutually_exclusive_group()
    direction.add_argument("--lowest", action="store_true", help="the best result is the lowest")
    direction.add_argument("--highest", action="store_true", help="the best result is the highest")
    add("--yes", action="store_true", help="delete; without it, only list")


def _age(text: str) -> timedelta:
    if not (match := re.fullmatch(r"(\d{1,6}(?:\.\d+)?)([mhdw])", text)):
        raise argparse.ArgumentTypeError("write a number and a unit, such as 90m, 12h, 30d or 2w")
    return timedelta(**{_UNITS[match[2]]: float(match[1])})


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("write a whole number, 0 or more")
    return int(text)


def _check_options(args: argparse.Namespace) -> None:
    has_direction = args.lowest or args.highest
    if args.keep_best is not None and not has_direction:
        raise CfgkitError("--keep-best does not know which result is the best", "add --lowest or --highest")
    if args.keep_best is None and (has_direction or args.result is not None):
        raise CfgkitError("--result, --lowest and --highest spare no run by themselves", "add --keep-best N")
    limits = (args.older_than, args.keep_last, args.keep_best)
    if not (args.status or args.name or args.override) and limits == (None, None, None):
        remedy = "give --name, --status, --older-than, --keep-last or --keep-best"
        raise CfgkitError("nothing says which runs", remedy)


def prune(args: argparse.Namespace) -> None:
    """list old runs, and delete them with --yes"""
    from cfgkit.runs.query.deleting import bytes_freed, delete_run
    from cfgkit.runs.query.pruning import Best, Policy, judge

    _check_options(args)
    root = args.root.resolve()
    best = None if args.keep_best is None else Best(args.keep_best, args.result, args.highest)
    doomed = []
    for record, reason in judge(chosen_runs(args), Policy(args.older_than, args.keep_last, best), root):
        if reason:
            print(printable(f"keep    {shown_dir(record)}: {reason}"), flush=True)
        else:
            print(printable(f"delete  {shown_dir(record)}"), flush=True)
            doomed.append(record)
    size, count = _size_text(bytes_freed(doomed)), counted(len(doomed), "run")
    if not doomed:
        print("deleted 0 runs" if args.yes else "would delete 0 runs")
    elif args.yes:
        for record in doomed:
            delete_run(record, root)
        print(f"freed {size}\ndeleted {count}")
    else:
        print(f"would free {size}\nwould delete {count}; add --yes")


def _size_text(size: int) -> str:
    for unit, factor in (("TB", 10**12), ("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if size >= factor:
            return f"{size / factor:.1f} {unit}"
    return f"{size} bytes"

"""`cfgkit runs list`."""

import argparse
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from cfgkit.cli.runs import output
from cfgkit.cli.runs.filters import add_filters, chosen_runs
from cfgkit.runs.query.listing import duration
from cfgkit.runs.query.results import one_result_key, results_of
from cfgkit.runs.record.records import Record
from cfgkit.runs.secrets.records import hidden_in_record

Row = TypeVar("Row")


def add_options(parser: argparse.ArgumentParser) -> None:
    add_filters(parser)
    add = parser.add_argument
    add("--sort", choices=("start", "name", "duration", "result"), default="start", help="lowest first")
    add("--reverse", action="store_true", help="highest first")
    add("--column", action="append", default=[], metavar="KEY", help="show this config value; repeatable")
    add("--seeds", action="store_true", help="mean and deviation over runs that differ only in their seed")
    add("--format", choices=("table", "json", "csv"), default="table")


def list_runs(args: argparse.Namespace) -> None:
    """list the runs under a directory"""
    records, keys = list(map(hidden_in_record, chosen_runs(args))), list(dict.fromkeys(args.column))
    if args.result is not None:
        one_result_key(records, args.result)
    if args.seeds:
        _list_seeds(records, keys, args)
        return
    result = one_result_key(records, args.result) if args.sort == "result" else ""
    orders: dict[str, Callable[[Record], Any]] = {
        "name": lambda each: each.get("name"),
        "start": lambda each: each.get("started"),
        "duration": duration,
        "result": lambda each: results_of(each).get(result),
    }
    records = _sorted(records, orders[args.sort], reverse=args.reverse)
    output.print_runs(records, _columns(records, keys), args.format, args.root, args.result)


def _list_seeds(records: list[Record], keys: list[str], args: argparse.Namespace) -> None:
    from cfgkit.runs.query.seeds import over_seeds

    summaries = list(over_seeds(records, args.result))
    if args.sort == "result":
        summaries.sort(key=lambda each: each.mean, reverse=args.reverse)
        summaries.sort(key=lambda each: each.result)  # a loss is not compared with an accuracy
    elif args.sort == "name":
        summaries = _sorted(summaries, lambda each: each.runs[-1].get("experiment"), reverse=args.reverse)
    elif args.reverse:
        summaries.reverse()
    columns = {}
    runs = [run for summary in summaries for run in summary.runs]
    for key, values in _columns(runs, keys).items():
        by_run = {run["dir"]: value for run, value in zip(runs, values, strict=True)}
        columns[key] = [_one_or_all([by_run[run["dir"]] for run in each.runs]) for each in summaries]
    output.print_seeds(summaries, columns, args.format)


def _one_or_all(values: list[Any]) -> Any:
    return values[0] if all(value == values[0] for value in values) else values


def _columns(records: Sequence[Record], keys: list[str]) -> output.Columns:
    if not keys:
        return {}
    from cfgkit.runs.query.columns import config_values

    rows = config_values(records, keys)
    return {key: [row.get(key) for row in rows] for key in keys}


def _sorted(rows: list[Row], order: Callable[[Row], Any], *, reverse: bool) -> list[Row]:
    """Those without a value come last, in either direction."""
    known = sorted((row for row in rows if order(row) is not None), key=order, reverse=reverse)
    return known + [row for row in rows if order(row) is None]

"""`cfgkit runs plot`."""

import argparse
from pathlib import Path

from cfgkit.cli.runs.filters import add_filters, chosen_runs
from cfgkit.errors import printable
from cfgkit.runs.query.results import one_result_key
from cfgkit.runs.secrets.records import hidden_in_record


def add_options(parser: argparse.ArgumentParser) -> None:
    add_filters(parser)
    parser.add_argument("--x", required=True, metavar="KEY", help="the config key on the horizontal axis")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FILE", help=".png, .svg or .pdf")


def plot(args: argparse.Namespace) -> None:
    """draw a result against a config key, with the spread over seeds"""
    from cfgkit.runs.query.plotting import curves, draw

    records = [hidden_in_record(record) for record in chosen_runs(args) if record["status"] == "completed"]
    result = one_result_key(records, args.result)
    lines = curves(records, args.x, result)
    draw(lines, args.x, result, args.output)
    drawn = sum(len(point.summary.values) for points in lines.values() for point in points)
    print(printable(f"wrote {args.output}, from {drawn} of {len(records)} completed runs"))
    for point in (point for points in lines.values() for point in points):
        if files := point.summary.code_spanned:
            print(printable(f"the mean at {args.x}={point.x} spans different code: {', '.join(files)}"))

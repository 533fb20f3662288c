"""`cfgkit runs`: list, show, compare, resume, plot and prune."""

import argparse

from cfgkit.cli.runs import listing, one_run, plotting, pruning


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    for name, add_options, action in (
        ("list", listing.add_options, listing.list_runs),
        ("show", one_run.add_options, one_run.show),
        ("diff", one_run.add_diff_options, one_run.diff),
        ("resume", one_run.add_options, one_run.resume),
        ("plot", plotting.add_options, plotting.plot),
        ("prune", pruning.add_options, pruning.prune),
    ):
        command = actions.add_parser(name, help=action.__doc__, description=action.__doc__)
        command.set_defaults(action=action)
        add_options(command)


def run(args: argparse.Namespace) -> int:
    return int(args.action(args) or 0)

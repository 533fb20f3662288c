"""The options of `cfgkit migrate`."""

import argparse
import math
import sys
from pathlib import Path

from cfgkit._compat.differences import HYDRA_1_4
from cfgkit.legacy import dialects
from cfgkit.releases import Target


def _names(text: str) -> list[str]:
    return text.split(",")


def _seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("give a number of seconds above 0")
    return float(text)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "path",
        metavar="PATH",
        nargs="?",
        type=Path,
        default=Path(),
        help="a project's root, or a config folder",
    )
    add(
        "--from",
        dest="dialect",
        metavar="DIALECT",
        choices=dialects.ALL,
        default="",
        help=(
            f"the Hydra that the project ran on: {', '.join(dialects.HYDRA)} (default: detected for each app)"
        ),
    )
    add(
        "--to",
        choices=[target.value for target in Target],
        default=(Target.V1_4 if HYDRA_1_4 else Target.V1_3).value,
        help=(
            "1.3 and 1.4 give code that runs on both; "
            "1.4-only leaves 1.3 behind (default: the installed Hydra)"
        ),
    )
    add(
        "--configs",
        metavar="DIR",
        action="append",
        type=Path,
        default=[],
        help="a config folder that only running the code would find; may be repeated",
    )
    add("--format", choices=("text", "json"), default="text")

    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--write", action="store_true", help="apply the changes")
    mode("--check", action="store_true", help="name the files that would change, without a diff")
    mode("--overrides", metavar="TEXT", help="print the new spelling of an old command line's overrides")
    mode("--list-rules", action="store_true", help="list the rules")
    mode("--explain", metavar="RULE", help="say what a rule does, with an example")

    add = parser.add_argument_group("proof").add_argument
    add(
        "--verify",
        metavar="OLD_PYTHON",
        help="compare the configs with the old Hydra in this interpreter; `auto` installs one",
    )
    add(
        "--verify-with",
        metavar="OVERRIDES",
        action="append",
        default=[],
        help="compare this command line too; may be repeated",
    )
    add(
        "--run",
        metavar="COMMAND",
        action="append",
        default=[],
        help="run this shell command on a copy, before and after, and compare what it reads from its config. "
        "This runs the project's code. It needs --verify, and may be repeated",
    )
    add("--run-limit", metavar="SECONDS", type=_seconds, help="end each run after this long")
    add(
        "--run-python",
        metavar="PYTHON",
        default=sys.executable,
        help="the Python for the migrated code (default: this one)",
    )

    add = parser.add_argument_group("choosing rules and nodes").add_argument
    for flag, what, summary in (
        ("--only", "RULE", "run only this rule"),
        ("--skip", "RULE", "do not run this rule"),
        ("--keep", "KEY", "leave this node as it is"),
        ("--object", "KEY", "convert this node as an object"),
    ):
        add(flag, metavar=what, action="extend", type=_names, default=[], help=f"{summary}; may be repeated")

"""The options of `cfgkit migrate`."""

import argparse
import math
import re
import sys
from pathlib import Path

from cfgkit.legacy import dialects
from cfgkit.releases import TARGETS, Target


def _names(text: str) -> list[str]:
    return text.split(",")


def _seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("give a number of seconds above 0")
    return float(text)


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"not a regular expression ({error})") from None


def _real_path(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist; make it first")
    return Path(text).resolve()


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
        choices=TARGETS,
        default=Target().name,
        help=("1.3 and 1.4 give code that runs on both; 1.4-only leaves 1.3 behind (default: %(default)s)"),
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
    mode("--write", action="store_true", help="prove the changes, and apply them")
    mode("--check", action="store_true", help="name the files that would change, without a diff")
    mode("--overrides", metavar="TEXT", help="print the new spelling of an old command line's overrides")
    mode("--list-rules", action="store_true", help="list the rules")
    mode("--explain", metavar="RULE", help="say what a rule does, with an example")

    add = parser.add_argument_group("proof").add_argument
    add(
        "--verify",
        metavar="OLD_PYTHON",
        help="insist on the proof, with the old Hydra in this interpreter; `auto` installs one",
    )
    add("--no-verify", action="store_true", help="write without comparing the configs with the old Hydra")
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
    add("--run-compare", metavar="REGEX", type=_pattern, help="compare the printed lines that match, too")
    add(
        "--run-allow-write",
        metavar="PATH",
        action="append",
        type=_real_path,
        default=[],
        help="let the run change real files there; may be repeated",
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

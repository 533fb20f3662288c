"""`cfgkit check`: installed versions against requirements. It never imports Hydra."""

import argparse
import os
import sys
from pathlib import Path

from cfgkit.errors import CfgkitError, printable
from cfgkit.requirements.checking import check_versions
from cfgkit.requirements.files import FileCheck


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("requirements", nargs="*", metavar="REQ", help="such as 'torch>=2' or 'python>=3.10'")
    parser.add_argument(
        "-r",
        "--requirement",
        dest="files",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="a requirements file, pyproject.toml or environment.yml; may be given several times",
    )


def run(args: argparse.Namespace) -> int:
    if not args.requirements and not args.files:
        raise CfgkitError("nothing to check", "give requirements, such as 'torch>=2', or -r FILE")
    check = FileCheck()
    # An app is started from here, and so would import a file that lies here.
    sys.path.insert(0, os.getcwd())
    try:
        check.results += check_versions(args.requirements)
        for file in args.files:
            check.add(file)
    finally:
        sys.path.remove(os.getcwd())
    for line in dict.fromkeys(check.unchecked):
        print(printable(line), file=sys.stderr)
    for result in dict.fromkeys(check.results):
        print(f"{'ok  ' if result.ok else 'FAIL'}  {result.message}")
        for note in result.notes:
            print(f"      but {note}")
    return 0 if all(check.results) else 1

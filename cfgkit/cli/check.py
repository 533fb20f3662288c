"""`cfgkit check`: installed versions against requirements. It never imports Hydra."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from cfgkit.errors import CfgkitError, printable
from cfgkit.syntax.files import read_text
from cfgkit.versions import VersionCheck, check_versions

_INCLUDE = re.compile(r"(?:-r|--requirement)[\s=]*(.+)")
_UNNAMED = re.compile(r"-e|--editable|[./~]|[\w+]+://|[^\s@]*(?:/|\.whl$|\.tar\.gz$|\.zip$)")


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
        help="a requirements file; may be given several times",
    )


def run(args: argparse.Namespace) -> int:
    if not args.requirements and not args.files:
        raise CfgkitError("nothing to check", "give requirements, such as 'torch>=2', or -r FILE")
    results = check_versions(args.requirements)
    visited: set[Path] = set()
    for file in args.files:
        results += _check_file(file, visited)
    for result in results:
        print(f"{'ok  ' if result.ok else 'FAIL'}  {result.message}")
    return 0 if all(result.ok for result in results) else 1


def _check_file(file: Path, visited: set[Path]) -> Iterator[VersionCheck]:
    text = read_text(file)
    if file.resolve() in visited:
        return
    visited.add(file.resolve())
    for number, line in _logical_lines(text):
        if include := _INCLUDE.fullmatch(line):
            yield from _check_file(file.parent / include[1].strip("'\""), visited)
        elif _UNNAMED.match(line):
            print(printable(f"{file}:{number}: not checked, since it names no package"), file=sys.stderr)
        elif not line.startswith("-"):  # pip's other options say where to look, not what is needed
            try:
                yield from check_versions(re.split(r"\s--?[a-zA-Z]", line)[0])
            except CfgkitError as error:
                raise CfgkitError(error.problem, error.remedy, file=file, line=number) from None


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Without comments, and joined where a line ends in a backslash."""
    joined, start = "", 0
    for number, line in enumerate([*text.splitlines(), ""], 1):
        line = re.split(r"(?:^|\s)#", line)[0].rstrip()
        start = start if joined else number
        joined += line.removesuffix("\\")
        if not line.endswith("\\"):
            if joined.strip():
                yield start, joined.strip()
            joined = ""

"""`cfgkit convert`: one file as Hydra YAML."""

import argparse
import os
import shlex
import sys
from contextlib import redirect_stdout
from pathlib import Path

from cfgkit.errors import CfgkitError, printable
from cfgkit.formats import converting
from cfgkit.formats.checkpoints.files import is_checkpoint
from cfgkit.formats.detection import detect
from cfgkit.formats.loading import read_file
from cfgkit.legacy import dialects
from cfgkit.syntax.files import write_atomically


def configure(parser: argparse.ArgumentParser) -> None:
    add, job = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("file", type=Path, metavar="FILE", help="a config file, a checkpoint, or the directory of a run")
    add("--from", dest="dialect", choices=dialects.ALL, metavar="DIALECT", help=", ".join(dialects.ALL))
    add("--key", help="the dotted key of the config in a checkpoint, or of one section")
    add("--keep", action="append", default=[], metavar="KEY", help="leave this node as it is; repeatable")
    add(
        "--object",
        action="append",
        default=[],
        metavar="KEY",
        help="take this node as an object; repeatable",
    )
    job("-o", "--output", type=Path, metavar="OUT", help="write here, and not to standard output")
    job("--explain", metavar="KEY", help="tell which file and line set a value")
    job("--overrides", metavar="LINE", help="translate an old command line: --overrides='++key value'")
    add("--force", action="store_true", help="replace OUT if it exists")
    add("--allow-code", action="store_true", help="run a RETURNN config that is Python")


def run(args: argparse.Namespace) -> int:
    if args.key is not None and (args.overrides is not None or args.explain is not None):
        raise CfgkitError("--key does not go with --explain or --overrides", "leave one of them out")
    if args.overrides is not None:
        return _translate(args)
    if args.output and _holds_weights(args.output):
        raise CfgkitError(
            "is a checkpoint, whose weights would be lost", "give another path", file=args.output
        )
    if args.output and os.path.lexists(args.output) and not args.force:
        raise CfgkitError("exists", "add --force to replace it", file=args.output)
    with redirect_stdout(sys.stderr):  # what a Python config prints is no part of the result
        content = read_file(
            args.file,
            args.dialect,
            allow_code=args.allow_code,
            key=args.key,
            keep=args.keep,
            objects=args.object,
        )
    if args.explain is not None:
        print(printable("\n".join(converting.explain(content, args.explain, args.file))))
        return 0
    text, findings = converting.to_yaml(content, args.file)
    if args.output:
        _write(args.output, text)
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())  # YAML is UTF-8, whatever the locale
    for finding in findings:
        print(finding, file=sys.stderr)
    return int(bool(findings))


def _holds_weights(file: Path) -> bool:
    return file.is_file() and (is_checkpoint(file) or file.suffix == ".nemo")


def _write(output: Path, text: str) -> None:
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(Path(os.path.realpath(output)), text.encode())
    except OSError as error:
        raise CfgkitError(f"cannot be written ({error.strerror})", "give another path", file=output) from None


def _translate(args: argparse.Namespace) -> int:
    from cfgkit.formats.overrides import translate

    dialect = args.dialect or detect(args.file)
    if dialect is None or dialect in dialects.HYDRA:
        raise CfgkitError(
            "is a Hydra config, whose overrides depend on its whole folder",
            "use cfgkit migrate PATH --overrides",
            file=args.file,
        )
    with redirect_stdout(sys.stderr):
        overrides = translate(args.overrides, dialect, args.file, allow_code=args.allow_code)
    print(printable(shlex.join(overrides)))
    return 0

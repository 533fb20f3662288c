"""The `cfgkit` command. Each subcommand is a module with `configure(parser)` and `run(args)`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from cfgkit import __version__
from cfgkit.errors import CfgkitError, printable

_COMMANDS = {
    "migrate": "move a project from any Hydra since 0.11 to Hydra 1.4",
    "convert": "write a PaddleSeg, template JSON, RETURNN or old Hydra file as Hydra YAML",
    "check": "check installed library versions",
    "runs": "list, compare, resume and prune runs",
}


def main(argv: Sequence[str] | None = None) -> int:
    """0: all is well. 1: changes or findings remain. 2: the job could not be done."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="cfgkit", description="Tools for Hydra configs and runs.")
    parser.add_argument("--version", action="version", version=f"cfgkit {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if arguments[:1] == [name]:  # only the chosen command pays for its imports
            try:
                import_module(f"cfgkit.cli.{name}").configure(command)
            except (ImportError, AttributeError) as error:
                return _blame_hydra(error)
    args = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        code: int = import_module(f"cfgkit.cli.{args.command}").run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Keep Python from failing again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    except (CfgkitError, OSError) as error:
        print(f"cfgkit: {printable(error)}", file=sys.stderr)
        return 2
    except (ImportError, AttributeError) as error:
        return _blame_hydra(error)
    except KeyboardInterrupt:
        print("cfgkit: interrupted", file=sys.stderr)
        return 2
    return code


def _blame_hydra(error: Exception) -> int:
    """Another module may have its name. Any other such error is cfgkit's own."""
    from cfgkit.requirements.checking import check_versions, summarize

    failures = summarize(check_versions(["hydra-core>=1.3", "omegaconf>=2.3"]))
    if not failures:
        raise error
    print(f"cfgkit: {failures}", file=sys.stderr)
    return 2

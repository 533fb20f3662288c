"""`cfgkit migrate`."""

import argparse
import shlex
import sys
from pathlib import Path

from cfgkit._compat.differences import HYDRA_1_4
from cfgkit.cli import migrate_report
from cfgkit.errors import CfgkitError, printable
from cfgkit.legacy import dialects
from cfgkit.legacy.settings import Settings
from cfgkit.migrate import writing
from cfgkit.migrate.plan import Plan, skipped_rules
from cfgkit.migrate.project import Options, Project
from cfgkit.migrate.proof.verify import Proof
from cfgkit.migrate.scripts.arguments import translate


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
        help="hydra-0.11, hydra-1.0 or hydra-1.1 (default: detected)",
    )
    add(
        "--to",
        choices=("1.3", "1.4"),
        default="1.4" if HYDRA_1_4 else "1.3",
        help="default: the installed Hydra",
    )
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--write", action="store_true", help="apply the changes")
    mode("--check", action="store_true", help="name the files that would change, without a diff")
    mode("--overrides", metavar="TEXT", help="print the new spelling of an old command line's overrides")
    mode("--list-rules", action="store_true", help="list the rules")
    add(
        "--verify",
        metavar="OLD_PYTHON",
        help="compare every composition with the old Hydra in this interpreter",
    )
    names = {"action": "extend", "type": lambda text: text.split(","), "default": []}
    for flag, what, summary in (
        ("--only", "RULE", "run only this rule"),
        ("--skip", "RULE", "do not run this rule"),
        ("--keep", "KEY", "leave this node as it is"),
        ("--object", "KEY", "convert this node as an object"),
    ):
        add(flag, metavar=what, help=f"{summary}; may be repeated", **names)  # type: ignore[arg-type]
    add("--format", choices=("text", "json"), default="text")


def run(args: argparse.Namespace) -> int:
    if args.list_rules:
        migrate_report.print_rules(args.format)
        return 0
    if args.dialect and args.dialect not in dialects.HYDRA:
        return _other_format(args)
    root = args.path.resolve()
    if args.write:
        writing.roll_back(root)
    elif writing.was_interrupted(root):
        raise CfgkitError("a migration was interrupted here", "finish it with --write", file=args.path)
    settings = Settings(
        args.dialect, tuple(args.object), tuple(args.keep), skip=skipped_rules(args.only, args.skip)
    )
    project = Project(args.path, Options(settings, args.to), migrate_report.progress("Reading"))
    if args.overrides is not None:
        return _print_overrides(project, args.overrides)
    plan = Plan(project, migrate_report.progress("Converting"))
    proof = Proof(plan, args.verify, migrate_report.progress("Composing"))
    is_blocked = bool(plan.obstacles or proof.differences)
    if args.write and not is_blocked:
        writing.write(root, plan.changes)
    report = migrate_report.Report(args, plan, proof, written=args.write and not is_blocked)
    report.print()
    if args.write and is_blocked:
        return 2
    return int(bool(report.findings or (plan.changes and not args.write)))


def _other_format(args: argparse.Namespace) -> int:
    if args.overrides is None:
        raise CfgkitError(f"{args.dialect} files are not migrated in place", "use cfgkit convert")
    from cfgkit.formats.overrides import translate as translate_format

    file = args.path if args.path.is_file() else None
    print(printable(shlex.join(translate_format(args.overrides, args.dialect, file))))
    return 0


def _print_overrides(project: Project, line: str) -> int:
    try:
        arguments = shlex.split(line)
    except ValueError as error:
        raise CfgkitError(
            f"--overrides cannot be split into words ({error})", "quote it as for a shell"
        ) from None
    answers = []
    for folder, configs in project.configs.items():
        documents = configs.tree.documents.values()
        primaries = project.primaries(folder) or [
            d.config_path for d in documents if d.primary and d.defaults
        ]
        primaries = primaries or [d.config_path for d in documents if d.primary and configs.is_config(d)]
        answers.append(translate(arguments, configs, primaries))
    if not answers:
        print("cfgkit: nothing in this project is old, so there are no moved keys to follow", file=sys.stderr)
    if any(answer != answers[0] for answer in answers):
        raise CfgkitError("the project's config folders give different answers", "pass one of them as PATH")
    results = answers[0] if answers else [(argument, "") for argument in arguments]
    print(printable(shlex.join(new or old for old, (new, _) in zip(arguments, results, strict=True))))
    doubts = [f"{old}: {doubt}" for old, (_, doubt) in zip(arguments, results, strict=True) if doubt]
    for doubt in doubts:
        print(f"cfgkit: {printable(doubt)}", file=sys.stderr)
    return int(bool(doubts))

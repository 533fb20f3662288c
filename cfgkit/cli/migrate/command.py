"""What `cfgkit migrate` does with its options."""

import argparse
import atexit
import gc
import os
import shlex
import sys
from contextlib import nullcontext
from pathlib import Path

from cfgkit.cli.migrate import rule_pages
from cfgkit.cli.migrate.report import Report
from cfgkit.errors import CfgkitError, printable
from cfgkit.legacy import dialects
from cfgkit.legacy.command_lines.translation import translate
from cfgkit.legacy.settings import CommandLine, Settings
from cfgkit.migrate.decide.project import MigrateOptions, Project
from cfgkit.migrate.edit.rule_choice import skipped_rules
from cfgkit.migrate.migration import Checks, Migration
from cfgkit.migrate.prove.trace.options import RunOptions
from cfgkit.migrate.write import writing
from cfgkit.migrate.write.checks import exclusive
from cfgkit.plumbing.garbage_collection import collector_paused
from cfgkit.plumbing.progress import announce, progress
from cfgkit.releases import Target
from cfgkit.requirements.checking import check_versions, summarize


def run(args: argparse.Namespace) -> int:
    if failures := summarize(check_versions(["hydra-core>=1.3"])):  # another module may have its name
        raise CfgkitError(failures)
    if args.list_rules:
        rule_pages.print_rules(args.format)
        return 0
    if args.explain:
        rule_pages.explain(args.explain)
        return 0
    if args.dialect in dialects.OTHER_FORMATS:
        return _other_format(args)
    _check_proof_options(args)
    root = args.path.resolve()
    atexit.register(gc.freeze)  # or Python would search the whole project for garbage as it exits
    with collector_paused(), exclusive(root) if args.write and root.is_dir() else nullcontext():
        if args.write:
            writing.roll_back(root)
        elif writing.was_interrupted(root):
            raise CfgkitError("a migration was interrupted here", "finish it with --write", file=args.path)
        return _migrate(args, root)


def _check_proof_options(args: argparse.Namespace) -> None:
    if args.no_verify and (args.verify or args.verify_with or args.run):
        raise CfgkitError("--no-verify leaves the proof out", "drop it, or the options that ask for one")
    if args.run and not args.verify:
        raise CfgkitError("--run needs the project's old environment", "add --verify OLD_PYTHON")
    if (args.run_compare or args.run_allow_write) and not args.run:
        raise CfgkitError("--run-compare and --run-allow-write belong to a run", "add --run COMMAND")


def _checks(args: argparse.Namespace, extra: list[list[str]]) -> Checks:
    is_asked = bool(args.verify or extra)
    is_proven = is_asked or (args.write and not args.no_verify)
    typed = Path(os.path.normpath(Path(os.environ.get("PWD", ""), args.path)))  # a shell keeps links in it
    spellings = [typed] if typed.is_absolute() and typed.resolve() == args.path.resolve() else []
    run = RunOptions(args.run_python, args.run_limit, args.run_allow_write, args.run_compare, spellings)
    return Checks(args.check, (args.verify or "auto") if is_proven else None, is_asked, extra, run)


def _migrate(args: argparse.Namespace, root: Path) -> int:
    extra = [_words(line, "--verify-with") for line in args.verify_with]
    settings = Settings(
        args.dialect, tuple(args.object), tuple(args.keep), skip=skipped_rules(args.only, args.skip)
    )
    settings = settings._replace(command_lines=tuple(CommandLine(None, tuple(words)) for words in extra))
    options = MigrateOptions(settings, Target(args.to), tuple(args.configs), tuple(args.run))
    project = Project(args.path, options, progress("Reading"))
    if args.overrides is not None:
        return _print_overrides(project, _words(args.overrides, "--overrides"))
    migration = Migration(project, _checks(args, extra), progress, announce)
    is_stopped = bool(migration.obstacles or migration.differences)
    if args.write and not is_stopped:
        writing.write(root, migration.changes)
    Report(args, migration, written=args.write and not is_stopped).print()
    if args.write and is_stopped:
        return 2
    return int(bool(migration.findings or is_stopped or (migration.changes and not args.write)))


def _words(line: str, flag: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError as error:
        raise CfgkitError(f"{flag} cannot be split into words ({error})", "quote it as for a shell") from None


def _other_format(args: argparse.Namespace) -> int:
    if args.overrides is None:
        raise CfgkitError(f"{args.dialect} files are not migrated in place", "use cfgkit convert")
    from cfgkit.formats.overrides import translate as translate_format

    file = args.path if args.path.is_file() else None
    print(printable(shlex.join(translate_format(args.overrides, args.dialect, file))))
    return 0


def _print_overrides(project: Project, arguments: list[str]) -> int:
    answers = []
    main_folders = {app.folder for app in project.apps} & project.configs.keys() or project.configs.keys()
    for folder, configs in ((f, each) for f, each in project.configs.items() if f in main_folders):
        documents = [d for d in configs.tree.documents.values() if d.primary and configs.is_config(d)]
        likely = [d for d in documents if d.defaults] or documents
        primaries = list(project.folders.primaries[folder]) or [d.config_path for d in likely]
        answers += [translate(arguments, configs.tree, [name]) for name in primaries] or [
            translate(arguments, configs.tree, [])
        ]
    if not answers:
        raise CfgkitError("no config folder was found", "name it with --configs DIR")
    # An app for which a key means nothing leaves it as it is, and has no say.
    merged = []
    for old, results in zip(arguments, zip(*answers, strict=True), strict=True):
        spellings = {each.new for each in results} - {old, None}
        if len(spellings) > 1 or (
            spellings and len(main_folders) > 1 and any(each.new == old for each in results)
        ):
            raise CfgkitError(
                "the project's apps give different answers", "pass a config folder as PATH, or --config-name"
            )
        merged.append(
            (old, next(iter(spellings), old), next((each.doubt for each in results if each.doubt), ""))
        )
    print(printable(shlex.join(new or old for old, new, _ in merged)))
    for old, _, doubt in merged:
        if doubt:
            print(printable(f"cfgkit: {old}: {doubt}"), file=sys.stderr)
    return int(any(doubt for _, _, doubt in merged))

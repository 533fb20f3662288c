"""What `cfgkit migrate` prints: the changes, the findings and the summary, as text or as JSON."""

import argparse
import difflib
import json
from collections.abc import Iterator
from dataclasses import asdict

from cfgkit.cli.migrate.places import Places
from cfgkit.cli.migrate.summary import Summary
from cfgkit.errors import Finding, printable
from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.edit.open_findings import grouped
from cfgkit.migrate.migration import Migration
from cfgkit.migrate.read.files.newlines import saved_lines_of
from cfgkit.migrate.read.python.apps import App
from cfgkit.plumbing.wording import listed

_COLOURS = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red"}


class Report:
    def __init__(self, args: argparse.Namespace, migration: Migration, written: bool) -> None:
        self._args, self._migration, self._written = args, migration, written
        found = (*migration.findings, *migration.obstacles, *migration.differences)
        self._places = Places(args.path, migration.project.root, migration.changes if written else [])
        self._shown = self._places.file
        self._groups = grouped(self._places.findings(found))
        self._summary = Summary(migration, self._places)

    def print(self) -> None:
        if self._args.format == "json":
            print(json.dumps(self._as_data(), indent=2))
            return
        for change in self._migration.changes:
            self._print_change(change)
        if self._migration.changes:
            print()
        for first, *others in self._groups:
            print(first)
            if others:
                print(
                    printable(f"  Also at {listed([f'{each.file}:{each.line}' for each in others], most=12)}")
                )
        if self._groups:
            print()
        lines = self._summary.lines(
            len(self._groups), wanted_to_write=self._args.write, written=self._written
        )
        print(*map(printable, lines), sep="\n")

    def _print_change(self, change: FileChange) -> None:
        if self._args.check or self._args.write:
            done, planned = ("added", "would add") if change.old is None else ("changed", "would change")
            print(printable(f"{done if self._written else planned} {self._shown(change.new_path)}"))
            return
        lines = [printable(line.rstrip("\r\n")) for line in self._diff(change)]
        from rich.console import Console  # slow to import, and only a diff needs it
        from rich.text import Text

        console = Console(soft_wrap=True, highlight=False)
        if console.is_terminal:
            coloured = Text("\n").join(Text(line, _colour(line)) for line in lines)
            console.print(coloured)
        else:
            print(*lines, sep="\n")

    def _diff(self, change: FileChange) -> Iterator[str]:
        yield f"--- {'/dev/null' if change.old is None else self._shown(change.path)}\n"
        yield f"+++ {self._shown(change.new_path)}\n"
        texts = ((content or b"").decode(errors="backslashreplace") for content in (change.old, change.new))
        old, new = map(saved_lines_of, texts)
        for line in list(difflib.unified_diff(old, new))[2:]:
            yield from (
                [line] if line.endswith(("\n", "\r")) else [f"{line}\n", "\\ No newline at end of file\n"]
            )

    def _as_data(self) -> dict[str, object]:
        migration, project = self._migration, self._migration.project
        proof = migration.verification
        verified = proof and {
            "compared": proof.compared,
            "identical": proof.identical,
            "accepted": migration.accepted,
            "never_composed": len(proof.old_errors),
            "unreadable": proof.unreadable_keys.total(),
            "old_errors": [{"command": case, "error": error} for case, error in proof.old_errors.items()],
            "unreadable_keys": list(proof.unreadable_keys),
        }
        run = migration.run and {
            **asdict(migration.run),
            "differences": len(migration.run.differences),
            "findings": len(migration.run.findings),
            "findings_run": migration.findings_run,
        }
        return {
            "from": min(era.release for era in project.all_eras).dialect,
            "apps": [self._app(app) for app in project.apps],
            "to": project.target.name,
            "reasons": list(
                dict.fromkeys(r for verdict in project.eras.verdicts.values() for r in verdict.reasons)
            ),
            "changes": [
                {
                    "file": self._shown(change.path),
                    "new_file": self._shown(change.new_path),
                    "rules": change.rules,
                    "diff": "".join(self._diff(change)),
                }
                for change in migration.changes
            ],
            "findings": list(map(_group_as_data, self._groups)),
            "passed_over": list(map(self._shown, migration.plan.passed_over)),
            "verified": verified,
            "not_proven": migration.no_proof or None,
            "run": run,
            "checked": list(self._summary.checked()),
            "not_checked": list(self._summary.not_checked()),
            "next_steps": list(self._summary.next_steps()),
            "written": self._written,
        }

    def _app(self, app: App) -> dict[str, object]:
        verdict = self._migration.project.eras.verdicts[app]
        file, line = self._places.app(app)
        return {
            "file": file,
            "line": line,
            "from": app.era.release.dialect,
            "mode": app.era.behaviour.dialect,
            "known": verdict.is_known,
            "reasons": verdict.reasons,
            "configs": list(map(self._shown, app.folders)),
        }


def _group_as_data(group: list[Finding]) -> dict[str, object]:
    return {**group[0]._asdict(), "also_at": [{"file": each.file, "line": each.line} for each in group[1:]]}


def _colour(line: str) -> str:
    return next((colour for start, colour in _COLOURS.items() if line.startswith(start)), "")

"""What `cfgkit migrate` prints."""

import argparse
import difflib
import json
import os
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from rich.console import Console
from rich.progress import track
from rich.text import Text

from cfgkit.errors import Finding, printable
from cfgkit.legacy.scan.folder import Track
from cfgkit.legacy.settings import MARKER
from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.detect import MODERN
from cfgkit.migrate.plan import Plan, all_rules
from cfgkit.migrate.proof.verify import Proof

_COLOURS = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red"}
_LONG_WORK = 20


def progress(activity: str) -> Track:
    def tracked(items: list[str]) -> Iterable[str]:
        if len(items) < _LONG_WORK or not sys.stderr.isatty():
            return items
        return track(items, activity, console=Console(stderr=True), transient=True)

    return tracked


def print_rules(form: str) -> None:
    rules = all_rules()
    if form == "json":
        print(
            json.dumps(
                [{"name": r.name, "summary": r.summary, "part_of": r.part_of} for r in rules], indent=2
            )
        )
        return
    for rule in rules:
        releases = f"before {rule.changed_in}"
        tie = f"; part of {rule.part_of}" * (rule.part_of != rule.name)
        print(f"{rule.name} ({releases}{tie})")
        print(textwrap.fill(rule.summary, 79, initial_indent="    ", subsequent_indent="    "))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


class Report:
    def __init__(self, args: argparse.Namespace, plan: Plan, proof: Proof, written: bool) -> None:
        self._args, self._plan, self._proof, self._written = args, plan, proof, written
        found = (*plan.findings, *plan.obstacles, *proof.findings, *proof.differences)
        located: dict[Finding, None] = {each._replace(file=self._shown(each.file)): None for each in found}
        self.findings = sorted(located, key=lambda finding: (finding.file, finding.line))

    def _shown(self, path: str | Path) -> str:
        """As the user can open it from where they stand."""
        return Path(
            os.path.normpath(self._args.path / os.path.relpath(path, self._plan.project.root))
        ).as_posix()

    def print(self) -> None:
        if self._args.format == "json":
            print(json.dumps(self._as_data(), indent=2))
            return
        console = Console(soft_wrap=True, highlight=False)
        for change in self._plan.changes:
            if self._args.check or self._args.write:
                print(
                    printable(
                        f"{'changed' if self._written else 'would change'} {self._shown(change.new_path)}"
                    )
                )
            elif console.is_terminal:
                lines = (printable(line.rstrip("\r\n")) for line in self._diff(change))
                console.print(Text("\n").join(Text(line, _colour(line)) for line in lines))
            else:
                print(*(printable(line.rstrip("\r\n")) for line in self._diff(change)), sep="\n")
        for part in (list(map(str, self.findings)), list(map(printable, self._summary()))):
            if part:
                print("\n" * bool(self._plan.changes or part[0].startswith("From")) + "\n".join(part))

    def _diff(self, change: FileChange) -> Iterator[str]:
        names = "/dev/null" if change.old is None else self._shown(change.path), self._shown(change.new_path)
        yield from (f"--- {names[0]}\n", f"+++ {names[1]}\n")
        old, new = (
            re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", (t or b"").decode())
            for t in (change.old, change.new)
        )
        for line in list(difflib.unified_diff(old, new))[2:]:
            yield from (
                [line] if line.endswith(("\n", "\r")) else [f"{line}\n", "\\ No newline at end of file\n"]
            )

    def _summary(self) -> Iterator[str]:
        plan, proof, project = self._plan, self._proof, self._plan.project
        if project.dialect == MODERN:
            yield "Already modern: nothing to change."
            yield from (f"  {reason}" for reason in project.reasons[:5])
            yield "If it does run on an older Hydra, say which with --from."
            return
        yield f"From {project.dialect} to Hydra {project.target}, because:"
        yield from (f"  {reason}" for reason in project.reasons[:5])
        if plan.passed_over:
            names = ", ".join(map(self._shown, plan.passed_over[:5])) + ", ..." * (len(plan.passed_over) > 5)
            yield f"Not taken for Hydra configs: {names}"
        if self._args.verify:
            skipped = f" ({proof.never_composed} more did not compose before)" * bool(proof.never_composed)
            yield f"{proof.identical} of {proof.compared} compositions identical{skipped}"
        files, findings = _count(len(plan.changes), "file"), _count(len(self.findings), "finding")
        if self._written:
            yield f"{files} changed, {findings}."
            yield from (
                f"Still to do: raise {pin.what} in {pin.where}."
                for pin in project.pins
                if MODERN not in pin.releases
            )
            markers = [folder / MARKER for folder in project.configs if (folder / MARKER).exists()]
            yield from (f"No longer needed to run: {self._shown(marker)}" for marker in markers)
        elif self._args.write:
            yield f"Nothing was written, since the meaning would change: {findings}."
        else:
            yield f"{files} to change, {findings}." + " Apply with --write." * bool(plan.changes)

    def _as_data(self) -> dict[str, object]:
        project, proof = self._plan.project, self._proof
        changes = [
            {
                "file": self._shown(change.path),
                "new_file": self._shown(change.new_path),
                "rules": change.rules,
                "diff": "".join(self._diff(change)),
            }
            for change in self._plan.changes
        ]
        return {
            "from": project.dialect,
            "to": project.target,
            "reasons": project.reasons,
            "changes": changes,
            "findings": [finding._asdict() for finding in self.findings],
            "passed_over": list(map(self._shown, self._plan.passed_over)),
            "verified": {"compared": proof.compared, "identical": proof.identical}
            if self._args.verify
            else None,
            "written": self._written,
        }


def _colour(line: str) -> str:
    return next((colour for start, colour in _COLOURS.items() if line.startswith(start)), "")

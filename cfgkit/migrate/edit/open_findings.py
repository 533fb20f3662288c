"""The findings that remain open: new ones, and the TODO comments of an earlier migration."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from cfgkit.errors import Finding
from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.edit.todo_text import same_finding
from cfgkit.migrate.edit.todos import is_dismissed, open_todos, with_todos
from cfgkit.migrate.write.checks import write_obstacles

TODO_RULE = "todo"


class OpenFindings:
    def __init__(self, project: Project, found: Iterable[Finding]) -> None:
        self._root = project.root
        self._longest_comment = project.sources.longest_comment
        self._contents = {source.path: source.raw for source in project.sources.files}
        for scan in project.folders.scans.values():
            for name, document in scan.documents.items():
                self._contents[scan.root / name] = scan.spellings[name].restore(document.as_saved).encode()
        stored = {path: open_todos(path, content) for path, content in self._contents.items()}
        self._new: dict[Path, list[Finding]] = defaultdict(list)
        for finding in dict.fromkeys(found):
            path = Path(finding.file)
            is_stored = any(_is_the_same(todo, finding) for todo in stored.get(path, ()))
            if not (is_stored or self.is_dismissed(finding)):
                self._new[path].append(finding)
        self.findings = [
            each for by_file in (self._new, stored) for found in by_file.values() for each in found
        ]

    def is_dismissed(self, finding: Finding) -> bool:
        path = Path(finding.file)
        return is_dismissed(path, self._contents.get(path, b""), finding.line)

    def noted_in(self, changes: Sequence[FileChange]) -> list[FileChange]:
        """The changes, with a comment at each new finding."""
        by_path = {change.path: change for change in changes}
        for path, findings in self._new.items():
            old = self._contents.get(path)
            if old is None:
                continue
            change = by_path.get(path, FileChange(path, path, old, old, ()))
            noted = change._replace(
                new=with_todos(path, old, change.new, findings, self._longest_comment),
                rules=(*change.rules, TODO_RULE),
            )
            # A comment is no reason to stop, so a file that cannot be written goes without.
            if noted.new != change.new and (path in by_path or self._can_write(noted)):
                by_path[path] = noted
        return list(by_path.values())

    def _can_write(self, change: FileChange) -> bool:
        return change.path.resolve() == change.path and not write_obstacles(self._root, [change])


def _is_the_same(todo: Finding, finding: Finding) -> bool:
    """A finding may be worded otherwise once the rest of its file is migrated."""
    return todo.rule == finding.rule and (
        todo.line == finding.line or (same_finding(todo, finding) and abs(todo.line - finding.line) < 20)
    )


def grouped(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Those with one cause together, in the order of their files."""
    groups: dict[tuple[str, str, str], list[Finding]] = defaultdict(list)
    for finding in sorted(dict.fromkeys(findings), key=lambda each: (each.file, each.line)):
        group = groups[finding.rule, finding.problem.casefold(), finding.remedy.casefold()]
        if not any((each.file, each.line) == (finding.file, finding.line) for each in group[-1:]):
            group.append(finding)
    return list(groups.values())

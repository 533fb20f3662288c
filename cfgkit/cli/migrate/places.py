"""Files and lines, as the user finds them once the command has ended."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from cfgkit.errors import Finding
from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.edit.moved_lines import lines_after
from cfgkit.migrate.read.python.apps import App


class Places:
    def __init__(self, typed_root: Path, root: Path, written: Sequence[FileChange]) -> None:
        self._typed_root, self._root = typed_root, root
        self._written = {change.path: change for change in written}

    def file(self, path: str | Path) -> str:
        """As the user can open it from where they stand."""
        inside = os.path.relpath(path, self._root)
        return Path(os.path.normpath(self._typed_root / inside)).as_posix()

    def app(self, app: App) -> tuple[str, int]:
        file, [line] = self._after_writing(app.module.path, [app.line])
        return file, line

    def findings(self, findings: Iterable[Finding]) -> list[Finding]:
        by_file: dict[str, list[Finding]] = {}
        for finding in findings:
            by_file.setdefault(finding.file, []).append(finding)
        placed: list[Finding] = []
        for path, found in by_file.items():
            file, lines = self._after_writing(Path(path), [each.line for each in found])
            placed += (each._replace(file=file, line=line) for each, line in zip(found, lines, strict=True))
        return placed

    def _after_writing(self, path: Path, lines: list[int]) -> tuple[str, list[int]]:
        change = self._written.get(path)
        if change is None or change.old is None:
            return self.file(path), lines
        return self.file(change.new_path), list(lines_after(change.old, change.new, lines))

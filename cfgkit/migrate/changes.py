"""Planned changes: to a whole file, and to a span of its text."""

import os
from pathlib import Path
from typing import NamedTuple

from cfgkit.migrate.read.files.text_file import TextFile
from cfgkit.syntax.edits import Edit


class FileChange(NamedTuple):
    path: Path
    new_path: Path
    old: bytes | None  # None for a new file
    new: bytes
    rules: tuple[str, ...]

    def through_links(self) -> "FileChange":
        """The same change, to the file that its path really leads to."""
        real = Path(os.path.realpath(self.path))
        new_path = real if self.path == self.new_path else real.with_name(self.new_path.name)
        return self._replace(path=real, new_path=new_path)


class Patch(NamedTuple):
    """What a rule for code or scripts asks for."""

    source: TextFile
    edit: Edit

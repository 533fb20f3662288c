"""Planned changes: to a whole file, and to a span of its text."""

from pathlib import Path
from typing import NamedTuple

from cfgkit.migrate.files.text_file import TextFile
from cfgkit.syntax.edits import Edit


class FileChange(NamedTuple):
    path: Path
    new_path: Path
    old: bytes | None  # None for a new file
    new: bytes
    rules: tuple[str, ...]


class Patch(NamedTuple):
    """What a rule for code or scripts asks for."""

    source: TextFile
    edit: Edit

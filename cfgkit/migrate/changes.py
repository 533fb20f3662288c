"""One file's planned change."""

from pathlib import Path
from typing import NamedTuple


class FileChange(NamedTuple):
    path: Path
    new_path: Path
    old: bytes | None  # None for a new file
    new: bytes
    rules: tuple[str, ...]

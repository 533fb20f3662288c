"""Where a command has run before, for an app whose own directory is new each time, as with `${now:…}`."""

import contextlib
import os
from pathlib import Path

from cfgkit.runs.directory.names import digest


class Trail:
    """The directories that one command has had. `key` tells it from all others."""

    def __init__(self, root: Path, key: str) -> None:
        self._file = root / ".cfgkit" / "jobs" / digest(key, 16)

    def directories(self) -> list[Path]:
        try:
            return [Path(os.fsdecode(each)) for each in self._file.read_bytes().split(b"\0") if each]
        except OSError:
            return []

    def add(self, directory: Path) -> None:
        if directory in self.directories():
            return
        # The app has its own directory, and may have no right to write under the root.
        with contextlib.suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with open(self._file, "ab") as stream:
                stream.write(os.fsencode(directory) + b"\0")

"""Where the paths of a run's command are now, after its project may have been moved or copied."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from cfgkit.errors import CfgkitError
from cfgkit.runs.record import first_release
from cfgkit.runs.record.records import Record
from cfgkit.runs.secrets.records import real_home, shown_dir


class Move:
    def __init__(self, record: Record) -> None:
        cwd, script = Path(record["cwd"]), record.get("script") or first_release.script_of(record)
        for old, new in _candidates(record, cwd):
            self._old, self._new = old, new
            moved = [self._moved(each) for each in (str(cwd), script or str(cwd))]
            is_installed = script is None or "-m" in record["program"] or "site-packages" in script
            if os.path.isdir(moved[0]) and (os.path.exists(moved[1]) or (is_installed and old == new)):
                self.cwd = moved[0]
                return
        problem = f"was started in {cwd}, where its program no longer is"
        raise CfgkitError(
            problem, "run this command in the folder that has taken its place", file=shown_dir(record)
        )

    def _moved(self, path: str) -> str:
        return (
            str(self._new / Path(path).relative_to(self._old))
            if Path(path).is_relative_to(self._old)
            else path
        )

    def word(self, word: str) -> str:
        if self._old == self._new:
            return word
        inside = rf"(?<![\w/.-]){re.escape(str(self._old))}(?![\w.-])"
        return re.sub(inside, lambda _: str(self._new), word)

    def program(self, words: list[str]) -> list[str]:
        """A virtual environment in the project may not have come along."""
        python = next(filter(os.path.exists, (self.word(words[0]), words[0])), sys.executable)
        return [python, *map(self.word, words[1:])]


def _candidates(record: Record, cwd: Path) -> Iterator[tuple[Path, Path]]:
    """Pairs of a folder and where it may be now, the likeliest first."""
    directory = Path(record["dir"])
    old, new = Path(real_home(record) or first_release.home_of(directory) or directory), directory
    while old != new and old.name == new.name:
        old, new = old.parent, new.parent
    if old != new and cwd.is_relative_to(old) and old != old.parent:
        yield old, new
    elif old != new and not directory.is_relative_to(cwd) and old != old.parent:
        # `cwd` is that of the last attempt, and `home` that of the first.
        yield from ((each, new) for each in (cwd, *cwd.parents[:2]) if each != each.parent)
    yield cwd, cwd
    # It has been moved more than once, or its runs lie elsewhere.
    for folder in (*directory.parents, Path.cwd()):
        yield from ((each, folder) for each in (cwd, *cwd.parents[:2]) if each != each.parent)

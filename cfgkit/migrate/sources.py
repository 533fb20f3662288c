"""The project's files other than configs: code, scripts, documents and requirements."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cfgkit.errors import Finding
from cfgkit.legacy.scan.discovery import is_no_source
from cfgkit.syntax.files import Spelling

PYTHON, SHELL, MARKDOWN, REQUIREMENTS = "python", "shell", "markdown", "requirements"
_KINDS = {".py": PYTHON, ".md": MARKDOWN, ".markdown": MARKDOWN}
_KINDS |= dict.fromkeys((".sh", ".bash", ".zsh", ".slurm", ".sbatch", ".pbs"), SHELL)
_REQUIREMENTS = re.compile(
    r".*(requirements|constraints).*\.(txt|in)|pyproject\.toml|setup\.cfg|Pipfile|(conda|env).*\.ya?ml"
)


class TextFile(NamedTuple):
    path: Path
    kind: str
    text: str
    spelling: Spelling

    def finding(self, position: int, problem: str, remedy: str, key: str = "") -> Finding:
        return Finding(str(self.path), self.text.count("\n", 0, position) + 1, key, "", problem, remedy)


def find_sources(root: Path) -> Iterator[tuple[Path, str]]:
    for folder, folders, names in os.walk(root):
        if folder != str(root) and is_no_source({*folders, *names}):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        for name in sorted(names):
            suffix = os.path.splitext(name)[1]
            kind = REQUIREMENTS if _REQUIREMENTS.fullmatch(name) else _KINDS.get(suffix)
            if kind or not suffix:
                path = Path(folder, name)
                if path.is_file() and (kind or _is_shell_script(path)):
                    yield path, kind or SHELL


def _is_shell_script(path: Path) -> bool:
    if not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as stream:
        return bool(re.match(rb"#!.*\b(ba|z|k|da)?sh\b", stream.readline(100)))

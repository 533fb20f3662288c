"""The project's code, scripts, documents and requirements."""

import re
from functools import cached_property
from pathlib import Path

from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy.scan.folder import Track
from cfgkit.migrate.read.files.finding_files import find_sources
from cfgkit.migrate.read.files.text_file import TextFile, read_source
from cfgkit.migrate.read.python.module import Module

_SIGNS_OF_CONFIGS = ("hydra", "omegaconf", "cfg", "OmegaConf")
_SELECTS_LONG_LINES = re.compile(r"""["'](E|E5|E501|ALL)["']""")
_IGNORES_LONG_LINES = re.compile(r"(?m)^[\w.-]*ignore *= *\[[^\]]*E501")


class Sources:
    def __init__(self, root: Path, track: Track = iter) -> None:
        self._root = root
        self.files: list[TextFile] = []
        self.modules: list[Module] = []
        self.unreadable: list[Finding] = []
        kinds = {str(path): kind for path, kind in find_sources(root)}
        for name in track(list(kinds)):
            try:
                self._add(read_source(Path(name), kinds[name]))
            except CfgkitError as error:
                self.unreadable.append(error.as_finding("unreadable"))

    def unparsable(self) -> list[Finding]:
        """A file that no config can reach may be in any Python, or in none."""
        broken = (module for module in self.modules if module.error and _has_signs(module.text))
        return [module.error.as_finding("unreadable") for module in broken if module.error]

    @cached_property
    def _linter_settings(self) -> str:
        names = ("pyproject.toml", "ruff.toml", ".ruff.toml", "setup.cfg", ".flake8", "tox.ini")
        return "".join(
            file.read_text("utf-8", "replace") for name in names if (file := self._root / name).is_file()
        )

    @cached_property
    def longest_line(self) -> int | None:
        """The limit of the project's linter or formatter."""
        limit = re.search(r"(?m)^(?:max-)?line[-_]length *= *(\d+)", self._linter_settings)
        return int(limit[1]) if limit else 88 if _SELECTS_LONG_LINES.search(self._linter_settings) else None

    @cached_property
    def longest_comment(self) -> int | None:
        """A formatter leaves a long comment alone, so only a linter that checks lengths limits one."""
        text = self._linter_settings
        is_checked = _SELECTS_LONG_LINES.search(text) and not _IGNORES_LONG_LINES.search(text)
        return self.longest_line if is_checked else None

    def _add(self, source: TextFile) -> None:
        self.files.append(source)
        if source.python is not None:
            self.modules.append(Module(source))
        for start, end in source.unread_cells:
            if _has_signs(source.text[start:end]):
                finding = source.finding(
                    start, "a cell is not valid Python", "correct it, or migrate it by hand"
                )
                self.unreadable.append(finding._replace(rule="unreadable"))


def _has_signs(text: str) -> bool:
    return any(sign in text for sign in _SIGNS_OF_CONFIGS)

"""The project's code, scripts, documents and requirements, read and parsed."""

from pathlib import Path

from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy.scan.folder import Track
from cfgkit.migrate.files.finding_files import find_sources
from cfgkit.migrate.files.text_file import TextFile, read_source
from cfgkit.migrate.python.module import Module

_SIGNS_OF_CONFIGS = ("hydra", "omegaconf", "cfg", "OmegaConf")


class Sources:
    def __init__(self, root: Path, track: Track = iter) -> None:
        self.files: list[TextFile] = []
        self.modules: list[Module] = []
        self.unreadable: list[Finding] = []
        kinds = {str(path): kind for path, kind in find_sources(root)}
        for name in track(list(kinds)):
            try:
                self._add(read_source(Path(name), kinds[name]))
            except CfgkitError as error:
                self.unreadable.append(error.as_finding("unreadable"))

    def _add(self, source: TextFile) -> None:
        self.files.append(source)
        if source.python is not None:
            self.modules.append(Module(source))
        for start, end in source.unread_cells:
            if any(sign in source.text[start:end] for sign in _SIGNS_OF_CONFIGS):
                finding = source.finding(
                    start, "a cell is not valid Python", "correct it, or migrate it by hand"
                )
                self.unreadable.append(finding._replace(rule="unreadable"))

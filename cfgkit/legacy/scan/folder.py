"""The YAML files of a config folder, read and parsed."""

import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from cfgkit.errors import CfgkitError
from cfgkit.legacy.scan import discovery
from cfgkit.legacy.scan.document import Document
from cfgkit.syntax.files import Spelling, read_spelled

Track = Callable[[list[str]], Iterable[str]]


class Scan:
    """The parsed files. `quick` gives up on large folders that no defaults list names."""

    def __init__(
        self, root: Path, *, quick: bool = False, also: Collection[str] = (), track: Track = iter
    ) -> None:
        self.root = root
        self.documents: dict[str, Document] = {}
        self.spellings: dict[str, Spelling] = {}
        self.broken: dict[str, CfgkitError] = {}
        self._read(track([*discovery.top_level_files(root), *also]))
        groups = {(d.group or "").strip("/") for each in self.documents.values() for d in each.defaults}
        groups |= {name.rpartition("/")[0] for name in also}
        self._read(track(list(discovery.nested_files(root, groups, quick=quick))))

    def _read(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.documents:
                path = os.path.join(self.root, name)
                try:
                    text, self.spellings[name] = read_spelled(path)
                    self.documents[name] = Document(name, text, path)
                except CfgkitError as error:
                    self.broken[name] = error

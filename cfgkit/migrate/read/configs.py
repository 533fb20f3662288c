"""One config folder of the project, and what the code may ask about it."""

import copy
import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from cfgkit.legacy.model.sites import PARAMS
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.scan.document import Document, without_suffix
from cfgkit.legacy.scan.folder import Scan
from cfgkit.legacy.scan.layers import Chosen
from cfgkit.legacy.scan.search_paths import surroundings
from cfgkit.legacy.settings import Settings
from cfgkit.syntax.interpolations import split_key

_SIGNS_OF_HYDRA = re.compile(
    r"(?m)\$\{[\w.]|^(defaults|hydra):|^\s*# *@package|\b(_target_|cls|class|target): *[\w\"']+\.\w"
)


class Configs:
    def __init__(
        self,
        scan: Scan,
        settings: Settings,
        inner_folders: Collection[Path],
        holds_code: bool,
        beside: Sequence[Scan] = (),
    ) -> None:
        """`inner_folders` belong to other apps. With `holds_code`, not every YAML file is a config.

        `beside` are the other folders on the same search path, in order. They are read, not converted.
        """
        self.beside, self._around = beside, surroundings(scan, beside, inner_folders)
        self.scan, self.root, self._holds_code = scan, scan.root, holds_code
        self._inner = tuple(f"{folder.relative_to(scan.root).as_posix()}/" for folder in inner_folders)
        self._decide(settings)

    def with_settings(self, settings: Settings) -> "Configs":
        twin = copy.copy(self)
        twin._decide(settings)
        return twin

    def _decide(self, settings: Settings) -> None:
        documents = [document for name, document in self.scan.documents.items() if self.owns(name)]
        self.tree = Tree(self.root, documents, settings, self._around)
        self.sites, self.paths = self.tree.model.sites, self.tree.model.paths

    def has_mapping(self, pattern: str) -> bool:
        """Whether a `--keep` or `--object` can fit, also once an earlier run has flattened `params`."""
        wanted = split_key(pattern)
        return any(
            len(path) >= len(keys) and all(map(fnmatchcase, path, keys))
            for keys in {wanted, tuple(key for key in wanted if key != PARAMS)}
            for path in (*self.sites.by_path, *self.sites.aliases)
        )

    def owns(self, name: str) -> bool:
        return not name.startswith(self._inner)

    def is_config(self, document: Document) -> bool:
        layout = self.tree.layout
        if self.tree.is_foreign(document):
            return False
        if (
            not self._holds_code
            or layout.is_selected(document)
            or document.config_path in layout.named_primaries
        ):
            return True
        return bool(_SIGNS_OF_HYDRA.search(document.text))

    def may_be_config(self, name: str) -> bool:
        """For a file that cannot be parsed: whether the app could have loaded it."""
        layout, path = self.tree.layout, without_suffix(name)
        if not self.owns(name):
            return False
        if path in layout.named_primaries or path in layout.name_uses:
            return True
        folder = path.rpartition("/")[0]
        groups = (*layout.group_uses, *layout.typed_groups)
        in_a_group = any(f"{folder}/".startswith(f"{group}/") for group in groups)
        return in_a_group or not self._holds_code

    def chosen(self, primary: str | None) -> Chosen:
        document = self.tree.layout.find(primary or "")
        layers = document.layers[:1] if document else []
        return {layer.slot: layer for layer in layers if layer in self.sites.by_layer}

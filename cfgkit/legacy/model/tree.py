"""A config folder, scanned: its documents, how they select each other, and the decisions."""

import gc
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cfgkit.errors import CfgkitError
from cfgkit.legacy import dialects
from cfgkit.legacy.model.reshaping import Model
from cfgkit.legacy.model.sites import Sites
from cfgkit.legacy.scan import discovery
from cfgkit.legacy.scan.document import Document
from cfgkit.legacy.scan.layers import Chosen
from cfgkit.legacy.scan.layout import Layout
from cfgkit.legacy.settings import Settings
from cfgkit.syntax.files import Spelling, read_spelled

Track = Callable[[list[str]], Iterable[str]]


@contextmanager
def collection_paused() -> Iterator[None]:
    """A tree is many small objects that all stay alive, so looking for garbage among them only costs."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            # Into the oldest generation, or each younger one would scan them in turn.
            if not gc.get_freeze_count():
                gc.freeze()
                gc.unfreeze()
            gc.enable()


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

    @collection_paused()
    def _read(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.documents:
                path = self.root / name
                try:
                    text, self.spellings[name] = read_spelled(path)
                    self.documents[name] = Document(name, text, str(path))
                except CfgkitError as error:
                    self.broken[name] = error


class Tree:
    @collection_paused()
    def __init__(
        self, root: Path, documents: Iterable[Document], settings: Settings, *, guessed: bool = False
    ) -> None:
        """With a `guessed` dialect, a `_target_` node is taken as modern."""
        self.root, self.settings, self.dialect = root, settings, settings.dialect
        self.documents = {d.name: d for d in documents if d.root is None or isinstance(d.root.data, dict)}
        self.layout = Layout(self.documents.values(), self.dialect, settings.primary)
        layers = [layer for d in self.documents.values() if not self.is_foreign(d) for layer in d.layers]
        self.converts_objects = self.dialect in dialects.BEFORE_1_1 and "objects" not in settings.skip
        if self.converts_objects:
            self.model = Model.decide(layers, settings._replace(dialect="") if guessed else settings)
        else:
            self.model = Model(Sites(layers))

    def is_foreign(self, document: Document) -> bool:
        """Whether the file is another tool's, and no config of this app."""
        if self.layout.is_selected(document) or document.config_path in self.layout.named_primaries:
            return False
        return document.root is not None and discovery.belongs_to_another_tool(document.root.data)

    def is_group(self, name: str) -> bool:
        return (self.root / name).is_dir()

    def selection(self, primary: str | None, choices: dict[str, str]) -> Chosen:
        """The layers that a run certainly loads. `choices` are the groups set on the command line."""
        document = self.layout.by_path.get(primary or "")
        listed = (
            {d.group: d.options[0] for d in document.defaults if d.group and d.options} if document else {}
        )
        options = (
            self.layout.by_path.get(f"{group}/{option}") for group, option in {**listed, **choices}.items()
        )
        layers = [each.layers[0] for each in (document, *options) if each]
        return {layer.slot: layer for layer in layers if layer in self.model.sites.by_layer}

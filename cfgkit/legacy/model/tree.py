"""A config folder, scanned: its documents, how they select each other, and the decisions."""

from collections.abc import Iterable
from pathlib import Path

from cfgkit.legacy.model.reshaping import Model
from cfgkit.legacy.model.sites import Sites
from cfgkit.legacy.scan import discovery
from cfgkit.legacy.scan.document import Document
from cfgkit.legacy.scan.layers import Chosen
from cfgkit.legacy.scan.layout import Layout
from cfgkit.legacy.settings import Settings
from cfgkit.releases import Release


class Tree:
    def __init__(
        self, root: Path, documents: Iterable[Document], settings: Settings, *, guessed: bool = False
    ) -> None:
        """With a `guessed` dialect, a `_target_` node is taken as modern."""
        self.root, self.settings, self.release = root, settings, settings.era.release
        self.documents = {d.name: d for d in documents if d.root is None or isinstance(d.root.data, dict)}
        self.layout = Layout(self.documents.values(), self.release, settings.primary)
        layers = [layer for d in self.documents.values() if not self.is_foreign(d) for layer in d.layers]
        self.converts_objects = self.release < Release.V1_1 and "objects" not in settings.skip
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

"""A config folder, scanned: its documents, how they select each other, and the decisions."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from cfgkit.legacy.model.reshaping import Model
from cfgkit.legacy.model.sites import Sites
from cfgkit.legacy.model.slashes import SlashOptions
from cfgkit.legacy.scan.document import Document
from cfgkit.legacy.scan.layers import Chosen
from cfgkit.legacy.scan.layout import Layout
from cfgkit.legacy.scan.other_tools import belongs_to_another_tool
from cfgkit.legacy.scan.search_paths import Surroundings
from cfgkit.legacy.settings import Settings
from cfgkit.releases import Trait


class Tree:
    def __init__(
        self,
        root: Path,
        documents: Iterable[Document],
        settings: Settings,
        around: Surroundings = Surroundings(),  # noqa: B008 (it is immutable)
        *,
        guessed: bool = False,
    ) -> None:
        """With a `guessed` dialect, a `_target_` node is taken as modern."""
        self.root, self.settings, self.around, self.era = root, settings, around, settings.era
        self.release, self.behaviour = self.era.release, self.era.behaviour
        self.documents = {document.name: document for document in documents if self._can_load(document)}
        # Their own folders' trees lay the originals out in their own way.
        beside = [document.fresh_copy() for document in around.documents if self._can_load(document)]
        self.layout = Layout(self.documents.values(), settings, beside, around.only_found)
        self.all_documents = [*self.documents.values(), *beside]
        configs = [document for document in self.all_documents if not self.is_foreign(document)]
        layers = [layer for d in configs for layer in d.layers if layer.package or not d.holds_a_list]
        self.converts_objects = (
            not self.release.has(Trait.RECURSIVE_INSTANTIATE) and "objects" not in settings.skip
        )
        if self.converts_objects:
            self.model = Model.decide(layers, settings._replace(dialect="") if guessed else settings)
        else:
            self.model = Model(Sites(layers))

    def _can_load(self, document: Document) -> bool:
        """A list can only be loaded into a package. Before 1.1, that took a header."""
        if document.holds_a_list:
            return bool(document.header) or (
                self.release.has(Trait.NESTED_DEFAULTS) and bool(document.folder)
            )
        return document.root is None or isinstance(document.root.data, dict)

    @cached_property
    def slashes(self) -> SlashOptions:
        return SlashOptions(self.layout, self.all_documents, self.settings)

    @cached_property
    def hydra_setters(self) -> list[Document]:
        """The files that set something in Hydra's own node."""
        sites = self.model.sites.by_layer
        return [each for each in self.all_documents if ("hydra",) in sites.get(each.layers[0], ())]

    def is_foreign(self, document: Document) -> bool:
        """Whether the file is another tool's, and no config of this app."""
        if document.root is None or document.header or document.config_path in self.layout.named_primaries:
            return False
        return not self.layout.is_selected(document) and belongs_to_another_tool(document.root.data)

    def is_group(self, name: str) -> bool:
        return any((root / name).is_dir() for root in (self.root, *self.around.roots))

    def selection(self, primary: str | None, choices: dict[str, str]) -> Chosen:
        """The layers that a run certainly loads. `choices` are the groups set on the command line."""
        document = self.layout.find(primary or "")
        listed = (
            {d.group: d.options[0] for d in document.defaults if d.group and d.options} if document else {}
        )
        options = (self.layout.find(f"{group}/{option}") for group, option in {**listed, **choices}.items())
        layers = [layer for each in (document, *options) if each for layer in each.layers[:1]]
        return {layer.slot: layer for layer in layers if layer in self.model.sites.by_layer}

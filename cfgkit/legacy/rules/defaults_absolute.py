"""In a primary config in a subfolder, items get a leading `/`, as they used to count from the root."""

from collections.abc import Iterator

from cfgkit.legacy.model.defaults import single_defaults
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import HYDRA_NEWS, Release


@rule(changed_in=Release.V1_1, upstream=HYDRA_NEWS, only_with="defaults")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for default in single_defaults(document, tree.layout) if document.folder else ():
        if default.is_relative:
            yield Change(default.key, default.path_start, default.path_start, "/")

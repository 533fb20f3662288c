"""Items that would now be looked up in another folder get a leading `/`."""

from collections.abc import Iterator

from cfgkit.legacy.model.defaults import single_defaults
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output
from cfgkit.legacy.scan.document import Document, without_suffix
from cfgkit.releases import HYDRA_NEWS, Release

CHANGED_IN = Release.V1_2
UPSTREAM = HYDRA_NEWS


def apply(document: Document, tree: Tree) -> Iterator[Output]:
    if not document.folder:
        return
    group = tree.layout.group_of(document)
    for default in single_defaults(document, tree):
        node = default.entry.key if default.entry else default.item
        start = node.data.partition("@")[0].rfind(" ") + 1
        if node.data == "_self_" or node.data.startswith("/", start):
            continue
        if tree.release < Release.V1_1:
            yield Change(node, start, start, "/")
        elif group != document.folder and default.group is None:
            # 1.1 counted from the group of an option with a slash; 1.4 counts from the option's folder.
            target = tree.layout.by_path.get(f"{group}/{without_suffix(node.data)}")
            if target and target.header and target.header[1] != "_group_":
                yield Change(node, 0, 0, f"/{group}/")

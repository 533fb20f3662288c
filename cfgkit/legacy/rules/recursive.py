"""An object that holds another gets `_recursive_: false`, as old `instantiate` built only the outer one."""

from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import HYDRA_NEWS, Release
from cfgkit.syntax import yaml_edits


@rule(changed_in=Release.V1_1, upstream=HYDRA_NEWS, part_of="objects")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for path, site in tree.model.sites.by_layer.get(document.layers[0], {}).items():
        if site.class_key and path in document.mappings and tree.model.needs_recursive(site):
            mapping = document.mappings[path].node
            if entry := mapping.entry(site.class_key) or next(
                (e for e in mapping.entries if e.is_merge), None
            ):
                yield yaml_edits.insert_after(document.text, mapping, entry, "_recursive_: false")

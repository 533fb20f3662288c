"""An optional group with no folder gets an empty one, so that the command line can still set it."""

from collections.abc import Iterator

from cfgkit.legacy.model.defaults import live_defaults
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import NewFolder, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import HYDRA_NEWS, Release


@rule(changed_in=Release.V1_1, upstream=HYDRA_NEWS, only_with="defaults")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for default in live_defaults(document, tree.layout):
        group = (default.group or "").strip("/")
        if (
            default.optional
            and group
            and ".." not in group.split("/")
            and not default.selects_hydras_own
            and not tree.is_group(group)
        ):
            yield NewFolder(group)

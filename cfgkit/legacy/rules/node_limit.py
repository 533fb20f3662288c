"""Reports a file that expands to more than the 10,000 nodes that OmegaConf 2.4 loads."""

from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import OMEGACONF_NEWS, Release

CHANGED_IN = Release.V1_4
UPSTREAM = OMEGACONF_NEWS
_MOST = 10_000


def apply(document: Document, tree: Tree) -> Iterator[Output]:
    if document.root and document.root.size > _MOST:
        problem = (
            f"the file expands to {document.root.size:,} nodes, and OmegaConf 2.4 refuses more than {_MOST:,}"
        )
        yield document.finding(document.root, problem, "split it, or set OMEGACONF_MAX_YAML_EXPANDED_NODES")

"""Reports `???` after a backslash, which OmegaConf 2.4 takes for an escape."""

import re
from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import OMEGACONF_NEWS, Release
from cfgkit.syntax.yaml_nodes import walk


@rule(changed_in=Release.V1_4, upstream=OMEGACONF_NEWS, only_with="\\???")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for path, node, _, _ in walk(document.root, document.package) if document.root else ():
        if isinstance(node.data, str) and re.fullmatch(r"\\+\?\?\?", node.data):
            problem = "OmegaConf 2.4 drops a backslash from this value"
            yield document.finding(node, problem, "add one more once you have left Hydra 1.3 behind", path)

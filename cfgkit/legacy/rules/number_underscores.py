"""A number such as `1_e3`, which OmegaConf 2.2 takes for text, loses its underscores."""

import re
from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import OMEGACONF_NEWS, Release
from cfgkit.syntax.yaml_nodes import walk

_OLD_FLOAT = re.compile(r"[-+]?\d[\d_]*(\.[\d_]*)?[eE][-+]?\d+")
_STRAY = re.compile(r"_(?!\d)")


@rule(changed_in=Release.V1_2, upstream=OMEGACONF_NEWS, only_with="_")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    if document.root and re.search(r"\d_+(?![\d_])[.eE]|\d__+\d", document.text):
        for _, node, _, _ in walk(document.root):
            is_plain = isinstance(node.data, str) and not (node.style or node.tag or node.children)
            if is_plain and _OLD_FLOAT.fullmatch(node.data) and _STRAY.search(node.data):
                yield Change(node, 0, len(node.data), node.data.replace("_", ""))

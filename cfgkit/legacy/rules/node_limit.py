"""Reports a file that expands to more than the 10,000 nodes that OmegaConf 2.4 loads."""

from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import OMEGACONF_NEWS, Release
from cfgkit.syntax.yaml_nodes import ALIAS, walk

_MOST = 10_000
# Above 1,000 nodes, aliases may not make a file more than 100 times as large either.
_SMALL, _MOST_GROWTH = 1_000, 100


@rule(changed_in=Release.V1_4, upstream=OMEGACONF_NEWS)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    root = document.root
    if root is None or root.size <= _SMALL:
        return
    if root.size > _MOST:
        problem = f"the file has more than {_MOST:,} keys and values, which OmegaConf 2.4 refuses"
        yield document.finding(root, problem, "split it, or set OMEGACONF_MAX_YAML_EXPANDED_NODES")
    elif "*" in document.text:
        written = sum((visit.node.kind is not ALIAS) + (visit.entry is not None) for visit in walk(root))
        if root.size > written * _MOST_GROWTH:
            problem = f"aliases make the file over {_MOST_GROWTH} times as large, which OmegaConf 2.4 refuses"
            yield document.finding(
                root, problem, "use `${…}` for them, or set OMEGACONF_MAX_YAML_EXPANDED_NODES=none"
            )

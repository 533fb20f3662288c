"""Reports a key that overrides a `<<` merge, and now comes behind the merged keys."""

from collections.abc import Iterator

from cfgkit.legacy.model.sites import TARGET
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import OMEGACONF_NEWS, Release
from cfgkit.syntax.yaml_nodes import MERGE


@rule(changed_in=Release.V1_4, upstream=OMEGACONF_NEWS, only_with=MERGE)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for path, visit in document.mappings.items():
        own = [entry.name for entry in visit.node.entries if not entry.is_merge]
        before = list(visit.node.data)
        # A constructor's keywords have no order.
        if TARGET not in before and before != [name for name in before if name not in own] + own:
            problem = "the keys that override this `<<` merge now come last, and used to keep their places"
            remedy = "if the code goes through the keys in order, write all in that order"
            yield document.finding(path, problem, remedy)

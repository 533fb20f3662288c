"""Reports a resolver in a defaults list, which Hydra 1.4 refuses."""

import re
from collections.abc import Iterator

from cfgkit.legacy.model.defaults import live_defaults
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import HYDRA_NEWS, Release


@rule(changed_in=Release.V1_4, upstream=HYDRA_NEWS, only_with="defaults")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for default in live_defaults(document, tree.layout):
        if call := re.search(r"\$\{\s*([\w.]+)\s*:", " ".join(default.options)):
            problem = f"Hydra 1.4 refuses a resolver, here `{call[1]}`, in a defaults list"
            remedy = "write the usual option here, and choose another on the command line, as in `db=$DB`"
            yield document.finding(default.item, problem, remedy)

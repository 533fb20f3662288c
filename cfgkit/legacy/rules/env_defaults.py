"""Reports `${oc.env:NAME,???}`, which gave the text `???` and now raises."""

import re
from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import OMEGACONF_NEWS, Release

_MANDATORY = re.compile(r"""\$\{(oc\.)?env:[^{},]*,\s*['"]?\?\?\?['"]?\s*\}""")


@rule(changed_in=Release.V1_4, upstream=OMEGACONF_NEWS, only_with="???")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for path, node, _, _ in document.interpolated:
        if _MANDATORY.fullmatch(node.data):
            problem = "without the variable, this gave the text `???`, and now raises an error"
            yield document.finding(node, problem, "if the code tests for it, use another default", path)

"""Resolver arguments that today's grammar rejects, or reads differently, are quoted."""

import re
from collections.abc import Iterator

from cfgkit.legacy import old_arguments
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import OMEGACONF_NEWS, Release

_CALL = re.compile(r"\$\{(\w+):([\w.%_ \\/:,-]+)\}")
_BUILT_IN = ("now", "hydra", "python_version")


@rule(changed_in=Release.V1_1, upstream=OMEGACONF_NEWS)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for path, node, _, _ in document.interpolated:
        for call in _CALL.finditer(node.data):
            name = call[1]
            if name == "env":
                continue
            changes = list(old_arguments.quote(node, call.start(2), call[2]))
            yield from changes
            if name in _BUILT_IN or name in tree.settings.text_resolvers:
                continue
            if changes or any(
                old_arguments.survives_typing(each[1]) for each in old_arguments.split(call[2])
            ):
                problem = f"the resolver `{name}` used to get each argument as unquoted text"
                remedy = "register it with today's API, and apply str() to the numbers that it gets"
                yield document.finding(node, problem, remedy, path)

"""A `${` that the old release took as text is escaped."""

import re
from collections.abc import Iterator

from omegaconf import OmegaConf
from omegaconf.errors import GrammarParseError

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import OMEGACONF_NEWS, Release

# What the old release resolved, and what the other rules write.
_RESOLVED = re.compile(r"\$\{(oc\.(env|decode|select):|(\w+:)?('[\w.%_ \\/:,-]*'|[\w.%_ \\/:,-])*\})")
# Their authors may have meant these for a later release.
_CALL_OR_NESTED = re.compile(r"\$\{([\w.]+:|[^}]*\$\{)")


@rule(changed_in=Release.V1_1, upstream=OMEGACONF_NEWS)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for path, node, _, _ in document.interpolated:
        for opening in re.finditer(r"(\\*)\$\{", node.data):
            start, escaped = opening.end(1), bool(opening[1])
            if _RESOLVED.match(node.data, start):
                if escaped:
                    problem = "a backslash before `${` used to be text, and now escapes the interpolation"
                    yield document.finding(node, problem, "double the backslash to keep the old value", path)
            elif not escaped:
                if _CALL_OR_NESTED.match(node.data, start) and _parses(node.data[start:]):
                    problem = "the old release took this `${…}` as text, and today's resolves it"
                    yield document.finding(node, problem, r"write `\${` to keep it as text", path)
                else:
                    yield Change(node, start, start, "\\")


def _parses(value: str) -> bool:
    try:
        OmegaConf.create([value])
    except GrammarParseError:
        return False
    return True

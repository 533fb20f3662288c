"""`optional: true` beside a group becomes the keyword `optional`."""

from collections.abc import Iterator

from cfgkit.legacy.model.defaults import single_defaults
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import HYDRA_NEWS, Release
from cfgkit.syntax import yaml_edits


@rule(changed_in=Release.V1_2, upstream=HYDRA_NEWS, kept_by_version_base=True, only_with="defaults")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for default in single_defaults(document, tree.layout):
        if default.entry and default.optional_flag:
            yield from yaml_edits.remove_entry(
                document.text, default.item, default.optional_flag, ["optional"]
            )
            if default.optional and not (default.keywords or default.selects_hydras_own):
                yield Change(default.entry.key, 0, 0, "optional ")

"""`_group_` inside an item's package is written out, as Hydra 1.4 fills it in only at the start."""

from collections.abc import Iterator

from cfgkit.legacy.model.headers import literal_item_package
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, Trait, upgrade_note


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/breaking_changes.md"), only_with="defaults")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    if not tree.behaviour.has(Trait.PLAIN_PACKAGES):
        return  # the rule `packages` writes out every keyword of such an app
    for default in document.defaults:
        first, _, rest = (default.package or "").partition(".")
        if "_group_" in rest or ("_group_" in first and first != "_group_"):
            yield literal_item_package(document, tree, default, "")

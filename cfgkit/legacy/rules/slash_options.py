"""Reports options with a slash, which Hydra 1.4 takes for a group of their own."""

from collections.abc import Iterator

from cfgkit.legacy.model.defaults import live_defaults
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, upgrade_note

CHANGED_IN = Release.V1_4
UPSTREAM = upgrade_note("1.3_to_1.4/slash_in_default.md")


def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for default in live_defaults(document, tree):
        group = tree.layout.folder_of(document, default)
        if default.group is None or default.selects_hydras_own or not default.options:
            continue
        option = default.options[0]
        if option == "???" and tree.release >= Release.V1_1:
            option = tree.layout.nested_options.get(group, "")
        if "/" in option and "${" not in option:
            folder, _, name = option.rpartition("/")
            problem = f"Hydra 1.4 reads the option `{option}` as `{name}` of a group `{group}/{folder}`"
            remedy = f"so overrides of `{group}` can fail or change there; keep its options in one folder"
            yield document.finding(default.item, problem, remedy)

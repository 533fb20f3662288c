"""Reports a reference to the chosen option of a group whose options have a slash."""

import re
from collections.abc import Iterator

from cfgkit.legacy.model.defaults import live_defaults
from cfgkit.legacy.model.slashes import goes_up
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, upgrade_note

_CHOICE = re.compile(r"hydra[:.]runtime\.choices(?:[.\[]([\w/-]+))?")


@rule(
    changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/slash_in_default.md"), part_of="slash-options"
)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    slashes = tree.slashes
    if not slashes.renamed_groups and not slashes.computed_groups:
        return
    for path, node, _, _ in document.interpolated:
        for match in _CHOICE.finditer(node.data):
            if change := slashes.change_of_choice(match[1]):
                yield document.finding(
                    node, change, "set the name in a key of each option, and read that", path
                )
    for default in live_defaults(document, tree.layout):
        for group in re.findall(r"\$\{([\w/-]+)", " ".join(default.options)):
            # Stand-ins follow a renamed choice, but not one that leads into another folder.
            leaves = any(owner == group and goes_up(option) for owner, option in slashes.stand_ins)
            if (leaves or group in slashes.computed_groups) and (change := slashes.change_of_choice(group)):
                yield document.finding(default.item, change, f"name this option without `${{{group}}}`")

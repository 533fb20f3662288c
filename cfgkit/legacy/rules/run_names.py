"""Reports a run directory that is named after the overrides, when those get a new spelling."""

from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, Trait, upgrade_note
from cfgkit.syntax.yaml_nodes import KeyPath


@rule(
    changed_in=Release.V1_1,
    upstream=upgrade_note("0.11_to_1.0/object_instantiation_changes.md"),
    only_with="override_dirname",
)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    if tree.model.paths:
        example = "`params` goes from their keys"
    elif not tree.release.has(Trait.STRICT_CONFIGS):
        example = "a new key takes a `+`"
    else:
        return
    for path, node, _, _ in document.interpolated:
        if "override_dirname}" in node.data and not _has_a_time(document, path, node.data):
            problem = (
                f"this name is made of the overrides, and {example}, so a run may not find its old folder"
            )
            remedy = "rename the folders of runs that you want to resume, or they start afresh"
            yield document.finding(node, problem, remedy, path)


def _has_a_time(document: Document, path: KeyPath, value: str) -> bool:
    """Such a folder was new in every run anyway. Hydra's own `sweep.dir` has a time."""
    if path == ("hydra", "sweep", "subdir"):
        parent = document.entry_at("hydra", "sweep", "dir")
        value += str(parent.value.data) if parent else "${now:}"
    return "${now:" in value

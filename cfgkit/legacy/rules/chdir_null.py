"""`hydra.job.chdir: null` becomes the value that it stood for, as Hydra 1.4 refuses it."""

from collections.abc import Iterator

from cfgkit.legacy.model.primaries import changed_directory
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, Trait, upgrade_note
from cfgkit.syntax.edits import Edit


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/breaking_changes.md"), only_with="chdir")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    entry = document.entry_at("hydra", "job", "chdir")
    if entry and entry.value.data is None:
        node = entry.value
        value = (
            "true"
            if not tree.behaviour.has(Trait.JOBS_STAY) and changed_directory(document, tree)
            else "false"
        )
        yield Edit(node.start, node.end, f" {value}" if node.start == node.end else value)

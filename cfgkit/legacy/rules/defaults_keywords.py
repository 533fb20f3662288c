"""`override optional` loses `optional`, and other words that Hydra ignored before a group go too."""

from collections.abc import Iterator
from itertools import takewhile

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, Trait, upgrade_note


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/breaking_changes.md"), only_with="defaults")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    if not tree.release.has(Trait.NESTED_DEFAULTS):
        return  # there were no keywords
    for default in document.defaults:
        # Hydra stopped reading at the first word that it did not know.
        read = list(takewhile(lambda word: word in ("override", "optional"), default.keywords))
        if len(read) < len(default.keywords):
            problem = (
                f"Hydra ignored `{default.keywords[len(read)]}` here, and 1.4 refuses it, so it is removed"
            )
            yield document.finding(default.key, problem, "write `override` or `optional` if you meant one")
        kept = ["override"] if "override" in read else read
        if tuple(kept) != default.keywords:
            yield Change(default.key, 0, default.path_start, "".join(f"{word} " for word in kept))

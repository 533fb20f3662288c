"""`_self_` comes first, since the defaults used to override the primary config."""

from collections.abc import Iterator

from cfgkit.legacy.model.defaults import live_defaults
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import SELF_ITEM, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax import yaml_edits
from cfgkit.syntax.edits import Edit, Span, line_end, line_start


@rule(
    changed_in=Release.V1_1,
    upstream=upgrade_note("1.0_to_1.1/changes_to_default_composition_order.md"),
    only_with="defaults",
)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    defaults, text = live_defaults(document, tree.layout), document.text
    if not document.defaults_entry or all(default.selects_hydras_own for default in defaults):
        return
    listing = document.defaults_entry.value
    own = next((default.item for default in defaults if default.item.data == "_self_"), None)
    if own is listing.children[0]:
        return
    if own is None or listing.flow:
        yield yaml_edits.insert_items(text, document.defaults_entry.key, listing, 0, ["_self_"], SELF_ITEM)
    if own and listing.flow:
        before, _, *after = listing.children[listing.children.index(own) - 1 :]
        yield Edit(own.start, after[0].start) if after else Edit(before.end, own.end)
    elif own:  # the old release skipped it, wherever it stood
        line = Span(line_start(text, own.start), line_end(text, own.start))
        top = line_end(text, document.defaults_entry.key.end)
        yield Edit(*line)
        yield Edit(top, top, (line,), owner=SELF_ITEM)

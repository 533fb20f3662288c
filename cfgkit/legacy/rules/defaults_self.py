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
    if own is None:
        yield self_first(document)
    elif listing.flow:
        yield self_first(document)
        before, _, *after = listing.children[listing.children.index(own) - 1 :]
        yield Edit(own.start, after[0].start) if after else Edit(before.end, own.end)
    else:  # the old release skipped it, wherever it stood
        line = Span(line_start(text, own.start), line_end(text, own.start))
        top = line_end(text, document.defaults_entry.key.end)
        yield Edit(*line)
        yield Edit(top, top, (line,), owner=SELF_ITEM)


def self_first(document: Document) -> Edit:
    """Puts `_self_` before the first item of the defaults list."""
    assert document.defaults_entry
    text, entry = document.text, document.defaults_entry
    first = entry.value.children[0]
    if entry.value.flow:
        return Edit(first.start, first.start, "_self_, ", owner=SELF_ITEM)
    top, margin = line_end(text, entry.key.end), yaml_edits.column(text, yaml_edits.dash_of(text, first))
    return Edit(top, top, " " * margin + "- _self_\n", owner=SELF_ITEM)

"""Hydra's own groups get `override`, and go to the end of the list."""

from collections.abc import Iterator

from cfgkit.legacy.model.defaults import live_defaults
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import MOVED_ITEMS, SELF_ITEM, Change, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, Trait, upgrade_note
from cfgkit.syntax import yaml_edits
from cfgkit.syntax.edits import Edit, Piece, Span


@rule(
    changed_in=Release.V1_2,
    upstream=upgrade_note("1.0_to_1.1/defaults_list_override.md"),
    kept_by_version_base=True,
    only_with="defaults",
)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    defaults, text = live_defaults(document, tree.layout), document.text
    if not document.defaults_entry or (tree.release.has(Trait.NESTED_DEFAULTS) and document.folder):
        return
    listing = document.defaults_entry.value
    own = [default for default in defaults if default.selects_hydras_own]
    for default in own:
        if default.entry and "override" not in default.keywords:
            yield Change(default.entry.key, 0, 0, "override ")
    others = [d.item for d in defaults if not d.selects_hydras_own and "override" not in d.keywords]
    gets_a_schema = any(path == document.config_path for path, _ in tree.settings.schemas)
    if any("override" not in d.keywords for d in own) and not (others or gets_a_schema):
        # With nothing but overrides in its list, a config loses its own values to any `+group=option`.
        yield yaml_edits.insert_items(text, document.defaults_entry.key, listing, 0, ["_self_"], SELF_ITEM)
    others = [item for item in others if item.data != "_self_"]
    moved: list[Piece] = []
    for item in (default.item for default in own if others and default.item.start < others[-1].start):
        index = listing.children.index(item)
        if listing.flow:
            span = Span(item.start, item.end)
            moved += [", ", span]
            yield Edit(item.end, listing.children[index + 1].start)
        else:
            above = listing.children[index - 1] if index else document.defaults_entry.key
            span = yaml_edits.own_lines(
                text, yaml_edits.dash_of(text, item), item, yaml_edits.after(text, above)
            )
            moved.append(span)
        yield Edit(*span)
    if moved:
        end = others[-1].end if listing.flow else yaml_edits.after(text, others[-1])
        yield Edit(end, end, tuple(moved), owner=MOVED_ITEMS)

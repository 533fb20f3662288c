"""A schema that Hydra applied to the file of the same name is listed in that file's defaults."""

from collections.abc import Iterator
from itertools import takewhile

from cfgkit.legacy.model.defaults import live_defaults
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import SCHEMA_ITEM, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, Trait, upgrade_note
from cfgkit.syntax import yaml_edits
from cfgkit.syntax.edits import Edit, line_start
from cfgkit.syntax.yaml_nodes import SEQUENCE

_SELF = "_self_"


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.0_to_1.1/automatic_schema_matching.md"))
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for path, name in tree.settings.schemas:
        if path == document.config_path:
            yield from _list_schema(document, tree, name.rpartition("/")[2])


def _list_schema(document: Document, tree: Tree, name: str) -> Iterator[Output]:
    """Hydra merged the schema into the file, so it goes right before `_self_`."""
    if any(default.group is None and default.config_name == name for default in document.defaults):
        return
    item = f"/{document.folder}/{name}" if document.folder else name
    if document.folder or not tree.release.has(Trait.NESTED_DEFAULTS):
        item += "@_here_"
    entry, defaults = document.defaults_entry, live_defaults(document, tree.layout)
    # Before 1.1, `defaults-ignored` comments out a list that did not count.
    is_switched_off = (
        not tree.release.has(Trait.NESTED_DEFAULTS) and entry and entry.value.data != [] and not defaults
    )
    if document.holds_a_list or (entry and entry.value.kind is not SEQUENCE and not is_switched_off):
        problem = "Hydra 1.4 no longer applies the stored schema of the same name to this file"
        yield document.file_finding(problem, f"give it a defaults list with `{item}` before `_self_`")
    elif entry is None or is_switched_off:
        yield _new_list(document, [item, _SELF])
    elif not tree.release.has(Trait.NESTED_DEFAULTS):
        gets_self = "defaults-self" not in tree.settings.skip and not all(
            d.selects_hydras_own for d in defaults
        )
        has_self = gets_self or any(default.is_self for default in defaults)
        yield yaml_edits.insert_items(
            document.text, entry.key, entry.value, 0, [item] if has_self else [item, _SELF], SCHEMA_ITEM
        )
    else:  # without `_self_`, the file's own values came last. Overrides must stay at the end of the list.
        above = list(takewhile(lambda default: not default.is_self, defaults))
        plain = [d.item for d in above if "override" not in d.keywords and not d.selects_hydras_own]
        index = entry.value.children.index(plain[-1]) + 1 if plain else 0
        items = [item, _SELF] if len(above) == len(defaults) else [item]
        yield yaml_edits.insert_items(document.text, entry.key, entry.value, index, items, SCHEMA_ITEM)


def _new_list(document: Document, items: list[str]) -> Edit:
    text, root = document.text, document.root
    if root and root.flow:
        position = text.index("{", root.start) + 1
        comma = ", " if root.entries else ""
        return Edit(position, position, f"defaults: [{', '.join(items)}]{comma}", owner=SCHEMA_ITEM)
    lines = ["defaults:", *(f"  - {item}" for item in items)]
    if root is None:
        return Edit(len(text), len(text), "\n".join(lines) + "\n", owner=SCHEMA_ITEM)
    first = root.entries[0].key.start
    position, margin = line_start(text, first), " " * yaml_edits.column(text, first)
    return Edit(
        position, position, "".join(f"{margin}{line}\n" for line in lines) + "\n", owner=len(text) - 1
    )

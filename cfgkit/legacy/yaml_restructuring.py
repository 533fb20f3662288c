"""Other ways to write the same document, for when its text leaves no room for an edit."""

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.scan.document import Document
from cfgkit.syntax import yaml_edits, yaml_values
from cfgkit.syntax.edits import Edit, apply_edits
from cfgkit.syntax.yaml_nodes import ALIAS, KeyPath


def has_aliases(document: Document) -> bool:
    return "*" in document.text and any(visit.node.kind is ALIAS for visit in document.visits)


def prepare(document: Document, tree: Tree) -> Document:
    site = tree.model.sites.by_layer.get(document.layers[0], {}).get(document.package)
    return _nest(document) if site and site.meta else document


def _nest(document: Document) -> Document:
    """One package up, so that `<node>_meta` can stand beside the file's own node."""
    if document.root and document.defaults_entry:
        edits = yaml_edits.disable_entry(document.text, document.root, document.defaults_entry)
        document = document.with_text(apply_edits(document.text, edits), document.package)
    assert document.root and document.header
    edits = yaml_edits.nest(document.text, document.root, document.package[-1])
    edits.append(Edit(*document.header.span(1), ".".join(document.package[:-1]) or "_global_"))
    return document.with_text(apply_edits(document.text, edits), document.package[:-1])


def write_out_aliases(document: Document, tree: Tree, near: list[KeyPath]) -> Document:
    """Replace the aliases and merge keys at, above or below the new paths `near` by their values."""
    text, layer, edits = document.text, document.layers[0], []
    place = tree.model.paths.place if layer in tree.model.sites.by_layer else lambda _, path: path
    for path, node, parent, entry in document.visits:
        is_merge = entry is not None and entry.is_merge
        if not is_merge and node.kind is not ALIAS:
            continue
        new = place(layer, path[:-1] if is_merge else path)
        if not any(new[: len(each)] == each[: len(new)] for each in near):
            continue
        if parent and entry and is_merge:
            inherited = [e for e in parent.merged().values() if not any(e is own for own in parent.entries)]
            first = entry is next(e for e in parent.entries if e.is_merge)
            if inherited and first:
                edits.append(
                    yaml_edits.replace_entry(parent, entry, list(map(yaml_values.entry_text, inherited)))
                )
            else:
                edits += yaml_edits.remove_entry(text, parent, entry)
        else:
            edits.append(Edit(node.start, node.end, yaml_values.flow_text(node)))
    return document.with_text(apply_edits(text, edits), document.package)

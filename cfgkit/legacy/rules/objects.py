"""`class`, `cls` or `target` becomes `_target_`, and `params` is flattened."""

from collections.abc import Iterator

from cfgkit.legacy.model.sites import PARAMS, TARGET, Site
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax import yaml_edits, yaml_values
from cfgkit.syntax.yaml_nodes import Visit


@rule(changed_in=Release.V1_1, upstream=upgrade_note("0.11_to_1.0/object_instantiation_changes.md"))
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for path, site in tree.model.sites.by_layer.get(document.layers[0], {}).items():
        for key, problem, remedy in site.notes:
            yield document.finding((*path, key), problem, remedy, path)
        if site.is_object and path in document.mappings:
            yield from _convert(document.text, document.mappings[path], site, tree)


def _convert(text: str, visit: Visit, site: Site, tree: Tree) -> Iterator[Output]:
    mapping = visit.node
    if site.class_key not in (None, TARGET) and (entry := mapping.entry(site.class_key or "")):
        yield Change(entry.key, 0, len(entry.name), TARGET)
    entry = mapping.entry(PARAMS)
    if not (site.flatten and entry):
        return
    if site.spread:
        pairs = tree.model.spread_params(site).items()
        spell = yaml_values.quoted if mapping.flow else str
        yield yaml_edits.replace_entry(
            mapping, entry, [f"{yaml_values.scalar_text(k)}: {spell(v)}" for k, v in pairs]
        )
    elif site.drops_params:
        yield from yaml_edits.remove_entry(text, mapping, entry, leaving=(PARAMS, *site.meta))
        if len(mapping.entries) == 1:
            yield from yaml_edits.keep_a_mapping(text, visit.entry)
    else:
        yield from yaml_edits.hoist(text, mapping, entry)

"""Keys beside `params`, which never reached the constructor, move to `<node>_meta`."""

from collections.abc import Iterator

from cfgkit.legacy.model.sites import META, PARAMS, Site
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax import yaml_edits, yaml_values
from cfgkit.syntax.interpolations import split_key
from cfgkit.syntax.yaml_nodes import MAPPING, KeyPath


@rule(
    changed_in=Release.V1_1,
    upstream=upgrade_note("0.11_to_1.0/object_instantiation_changes.md"),
    part_of="objects",
)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    layer, text = document.layers[0], document.text
    sites = tree.model.sites.by_layer.get(layer)
    if not sites or not tree.model.paths:
        return
    for path, node, parent, entry in document.visits:
        if parent is None or entry is None:
            continue
        site = sites.get(path)
        if node.kind is MAPPING and site and site.meta:
            if site.is_emptied:
                yield Change(entry.key, len(entry.name), len(entry.name), META)
            elif any(each.name in site.meta for each in node.entries):
                yield from yaml_edits.move_to_sibling(text, parent, entry, site.meta, entry.name + META)
                leaving = (*site.meta, PARAMS) if site.drops_params else site.meta
                yield from yaml_edits.remove_commas(text, node, site.meta, leaving)
        elif site is None and (alias := tree.model.paths.meta_alias(layer, path)):
            if _has_another_choice(alias, sites):
                name = ".".join(path)
                problem = (
                    f"the new `{name}{META}` stays as it is when a command line sets `{name}` to another node"
                )
                yield document.finding(
                    entry.key, problem, f"set both there, as in '{name}{META}=${{OTHER{META}}}'", path
                )
            alias = yaml_values.quoted(alias) if parent.flow else alias
            yield yaml_edits.insert_after(
                text, parent, entry, f"{yaml_values.scalar_text(entry.name + META)}: {alias}"
            )


def _has_another_choice(alias: str, sites: dict[KeyPath, Site]) -> bool:
    """Whether the file has a like object beside the one that the alias names, to which nothing refers."""
    target = split_key(alias[2:-1].removesuffix(META))
    written = str([site.data for site in sites.values()])
    return target in sites and any(
        path != target and path[:-1] == target[:-1] and site.meta and f"{'.'.join(path)}}}" not in written
        for path, site in sites.items()
        if path and set(site.meta) & set(sites[target].meta)
    )

"""Interpolations follow every moved key."""

from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.model.sites import PARAMS, alone
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax import yaml_values
from cfgkit.syntax.edits import Edit
from cfgkit.syntax.interpolations import REFERENCE, split_key
from cfgkit.syntax.yaml_nodes import SCALAR, KeyPath


@rule(
    changed_in=Release.V1_1,
    upstream=upgrade_note("0.11_to_1.0/object_instantiation_changes.md"),
    part_of="objects",
)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    model, layer = tree.model, document.layers[0]
    if not model.paths or layer not in model.sites.by_layer:
        return
    findings: list[Finding] = []

    def report(path: KeyPath, problem: str, remedy: str) -> None:
        findings.append(document.finding(path, problem, remedy))

    for path, node, _, _ in document.interpolated:
        holder = model.sites.by_layer[layer].get(path[:-1])
        if holder and holder.spread and path[-1] == PARAMS:
            continue
        if spread := model.spread_reference(layer, path):
            pairs = (
                f"{yaml_values.scalar_text(key)}: {yaml_values.quoted(value)}"
                for key, value in spread.items()
            )
            yield Edit(node.start, node.end, "{" + ", ".join(pairs) + "}")
            report(
                path,
                f"{node.data} is gone, so this lists its keys",
                "when you add a key there, add it here too",
            )
            continue
        for reference in REFERENCE.finditer(node.data):
            if new := model.reference(layer, path, reference, report):
                yield Change(node, node.data.index("$", reference.start()), reference.end(), new)
    yield from findings
    yield from _excluded_keys(document, tree)


def _excluded_keys(document: Document, tree: Tree) -> Iterator[Output]:
    """They are matched against overrides, which now have the new spelling."""
    visit = document.mappings.get(("hydra", "job", "config", "override_dirname"))
    entry = visit.node.entry("exclude_keys") if visit else None
    for item in entry.value.children if entry else ():
        if item.kind is SCALAR and item.data:
            old = split_key(item.data)
            new = tree.model.paths.follow(old, alone(document.layers[0]))[0]
            if new.path != old and not new.dissolved:
                yield Change(item, 0, len(item.data), ".".join(new.path))

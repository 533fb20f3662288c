"""Keys of the `hydra` node that are gone are commented out, and references to them replaced."""

import re
from collections.abc import Iterator

from cfgkit.legacy.model.primaries import gets_chdir
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import HYDRA_NEWS, Release
from cfgkit.syntax import yaml_edits
from cfgkit.syntax.interpolations import REFERENCE, split_key
from cfgkit.syntax.yaml_nodes import KeyPath

_KNOWN = {
    (
        "hydra",
    ): "run sweep hydra_logging job_logging sweeper launcher callbacks help hydra_help output_subdir "
    "overrides job runtime verbose searchpath mode aliases",
    ("hydra", "job"): "name chdir override_dirname id num config_name env_set env_copy config",
    ("hydra", "run"): "dir",
    ("hydra", "sweep"): "dir subdir",
}


@rule(changed_in=Release.V1_1, upstream=HYDRA_NEWS, only_with="hydra")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for path, known in _KNOWN.items():
        visit = document.mappings.get(path)
        if visit is None:
            continue
        gone = [
            entry for entry in visit.node.entries if entry.name not in known.split() and not entry.is_merge
        ]
        gone = [entry for entry in gone if entry is not document.defaults_entry]
        for entry in gone:
            yield from yaml_edits.disable_entry(
                document.text, visit.node, entry, [each.name for each in gone]
            )
        is_emptied = bool(gone) and len(gone) == len(visit.node.entries)
        if is_emptied and not (path in (("hydra",), ("hydra", "job")) and gets_chdir(document, tree)):
            yield from yaml_edits.keep_a_mapping(document.text, visit.entry)
    for path in (("hydra", "launcher"), ("hydra", "launcher", "params")):
        if queue := document.entry_at(*path, "queue_parameters"):
            problem = "today's submitit launchers have no `queue_parameters`"
            yield document.finding(
                queue.key, problem, "select submitit_slurm, and move its settings up", path
            )
    if "${hydra." in document.text:
        yield from _references(document, tree)


def _is_gone(path: KeyPath) -> bool:
    return any(
        path[: len(at)] == at and path[len(at) :][:1] and path[len(at)] not in known.split()
        for at, known in _KNOWN.items()
    )


def _references(document: Document, tree: Tree) -> Iterator[Output]:
    for path, node, _, _ in document.interpolated:
        for reference in REFERENCE.finditer(node.data):
            target = split_key(reference["key"])
            if target == ("hydra", "job", "config_file"):
                yield Change(node, *reference.span(), "${hydra.job.config_name}.yaml")
            elif _is_gone(target) and not _is_gone(path):
                if (value := _value_of(target, document, tree)) is not None:
                    yield Change(node, *reference.span(), value)
                else:
                    problem = f"`{reference['key']}` is gone, and has no one value to put here"
                    yield document.finding(
                        node, problem, "move the key out of `hydra`, and refer to it there", path
                    )


def _value_of(path: KeyPath, document: Document, tree: Tree) -> str | None:
    """The one text that the key has, with its own references brought up to date."""
    layer, sites = document.layers[0], tree.model.sites
    values = [site.data[path[-1]] for site in sites.holders(path, {layer.slot: layer})]
    if not values or not isinstance(values[0], str) or values.count(values[0]) < len(values):
        return None
    value = REFERENCE.sub(
        lambda match: tree.model.reference(layer, path, match, lambda *_: None) or match[0], values[0]
    )
    return re.sub(r"\$\{env:", "${oc.env:", value)

"""Of two keys with one name, the earlier is commented out: 0.11 took the last, and today's refuses both."""

from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import HYDRA_NEWS, Release
from cfgkit.syntax import yaml_edits
from cfgkit.syntax.yaml_nodes import walk

CHANGED_IN = Release.V1_2
UPSTREAM = HYDRA_NEWS


def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for path, mapping, _, _ in document.visits:
        if len(mapping.entries) < 2 or len({entry.name for entry in mapping.entries}) == len(mapping.entries):
            continue
        last = {entry.name: entry for entry in mapping.entries}
        for entry in mapping.entries:
            if entry is last[entry.name] or entry.is_merge:
                continue
            problem = (
                f"`{entry.name}` is set again on line {last[entry.name].key.line}, and OmegaConf refuses that"
            )
            if tree.release > Release.V0_11 or any(visit.node.anchor for visit in walk(entry.value)):
                yield document.finding(entry.key, problem, "delete one of the two", (*path, entry.name))
            else:
                yield from yaml_edits.disable_entry(document.text, mapping, entry)
                remedy = "so this one, which never counted, is switched off; check that the right one stays"
                yield document.finding(entry.key, problem, remedy, (*path, entry.name))

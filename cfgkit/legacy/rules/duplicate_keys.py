"""Of two keys with one name, the earlier is commented out: 0.11 took the last, and today's refuses both."""

from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import HYDRA_NEWS, Release, Trait
from cfgkit.syntax import yaml_edits
from cfgkit.syntax.yaml_nodes import walk


@rule(changed_in=Release.V1_1, upstream=HYDRA_NEWS)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for path, mapping, _, _ in document.with_repeated_keys:
        entries = [entry for entry in mapping.entries if not entry.is_merge and not entry.has_number_key]
        last = {entry.name: entry for entry in entries}
        for entry in entries:
            if entry is last[entry.name]:
                continue
            problem = (
                f"`{entry.name}` is set again on line {last[entry.name].key.line}, and OmegaConf refuses that"
            )
            if tree.release.has(Trait.UNIQUE_KEYS) or any(visit.node.anchor for visit in walk(entry.value)):
                yield document.finding(entry.key, problem, "delete one of the two", (*path, entry.name))
            else:
                yield from yaml_edits.disable_entry(document.text, mapping, entry)
                remedy = "check that the right one stays: this one never counted, and is commented out"
                yield document.finding(entry.key, problem, remedy, (*path, entry.name))

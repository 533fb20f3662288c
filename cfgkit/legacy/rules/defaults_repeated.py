"""A group that is listed several times becomes a list of config names."""

from collections.abc import Iterator

from cfgkit.legacy.model.defaults import repeated_defaults
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import HYDRA_NEWS, Release
from cfgkit.syntax import yaml_edits
from cfgkit.syntax.edits import Edit


@rule(changed_in=Release.V1_1, upstream=HYDRA_NEWS, only_with="defaults")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for default in repeated_defaults(document, tree.layout):
        item, value = default.item, default.value
        name = f"{default.group}/{value.data}"
        is_absent = default.optional and tree.layout.find(name) is None
        if isinstance(value.data, list):
            problem = f"`{default.group}` is listed several times, and this item holds a list"
            yield document.finding(item, problem, "put all of its options in one list")
        elif value.data == "???" or (default.optional and "${" in name):
            problem = f"`{default.group}` is listed several times, and this item is not always there"
            yield document.finding(item, problem, "move its options to a group of their own")
        elif value.data is None or is_absent:
            if not item.flow and document.defaults_entry and not document.defaults_entry.value.flow:
                yield yaml_edits.comment_out(document.text, yaml_edits.dash_of(document.text, item), item)
        else:
            yield Edit(item.start, value.start)
            yield Change(value, 0, 0, f"/{default.group}/" if document.folder else f"{default.group}/")
            if default.package:
                yield Change(value, len(value.data), len(value.data), f"@{default.package}")
            if item.flow:
                yield Edit(value.end, item.end)
            elif default.optional_flag and default.optional_flag.key.start > value.start:
                yield from yaml_edits.remove_entry(document.text, item, default.optional_flag)

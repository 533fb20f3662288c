"""Options lose their file suffix, and one that looks like a number is quoted."""

import re
from collections.abc import Iterator

from cfgkit.legacy.model.defaults import live_defaults, single_defaults
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.legacy.scan.selections import joined
from cfgkit.releases import HYDRA_NEWS, Release, Trait
from cfgkit.syntax import yaml_values
from cfgkit.syntax.edits import Edit


@rule(changed_in=Release.V1_2, upstream=HYDRA_NEWS, kept_by_version_base=True, only_with="defaults")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    # 1.1 showed the suffix in hydra.runtime.choices, and `.yaml` still works.
    suffix = r"\.yml" if tree.release.has(Trait.NESTED_DEFAULTS) else r"\.ya?ml"
    for default in live_defaults(document, tree.layout):
        for node in default.value.children if isinstance(default.value.data, list) else [default.value]:
            match = re.search(suffix + r"(?=@|$)", node.data) if isinstance(node.data, str) else None
            name = node.data[: match.start()] if match else node.data
            if match:
                folder = tree.layout.folder_of(document, default)
                file = tree.layout.find(joined(folder, name if default.group else default.config_name))
                if file and not file.name.endswith(match[0]):
                    continue  # both x.yml and x.yaml exist
            is_number = isinstance(name, str) and re.fullmatch(r"[-+]?[\d_.]*\d(e[-+]?\d+)?", name)
            if is_number and not node.style and default in single_defaults(document, tree.layout):
                yield Edit(node.start, node.end, yaml_values.quoted(name))
            elif match:
                yield Change(node, *match.span(), "")

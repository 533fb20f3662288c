"""`${defaults.0.dataset}` becomes `${dataset}`."""

import re
from collections.abc import Iterator

from cfgkit.legacy.model.defaults import live_defaults, repeated_defaults
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, upgrade_note


@rule(
    changed_in=Release.V1_2,
    upstream=upgrade_note("1.0_to_1.1/defaults_list_interpolation_changes.md"),
    kept_by_version_base=True,
    only_with="defaults",
)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    defaults = live_defaults(document, tree.layout)
    # Hydra's own groups were taken out of the list before it was counted.
    counted = [default for default in defaults if not default.selects_hydras_own]
    for node in (default.value for default in defaults if isinstance(default.value.data, str)):
        for match in re.finditer(r"\$\{(defaults\.(\d+)\.([^}]+))\}", node.data):
            index, group = int(match[2]), match[3]
            named = [d for d in (*counted[index : index + 1], *counted) if d.group == group]
            if not named or named[0] in repeated_defaults(document, tree.layout):
                problem = f"{match[0]} names no group that is listed once"
                yield document.finding(node, problem, "write the option's name out")
            else:
                package = named[0].package
                yield Change(
                    node, *match.span(1), f"{group}@{package}" if package not in (None, group) else group
                )

"""Reports an option with a slash, or a path with `..`, in a defaults list that is written in Python."""

import ast
from collections.abc import Iterator

from cfgkit.legacy.model.slashes import goes_up
from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.module import literal_text
from cfgkit.releases import Release, upgrade_note

_NAMES = ("defaults", "hydra_defaults")


@rule(
    changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/slash_in_default.md"), part_of="slash-options"
)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for module in scope.modules("ConfigStore", "hydra_zen"):
        for item in _items(module.tree) if "defaults" in module.text.lower() else ():
            is_group = isinstance(item, ast.Dict) and len(item.keys) == 1
            texts = [literal_text(part) or "" for part in ast.iter_child_nodes(item)] if is_group else []
            if any(map(goes_up, (literal_text(item) or "", *texts))):
                remedy = "start the path with `/`, and name the config from the config folder's root"
                yield module.finding(item, "Hydra 1.4 refuses `..` in a defaults list", remedy)
            elif texts and texts[0] and "/" in texts[-1]:
                problem = "Hydra 1.4 takes an option with a slash for another group, with another package"
                yield module.finding(item, problem, "move the option directly into its group, and name it so")


def _items(tree: ast.AST) -> Iterator[ast.expr]:
    for value in _values_named_defaults(tree):
        listing = next((node for node in ast.walk(value) if isinstance(node, ast.List)), None)
        yield from listing.elts if listing else ()


def _values_named_defaults(tree: ast.AST) -> Iterator[ast.expr]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name) and "defaults" in target.id.lower():
                yield node.value
        elif isinstance(node, ast.keyword) and node.arg in _NAMES:
            yield node.value
        elif isinstance(node, ast.Dict):
            pairs = zip(node.keys, node.values, strict=True)
            yield from (value for key, value in pairs if key and literal_text(key) in _NAMES)

"""`instantiate` gets `_recursive_=False` where the code passes it a config that holds an object."""

import ast
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.migrate.evidence import INSTANTIATE
from cfgkit.migrate.project import Project
from cfgkit.migrate.python import editing
from cfgkit.migrate.python.module import Module, argument
from cfgkit.releases import HYDRA_NEWS, Release
from cfgkit.syntax.edits import Edit

CHANGED_IN = Release.V1_1
UPSTREAM = HYDRA_NEWS
PART_OF = "objects"


def apply(module: Module, project: Project) -> Iterator[Edit | Finding]:
    for call in module.calls_to(*INSTANTIATE):
        passed = [*call.args[1:], *(keyword for keyword in call.keywords if keyword.arg != "config")]
        if not argument(call, "_recursive_") and any(_may_hold_object(module, n, project) for n in passed):
            yield editing.add_argument(module, call, "_recursive_=False")._replace(owner=-1)


def _may_hold_object(module: Module, node: ast.AST, project: Project) -> bool:
    if isinstance(node, ast.keyword | ast.Starred):
        is_spread = getattr(node, "arg", None) is None
        if is_spread and not project.flow.value(module, node.value).places:
            return True  # a wrapper passes on whatever its callers give it
        return _may_hold_object(module, node.value, project)
    if isinstance(node, ast.List | ast.Tuple | ast.Dict):
        items = node.values if isinstance(node, ast.Dict) else node.elts
        return any(_may_hold_object(module, item, project) for item in items)
    return any(
        configs.tree.model.holds_object(path, configs.chosen(place.primary))
        for place in project.flow.value(module, node).places
        for configs in [project.configs[place.folder]]
        for path in configs.spell_out(place)
    )

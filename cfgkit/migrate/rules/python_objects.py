"""Reports an old-style object that is written in Python, as a dict or a dataclass."""

import ast
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.model.objects import is_import_path
from cfgkit.legacy.model.sites import CLASS_KEYS, PARAMS, TARGET
from cfgkit.migrate.project import Project
from cfgkit.migrate.python.module import Module
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax.edits import Edit

CHANGED_IN = Release.V1_1
UPSTREAM = upgrade_note("0.11_to_1.0/object_instantiation_changes.md")
PART_OF = "objects"


def apply(module: Module, project: Project) -> Iterator[Edit | Finding]:
    for node in module.nodes:
        if not isinstance(node, ast.Dict | ast.Call | ast.ClassDef):
            continue
        fields = _fields(module, node)
        if PARAMS in fields and (
            TARGET in fields or any(is_import_path(module.text_of(fields.get(key))) for key in CLASS_KEYS)
        ):
            problem = "this looks like an object with `params`, which today's instantiate does not unpack"
            yield module.finding(
                node, problem, f"if it is one, write `{TARGET}` with the arguments beside it"
            )


def _fields(module: Module, node: ast.Dict | ast.Call | ast.ClassDef) -> dict[str | None, ast.expr | None]:
    if isinstance(node, ast.Dict):
        keys = (key.value if isinstance(key, ast.Constant) else None for key in node.keys)
        return {str(key): value for key, value in zip(keys, node.values, strict=True)}
    if isinstance(node, ast.Call):
        return {each.arg: each.value for each in node.keywords if getattr(node.func, "id", None) == "dict"}
    return {module.code(each.target): each.value for each in node.body if isinstance(each, ast.AnnAssign)}

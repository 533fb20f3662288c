"""Reports an old-style object that is written in Python, as a dict or a dataclass."""

import ast
import re
from collections.abc import Iterator

from cfgkit.legacy.model.objects import is_import_path
from cfgkit.legacy.model.sites import CLASS_KEYS, PARAMS, TARGET
from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.classes import own_fields
from cfgkit.migrate.read.python.module import last_name, literal_text
from cfgkit.releases import Release, upgrade_note


@rule(
    changed_in=Release.V1_1,
    upstream=upgrade_note("0.11_to_1.0/object_instantiation_changes.md"),
    part_of="objects",
)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    constants = scope.project.program.constants
    for module in scope.modules(PARAMS):
        if not re.search(
            r"""_target_|\b(class|cls|target)["']?\s*[:=]\s*(str\s*=\s*)?["'A-Z]""", module.text
        ):
            continue
        index = module.index
        nodes: list[ast.Dict | ast.Call | ast.ClassDef] = [
            *index.of_type(ast.Dict),
            *index.calls,
            *index.of_type(ast.ClassDef),
        ]
        for node in nodes:
            fields = _fields(node)
            names = (constants.text(module, fields.get(key)) for key in CLASS_KEYS)
            if PARAMS in fields and (TARGET in fields or any(map(is_import_path, names))):
                problem = "this looks like an object with `params`, which today's instantiate does not unpack"
                yield module.finding(
                    node, problem, f"if it is one, write `{TARGET}` with the arguments beside it"
                )


def _fields(node: ast.Dict | ast.Call | ast.ClassDef) -> dict[str | None, ast.expr | None]:
    if isinstance(node, ast.Dict):
        return dict(zip(map(literal_text, node.keys), node.values, strict=True))
    if isinstance(node, ast.Call):
        return {each.arg: each.value for each in node.keywords if last_name(node.func) == "dict"}
    return {name: each.value for name, each in own_fields(node).items()}

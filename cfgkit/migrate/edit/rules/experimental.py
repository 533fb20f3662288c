"""`compose` and `initialize` come from `hydra`, no longer from `hydra.experimental`."""

import ast
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.changes import Patch
from cfgkit.migrate.edit import python_text
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.module import Module
from cfgkit.releases import Release, upgrade_note

_MOVED = ("compose", "initialize", "initialize_config_dir", "initialize_config_module")


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/breaking_changes.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for module in scope.modules("hydra.experimental", "import experimental"):
        for node in module.index.of_type(ast.ImportFrom):
            moved = [alias.name in _MOVED for alias in node.names]
            if node.module == "hydra.experimental" and all(moved):
                yield _drop(module, node)
            elif node.module == "hydra.experimental" and (any(moved) or node.names[0].name == "*"):
                problem = "some of these names have left hydra.experimental"
                yield module.finding(node, problem, "import compose and initialize from hydra")
        for alias in module.index.of_type(ast.alias):
            if alias.name == "hydra.experimental" and "experimental.callback" not in module.text:
                yield _drop(module, alias)
        for use in (each for name in _MOVED for each in module.index.attributes.get(name, ())):
            if module.qualified(use.value) != "hydra.experimental":
                continue
            if isinstance(use.value, ast.Attribute):
                yield module.edit(module.span(use.value.value).end, module.span(use.value).end)
            elif "hydra.experimental as" not in module.text:
                name, importing = python_text.imported(module, "hydra", use.attr)
                yield from (module.replace(use, name), *importing)


def _drop(module: Module, node: ast.ImportFrom | ast.alias) -> Patch:
    end = module.text.index("experimental", module.span(node).start) + len("experimental")
    return module.edit(module.text.rindex(".", 0, end), end)

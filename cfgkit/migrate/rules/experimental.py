"""`compose` and `initialize` come from `hydra`, no longer from `hydra.experimental`."""

import ast
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.migrate.project import Project
from cfgkit.migrate.python.module import Module
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax.edits import Edit

CHANGED_IN = Release.V1_2
KEPT_BY_VERSION_BASE = True
UPSTREAM = upgrade_note("1.3_to_1.4/prepare_for_1_4.md")
_MOVED = ("compose", "initialize", "initialize_config_dir", "initialize_config_module")


def apply(module: Module, project: Project) -> Iterator[Edit | Finding]:
    uses_callbacks = "experimental.callback" in module.text
    for node in module.nodes:
        if isinstance(node, ast.ImportFrom) and node.module == "hydra.experimental":
            moved = [alias.name in _MOVED for alias in node.names]
            if all(moved):
                yield _drop(module, node)
            elif any(moved) or node.names[0].name == "*":
                problem = "some of these names have left hydra.experimental"
                yield module.finding(node, problem, "import compose and initialize from hydra")
        elif isinstance(node, ast.alias) and node.name == "hydra.experimental" and not uses_callbacks:
            yield _drop(module, node)
        elif (
            isinstance(node, ast.Attribute)
            and node.attr in _MOVED
            and module.qualified(node.value) == "hydra.experimental"
        ):
            if isinstance(node.value, ast.Attribute):
                yield Edit(module.span(node.value.value).end, module.span(node.value).end)
            elif "hydra.experimental as" not in module.text:
                yield module.finding(
                    node, f"`{node.attr}` has left hydra.experimental", f"write hydra.{node.attr}"
                )


def _drop(module: Module, node: ast.ImportFrom | ast.alias) -> Edit:
    end = module.text.index("experimental", module.span(node).start) + len("experimental")
    return Edit(module.text.rindex(".", 0, end), end)

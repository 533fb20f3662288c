"""Reports `hydra._internal`, and other names that Hydra and OmegaConf have dropped."""

import ast
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.migrate.project import Project
from cfgkit.migrate.python.module import Module
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax.edits import Edit

CHANGED_IN = Release.V1_4
UPSTREAM = upgrade_note("1.3_to_1.4/breaking_changes.md")
_GONE = {
    "hydra._internal": "it is private and has changed, so use the public API",
    "hydra.plugins.common": "use hydra.core.hydra_config.HydraConfig.get()",
    "hydra.types.ObjectConf": "use a dataclass with a `_target_` field",
    "hydra.types.TargetConf": "use a dataclass with a `_target_` field",
    "omegaconf.OmegaConf.is_none": "compare the value with None",
}
_METHODS = ("select", "save", "to_container", "is_missing", "update_node", "is_empty")


def apply(module: Module, project: Project) -> Iterator[Edit | Finding]:
    for node in module.nodes:
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.Attribute) and module.qualified(node) in _GONE:
            names = [module.qualified(node)]
        else:
            continue
        for gone, remedy in _GONE.items():
            if any(f"{name}.".startswith(f"{gone}.") for name in names):
                yield module.finding(node, f"the code relies on `{gone}`", remedy)
    for call in module.calls:
        method = call.func
        if (
            isinstance(method, ast.Attribute)
            and method.attr in _METHODS
            and project.flow.value(module, method.value).places
        ):
            yield module.finding(
                call, f"configs no longer have `.{method.attr}()`", "use OmegaConf's function for it"
            )

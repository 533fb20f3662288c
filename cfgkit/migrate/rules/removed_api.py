"""Reports names that Hydra and OmegaConf have dropped, and private ones that may have changed."""

import ast
import re
from collections.abc import Iterator

from cfgkit._compat.private_names import PRIVATE_MODULES, UNCHANGED_PRIVATE_NAMES
from cfgkit.errors import Finding
from cfgkit.legacy.rule import rule
from cfgkit.migrate.python.module import Module, last_name
from cfgkit.migrate.scope import CodeOutput, Scope
from cfgkit.releases import Release, upgrade_note

_GONE = {
    "hydra.plugins.common": "use hydra.core.utils, or hydra.core.hydra_config",
    "hydra.types.ObjectConf": "use a dataclass with a `_target_` field",
    "hydra.types.TargetConf": "use a dataclass with a `_target_` field",
    "hydra.experimental.callbacks.PickleJobInfoCallback": "save what you need in a callback of your own",
    "omegaconf.OmegaConf.is_none": "compare the value with None",
    "omegaconf.OmegaConf.is_optional": "look at the dataclass's annotation",
    "omegaconf.OmegaConf.get_resolver": "use OmegaConf.has_resolver",
    "omegaconf.OmegaConf.empty": "use OmegaConf.create()",
    "omegaconf.OmegaConf.from_string": "use OmegaConf.create",
    "omegaconf.OmegaConf.from_dict": "use OmegaConf.create",
    "omegaconf.OmegaConf.from_list": "use OmegaConf.create",
    "omegaconf.OmegaConf.from_filename": "use OmegaConf.load",
    "omegaconf.OmegaConf.from_file": "use OmegaConf.load",
    "omegaconf.Config": "use omegaconf.Container",
}
_LAST_NAMES = "|".join(name.rpartition(".")[2] for name in _GONE)
_MAY_BE_REMOVED = re.compile(rf"\.(_internal|{_LAST_NAMES})\b")  # spares most files a closer look
_METHODS = {
    name: f"OmegaConf.{name}(cfg, …)" for name in ("select", "save", "to_container", "is_missing", "update")
}
_METHODS |= {
    "update_node": "OmegaConf.update(cfg, …)",
    "is_empty": "len(cfg) == 0",
    "merge_from": "cfg.merge_with(…)",
}
_METHODS |= {"get_full_key": "the key itself", "get_node": "cfg[key]"}


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/breaking_changes.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for module in scope.modules("_internal", "omegaconf", "hydra.types", "hydra.plugins", "PickleJobInfo"):
        for node, name in _used_names(module):
            for gone, remedy in _GONE.items():
                if f"{name}.".startswith(f"{gone}.") and not name.endswith("HydraConfig"):
                    yield module.finding(node, f"`{gone}` is gone", remedy)
            is_private = any(name.startswith(f"{each}.") for each in PRIVATE_MODULES)
            if is_private and not any(f"{name}.".startswith(f"{each}.") for each in UNCHANGED_PRIVATE_NAMES):
                problem = "this uses a private part of Hydra or OmegaConf, which may be gone or changed"
                yield module.finding(
                    node, problem, "check it against the new release, or use the public API", name
                )
    if any(configs.tree.release < Release.V1_1 for configs in scope.configs):
        yield from _report_methods(scope)


def _used_names(module: Module) -> Iterator[tuple[ast.stmt | ast.expr, str]]:
    has_modules = False  # whose members are reached with a dot
    for each in module.all_imports:
        if each.packages & {"hydra", "omegaconf"}:
            yield each.statement, each.loads
            has_modules = True
    if has_modules and ("_utils." in module.text or _MAY_BE_REMOVED.search(module.text)):
        for node in module.index.of_type(ast.Attribute):
            if not isinstance(module.parent(node), ast.Attribute):
                yield node, module.qualified(node)


def _report_methods(scope: Scope) -> Iterator[Finding]:
    for module, node, _, _ in scope.project.reading.exits():
        method = module.parent(node)
        call, name = module.call_of(method) if isinstance(method, ast.Attribute) else None, last_name(method)
        if call and name in _METHODS and (name != "update" or len(call.args) == 2):
            yield module.finding(node, f"configs no longer have this `.{name}()`", f"use {_METHODS[name]}")

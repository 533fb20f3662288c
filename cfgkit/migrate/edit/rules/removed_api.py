"""Reports names that Hydra and OmegaConf have dropped, and private ones that may have changed."""

import ast
import re
from collections.abc import Iterator

from cfgkit._compat.private_names import UNCHANGED_PRIVATE_NAMES
from cfgkit.errors import Finding
from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.module import Module, last_name
from cfgkit.releases import Release, Trait, upgrade_note

_GONE = {
    "hydra.plugins.common": "use hydra.core.utils, or hydra.core.hydra_config",
    "hydra.types.ObjectConf": "use a dataclass with a `_target_` field",
    "hydra.types.TargetConf": "use a dataclass with a `_target_` field",
    "hydra.experimental.callbacks.PickleJobInfoCallback": "save what you need in a callback of your own",
    "hydra.version.base_at_least": "drop the test, which is always true on Hydra 1.4",
    "hydra.version.Hydra14MigrationWarning": "drop the filter for it",
    "hydra.types.MISSING": "import MISSING from omegaconf",
    "hydra.main.HydraConfig": "import it from hydra.core.hydra_config",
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
_SUSPECT = rf"\.(({_LAST_NAMES})\b|_[A-Za-z])"
_RENAMED = re.compile(r"(hydra|omegaconf).* as ")
_PRIVATE = re.compile(r"(hydra|omegaconf)\b[\w.]*\._[A-Za-z]")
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
    for module in scope.modules("hydra", "omegaconf"):
        for node, name in _used_names(module):
            for gone, remedy in _GONE.items():
                if f"{name}.".startswith(f"{gone}.") and not name.endswith("HydraConfig"):
                    yield module.finding(node, f"`{gone}` is gone", remedy)
            is_private = bool(_PRIVATE.match(name))
            if is_private and not any(f"{name}.".startswith(f"{each}.") for each in UNCHANGED_PRIVATE_NAMES):
                problem = "this uses a private part of Hydra or OmegaConf, which may be gone or changed"
                yield module.finding(
                    node, problem, "check it against the new release, or use the public API", name
                )
    if any(not configs.tree.release.has(Trait.INDEPENDENT_NODES) for configs in scope.configs):
        yield from _report_methods(scope)


def _used_names(module: Module) -> Iterator[tuple[ast.stmt | ast.expr, str]]:
    loads = [name for name in module.loads if name.partition(".")[0] in ("hydra", "omegaconf")]
    # Most files need no closer look.
    owners = "|".join(
        {"hydra", "omegaconf", *(name.rpartition(".")[2].strip("*") or "hydra" for name in loads)}
    )
    in_text = loads and (
        re.search(rf"\b({owners})[\w.]*{_SUSPECT}", module.text) or _RENAMED.search(module.import_lines)
    )
    if not (in_text or any(re.search(_SUSPECT, name) for name in loads)):
        return
    yield from (
        (each.statement, each.loads) for each in module.all_imports if each.packages & {"hydra", "omegaconf"}
    )
    for node in module.index.of_type(ast.Attribute) if in_text else ():
        if not isinstance(module.parent(node), ast.Attribute):
            yield node, module.qualified(node)


def _report_methods(scope: Scope) -> Iterator[Finding]:
    for module, node, _, _ in scope.project.reading.exits():
        method = module.parent(node)
        call, name = module.call_of(method) if isinstance(method, ast.Attribute) else None, last_name(method)
        if call and name in _METHODS and (name != "update" or len(call.args) == 2):
            yield module.finding(node, f"configs no longer have this `.{name}()`", f"use {_METHODS[name]}")

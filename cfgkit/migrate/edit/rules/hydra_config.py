"""`HydraConfig().hydra` becomes `HydraConfig.get()`."""

import ast
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit import python_text
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.module import Module, last_name
from cfgkit.releases import HYDRA_NEWS, Release

_HOME = "hydra.core.hydra_config"
_OLD_HOMES = ("hydra.utils.HydraConfig", "hydra.plugins.common.utils.HydraConfig")


@rule(changed_in=Release.V1_1, upstream=HYDRA_NEWS)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for module in scope.modules("HydraConfig"):
        for node in module.index.of_type(ast.ImportFrom):
            if node.module == "hydra.plugins.common.utils" and [each.name for each in node.names] == [
                "HydraConfig"
            ]:
                start = module.text.index(node.module, module.span(node).start)
                yield module.edit(start, start + len(node.module), _HOME)
        for call in module.index.calls:
            name = module.qualified(call.func).removesuffix(".instance")
            if name in (*_OLD_HOMES, f"{_HOME}.HydraConfig"):
                yield from _rewrite(module, call, name)


def _rewrite(module: Module, call: ast.Call, name: str) -> Iterator[CodeOutput]:
    parent = module.parent(call)
    if not (isinstance(parent, ast.Attribute) and parent.attr == "hydra" and module.is_placed(parent)):
        if last_name(call.func) != "instance" and last_name(parent) not in ("cfg", "set_config", "get"):
            problem = "`HydraConfig()` no longer holds the config"
            yield module.finding(call, problem, "write HydraConfig.get() for HydraConfig().hydra")
        return
    written = module.code(call.func).removesuffix(".instance")
    if name != _OLD_HOMES[1] or "." not in written:
        yield module.replace(parent, f"{written}.get()")
    else:
        spelled, importing = python_text.imported(module, _HOME, "HydraConfig")
        yield from (module.replace(parent, f"{spelled}.get()"), *importing)

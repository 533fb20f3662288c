"""Reports a config that is hashed, and `OmegaConf.create(None)`."""

import ast
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.migrate.python.classes import decorator
from cfgkit.migrate.python.codebase import Variable
from cfgkit.migrate.python.module import (
    Expression,
    Function,
    Module,
    is_constant,
    last_name,
)
from cfgkit.migrate.scope import CodeOutput, Scope
from cfgkit.releases import Release, upgrade_note

CHANGED_IN = Release.V1_4
UPSTREAM = upgrade_note("1.3_to_1.4/breaking_changes.md")


def apply(scope: Scope) -> Iterator[CodeOutput]:
    for where, places in list(scope.project.reading.flow.held.items()):
        if not scope.covers(places) or all(place.is_plain for place in places):
            continue
        if isinstance(where, Variable) and isinstance(where.scope, Function):
            is_parameter = any(isinstance(binding, ast.arg) for binding in where.bindings)
            if is_parameter and decorator(where.scope, "lru_cache", "cache"):
                yield _unhashable(where.module, where.scope)
        elif isinstance(where, Expression):
            call = where.module.call_taking(where.node)
            parent = where.module.parent(where.node)
            is_key = where.node in getattr(parent, "keys", ()) or getattr(parent, "slice", None) is where.node
            if is_key or isinstance(parent, ast.Set) or (call and last_name(call.func) == "hash"):
                yield _unhashable(where.module, where.node)
    for module, call in scope.calls_to("omegaconf.OmegaConf.create"):
        if call.args and is_constant(call.args[0], None):
            problem = "`OmegaConf.create(None)` gave a config, and now gives None"
            yield module.finding(call, problem, "write DictConfig(None) to keep that")


def _unhashable(module: Module, node: ast.expr | ast.stmt) -> Finding:
    return module.finding(
        node,
        "this takes the hash of a config, and configs no longer have one",
        "use OmegaConf.to_yaml(cfg) as the key",
    )

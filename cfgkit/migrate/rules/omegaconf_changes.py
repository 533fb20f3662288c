"""Reports a config that is hashed, an edit through a copy or a reference, and `OmegaConf.create(None)`."""

import ast
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.rule import rule
from cfgkit.migrate.python.classes import decorator
from cfgkit.migrate.python.codebase import Variable
from cfgkit.migrate.python.flow.syntax import UPDATE
from cfgkit.migrate.python.module import Expression, Function, Module, is_constant, last_name
from cfgkit.migrate.python.origins import origins
from cfgkit.migrate.scope import CodeOutput, Scope
from cfgkit.releases import Release, upgrade_note


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/breaking_changes.md"))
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
    yield from _report_shallow_copies(scope)
    yield from _report_updates_through_references(scope)
    for module, call in scope.calls_to("omegaconf.OmegaConf.create"):
        if call.args and any(
            is_constant(node, None) for _, node in origins(scope.project.program, module, call.args[0])
        ):
            problem = "`OmegaConf.create(None)` gave a config, and now gives None"
            yield module.finding(
                call, problem, "if the value can be None, write OmegaConf.create(value or {})"
            )


def _report_shallow_copies(scope: Scope) -> Iterator[Finding]:
    for chain in (chain for chain in scope.chains() if chain.is_write and len(chain.keys) > 1):
        if (
            "copy(" in chain.module.text
            and scope.project.era_of(chain.module).release < Release.V1_1
            and not any(p.is_plain for p in chain.places)
        ):
            sources = (node for _, node in origins(scope.project.program, chain.module, chain.base))
            if any(isinstance(node, ast.Call) and last_name(node.func) == "copy" for node in sources):
                problem = (
                    "a copy of a config used to share its sections with the original, and now has its own"
                )
                yield chain.module.finding(
                    chain.end, problem, "if the original should change too, assign it there"
                )


def _report_updates_through_references(scope: Scope) -> Iterator[Finding]:
    for chain in scope.chains():
        if not (isinstance(chain.end, ast.Call) and chain.module.qualified(chain.end.func) == UPDATE):
            continue
        own_keys = chain.steps.count(chain.end)
        for place in chain.places:
            configs = scope.project.configs[place.folder]
            path = place.child(*chain.keys).path
            alias = configs.sites.alias_above(path, configs.chosen(place.primary))
            if alias and len(alias) > len(path) - own_keys:
                problem = (
                    f"`{'.'.join(alias)}` is a reference: this used to replace it, "
                    "and now changes the node that it refers to"
                )
                yield chain.module.finding(chain.end, problem, "to replace it, assign it a mapping")


def _unhashable(module: Module, node: ast.expr | ast.stmt) -> Finding:
    return module.finding(
        node,
        "this takes the hash of a config, and configs no longer have one",
        "use OmegaConf.to_yaml(cfg) as the key",
    )

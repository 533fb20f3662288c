"""Reports a use of a config that OmegaConf has changed, such as its hash or an edit through a reference."""

import ast
import re
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.classes import decorator
from cfgkit.migrate.read.python.flow.places import ConfigPlace
from cfgkit.migrate.read.python.module import Expression, Module, is_constant, last_name
from cfgkit.migrate.read.python.steps import ANY, UPDATE
from cfgkit.releases import Release, Trait, upgrade_note


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/breaking_changes.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for where, places in list(scope.project.reading.flow.held.items()):
        if not scope.covers(places) or all(place.is_plain for place in places):
            continue
        if (
            isinstance(where, Expression)
            and _is_hashed(*where, scope)
            and _is_a_section(*where, places, scope)
        ):
            yield _unhashable(*where)
        if isinstance(where, Expression):
            yield from _report_indexing(*where, scope)
    for module, call in scope.calls_to("omegaconf.OmegaConf.get_type"):
        test = module.parent(call)
        if isinstance(test, ast.Compare) and is_constant(test.comparators[0], None):
            problem = "`OmegaConf.get_type` gave None for a null section, and now gives NoneType"
            yield module.finding(call, problem, "compare the value itself with None")
    yield from _report_shallow_copies(scope)
    yield from _report_early_resolving(scope)
    yield from _report_updates_through_references(scope)
    for module, call in scope.calls_to("omegaconf.OmegaConf.create"):
        if call.args and any(
            is_constant(node, None)
            for _, node in scope.project.program.graph.written_origins(module, call.args[0])
        ):
            problem = "`OmegaConf.create(None)` gave a config, and now gives None"
            yield module.finding(
                call, problem, "if the value can be None, write OmegaConf.create(value or {})"
            )


def _report_indexing(module: Module, node: ast.expr, scope: Scope) -> Iterator[Finding]:
    user = module.parent(node)
    bounds = user.slice if isinstance(user, ast.Subscript) else None
    if (
        isinstance(bounds, ast.Slice)
        and isinstance(bounds.step, ast.UnaryOp)
        and (bounds.lower or bounds.upper)
    ):
        problem = "a backward slice of a config's list gave other items than Python's, and now gives the same"
        yield module.finding(node, problem, "check which items you need")
    call = module.call_of(user) if last_name(user) == "items" else None
    was_a_list = not scope.project.era_of(module).release.has(Trait.ITEM_VIEWS)
    outer = module.parent(call) if call else None
    is_added = isinstance(getattr(outer, "op", None), ast.Add)
    if call and was_a_list and (is_added or getattr(outer, "slice", call) is not call):
        yield module.finding(call, "`items()` of a config was a list, and is now a view", "wrap it in list()")


def _is_hashed(module: Module, node: ast.expr, scope: Scope) -> bool:
    parent, call = module.parent(node), module.call_taking(node)
    if call:
        callees = scope.project.program.calls.callees(module, call.func).definitions
        is_hash = isinstance(call.func, ast.Name) and call.func.id == "hash"
        return is_hash or any(decorator(each.node, "lru_cache", "cache") for each in callees)
    return (
        node in getattr(parent, "keys", ())
        or getattr(parent, "slice", None) is node
        or isinstance(parent, ast.Set)
    )


def _is_a_section(module: Module, node: ast.expr, places: set[ConfigPlace], scope: Scope) -> bool:
    """A key that is a section in one option and a word in another is hashed as the word."""
    reading = scope.project.reading
    values = [value for place in places for value in reading.shapes.values(place)]
    is_always = all(isinstance(value, dict | list) for value in values) and not any(
        ANY in p.path for p in places
    )
    return is_always and reading.is_as_composed(module, node)


def _report_shallow_copies(scope: Scope) -> Iterator[Finding]:
    for chain in (chain for chain in scope.chains() if chain.is_write and len(chain.keys) > 1):
        if (
            "copy(" in chain.module.text
            and not scope.project.era_of(chain.module).release.has(Trait.INDEPENDENT_NODES)
            and not any(p.is_plain for p in chain.places)
        ):
            sources = (
                node for _, node in scope.project.program.graph.written_origins(chain.module, chain.base)
            )
            if any(isinstance(node, ast.Call) and last_name(node.func) == "copy" for node in sources):
                problem = (
                    "a copy of a config used to share its sections with the original, and now has its own"
                )
                yield chain.module.finding(
                    chain.end, problem, "if the original should change too, assign it there"
                )


def _report_early_resolving(scope: Scope) -> Iterator[Finding]:
    """Most `???` are given at the start, so it takes a command line of the project that leaves one open."""
    reading = scope.project.reading
    for module, call in scope.calls_to("omegaconf.OmegaConf.resolve"):
        earlier = (c for c in reading.chains if c.module is not module or c.end.lineno < call.lineno)
        filled = {".".join(p.child(*c.keys).path) for c in earlier if c.is_write for p in c.places}
        for place in reading.flow.places(module, call.args[0]) if call.args else ():
            lines = scope.project.configs[place.folder].tree.settings.command_lines
            written = str([site.data for site in reading.shapes.sites_within(place)])
            for key in sorted(set(re.findall(r"\$\{(\w[\w.]*)\}", written)) - filled):
                values = reading.shapes.values(place._replace(path=tuple(key.split("."))))
                is_left_open = any(f"{key}=" not in " ".join(line.arguments) for line in lines)
                if is_left_open and values and all(each == "???" for each in values):
                    problem = (
                        f"`resolve` made a reference to `{key}` a ??? too, and now raises while that is ???"
                    )
                    yield module.finding(call, problem, f"give `{key}` a value first, or make it null")
                    break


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

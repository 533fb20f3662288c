"""A call that relies on how `instantiate` used to work calls `hydra_compat.instantiate` instead."""

import ast
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.model.sites import TARGET, Site
from cfgkit.legacy.rule import rule
from cfgkit.migrate.instantiation.needs import Needs
from cfgkit.migrate.instantiation.support import use_support_module
from cfgkit.migrate.python.flow.holders import function_around
from cfgkit.migrate.python.flow.places import is_not_recursive
from cfgkit.migrate.python.flow.syntax import COMPAT_MODULE, INSTANTIATE, instantiate_calls
from cfgkit.migrate.python.module import Function, Module, argument, is_constant, last_name
from cfgkit.migrate.scope import CodeOutput, Scope
from cfgkit.releases import Release, upgrade_note

# An `except` with only these names needs no finding at the call. The last two are parts of a dotted name.
_UNAFFECTED = {
    "Exception",
    "BaseException",
    "KeyboardInterrupt",
    "SystemExit",
    "InstantiationException",
    "hydra",
    "errors",
}


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/instantiate_resolution.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    project, needs = scope.project, Needs(scope.project)
    replaced: dict[Module, dict[ast.expr, str]] = {}
    for module, call in instantiate_calls(project.program.codebase):
        release = needs.release(module, call)
        if release == Release.V1_4:
            continue
        if release > Release.V1_0:
            sites = [
                site for place in needs.places(module, call) for site in project.reading.shapes.sites(place)
            ]
            yield from _report_plain_node(module, call, sites)
        if release > Release.V0_11:
            yield from _report_handlers(module, call)
            function_with_call = function_around(module, call)
            for caller in project.program.calls.callers(function_with_call) if function_with_call else ():
                yield from (
                    _report_handlers(caller.module, caller.call)
                    if caller.call and "except" in caller.module.text
                    else ()
                )
        if function := needs.replacement(module, call):
            replaced.setdefault(module, {})[call.func] = function
    for module in scope.modules("instantiate"):
        for node in _handed_on(module):  # its calls cannot be seen, so any of them may need the old one
            replaced.setdefault(module, {})[node] = "instantiate"
    for module in scope.modules("InstantiationException"):
        handlers = module.index.of_type(ast.ExceptHandler)
        yield from (
            _unwrapped(module, each)
            for each in handlers
            if each.type and "InstantiationException" in module.code(each.type)
        )
    yield from use_support_module(project, replaced)


def _handed_on(module: Module) -> Iterator[ast.expr]:
    """As in `build = instantiate` and `partial(instantiate, …)`."""
    if (
        any(each.target.startswith("hydra") for each in module.all_imports)
        and module.path.stem != COMPAT_MODULE
    ):
        nodes: list[ast.expr] = [
            *module.index.names.get("instantiate", ()),
            *module.index.attributes.get("instantiate", ()),
        ]
        for node in (node for node in nodes if module.qualified(node) in INSTANTIATE):
            if not (module.call_of(node) or isinstance(module.parent(node), ast.Attribute)):
                yield node


def _unwrapped(module: Module, node: ast.expr | ast.ExceptHandler) -> Finding:
    problem = "an error in a constructor was wrapped in InstantiationException, and now keeps its own type"
    return module.finding(node, problem, "check which `except` should catch it")


def _report_plain_node(module: Module, call: ast.Call, sites: list[Site]) -> Iterator[Finding]:
    is_flat = is_constant(argument(call, "_recursive_"), False) or any(map(is_not_recursive, sites))
    holds_objects = any(
        isinstance(value, dict) and TARGET in value for site in sites for value in site.data.values()
    )
    # One of them may be the `_target_`.
    has_arguments = any(each.arg != "_recursive_" for each in call.keywords)
    if is_flat and holds_objects and not has_arguments and not any(TARGET in site.data for site in sites):
        problem = (
            "with `_recursive_: false` and no `_target_`, "
            "the objects in this node were still built, and now are not"
        )
        yield module.finding(call, problem, "move `_recursive_: false` into each of them")


def _report_handlers(module: Module, call: ast.Call) -> Iterator[Finding]:
    inside: ast.AST = call
    for block in module.ancestors(call):
        if isinstance(block, Function):
            return
        if isinstance(block, ast.Try) and inside in block.body:
            caught = [
                last_name(each)
                for handler in block.handlers
                if handler.type
                for each in ast.walk(handler.type)
            ]
            if set(filter(None, caught)) - _UNAFFECTED:
                yield _unwrapped(module, call)
                return
        inside = block

"""A resolver from `OmegaConf.register_resolver` is still cached, and still given text."""

import ast
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.changes import Patch
from cfgkit.migrate.decide.objects_in_code import REGISTER_NEW, REGISTER_OLD
from cfgkit.migrate.edit.call_arguments import NewArgument
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.module import Function, Module, argument, last_name
from cfgkit.releases import OMEGACONF_NEWS, Release, Trait

_LEGACY = "omegaconf.OmegaConf.legacy_register_resolver"


@rule(changed_in=Release.V1_4, upstream=OMEGACONF_NEWS)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    leaves_1_3 = scope.project.target.is_only
    for module in scope.modules(".register_resolver"):
        for node in module.index.attributes.get("register_resolver", ()):
            is_stored = isinstance(module.parent(node), ast.Assign) and isinstance(node.ctx, ast.Load)
            if is_stored and module.qualified(node) == REGISTER_OLD:
                problem = (
                    "resolvers that were registered this way got their arguments as text, and were cached"
                )
                yield module.finding(node, problem, "call it by its own name, and migrate again")
    for module, call in scope.calls_to(REGISTER_OLD, REGISTER_NEW, _LEGACY):
        name, resolver = module.qualified(call.func), argument(call, "resolver", 1)
        if name == REGISTER_OLD and len(call.args) + len(call.keywords) > 2:
            continue  # with options, it is OmegaConf 2.4's function of that name
        if name == REGISTER_NEW:
            yield from _todays_function(module, call) if leaves_1_3 else ()
        elif (
            resolver is None or isinstance(resolver, ast.Starred) or not isinstance(call.func, ast.Attribute)
        ):
            problem = "this resolver got its arguments as text, and was cached"
            yield module.finding(
                call, problem, "use register_new_resolver(..., use_cache=True), and apply str()"
            )
        elif name == REGISTER_OLD and not scope.project.era_of(module).release.has(Trait.TYPED_RESOLVERS):
            # The rule `resolver-arguments` has quoted whatever would not come back as the same text.
            yield from (
                _todays_function(module, call)
                if leaves_1_3
                else [_rename(module, call, "register_new_resolver")]
            )
            yield from _give_text(module, resolver)
            yield NewArgument(module, call, "use_cache=True")
        else:
            yield _rename(module, call, "legacy_register_resolver")
            if leaves_1_3:
                problem = "this resolver gets its arguments as text, and OmegaConf 2.4 warns about that"
                yield module.finding(call, problem, "make it take typed values, and use register_resolver")


def _rename(module: Module, call: ast.Call, new: str) -> Patch:
    end = module.span(call.func).end
    return module.edit(end - len(last_name(call.func)), end, new)


def _todays_function(module: Module, call: ast.Call) -> Iterator[CodeOutput]:
    yield _rename(module, call, "register_resolver")
    yield NewArgument(module, call, 'annotation_validation="off"')


def _give_text(module: Module, resolver: ast.expr) -> list[Patch]:
    if isinstance(resolver, ast.Lambda) and not ast.unparse(resolver.args):
        return []
    may_be_rebound = any(isinstance(node, ast.For | Function) for node in module.ancestors(resolver))
    if isinstance(resolver, ast.Name) and not may_be_rebound:
        return module.wrap(resolver, "lambda *args: ", "(*map(str, args))")
    # As a default, the resolver is evaluated once and right away, as it used to be.
    before, after = "lambda *args, _call=", ": _call(*map(str, args))"
    return (
        module.wrap(resolver, f"{before}(", f"){after}")
        if isinstance(resolver, ast.Lambda)
        else module.wrap(resolver, before, after)
    )

"""`instantiate` gets `_recursive_=False` where the code passes it a config that holds an object."""

import ast
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.rule import rule
from cfgkit.migrate.decide.instantiation.needs import AS_IN_1_0, Needs
from cfgkit.migrate.edit.call_arguments import NewArgument
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.module import Module, argument
from cfgkit.migrate.read.python.steps import COMPAT_MODULE, instantiate_calls
from cfgkit.releases import HYDRA_NEWS, Release, Trait


@rule(changed_in=Release.V1_1, upstream=HYDRA_NEWS, part_of="objects")
def apply(scope: Scope) -> Iterator[CodeOutput]:
    needs = Needs(scope.project)
    for module, call in instantiate_calls(scope.project.program.codebase):
        release = needs.release(module, call)
        if release.has(Trait.RECURSIVE_INSTANTIATE) or COMPAT_MODULE in module.qualified(call.func):
            continue
        is_replaced = "instantiate" not in scope.project.skip and needs.replacement(module, call) == AS_IN_1_0
        if needs.passes_an_object(module, call) and not argument(call, "_recursive_") and not is_replaced:
            yield NewArgument(module, call, "_recursive_=False")
        if not release.has(Trait.FLAT_ARGUMENTS):
            yield from _report_stored_keywords(module, call, needs, scope)


def _may_follow(module: Module, call: ast.Call, other_module: Module, other: ast.Call) -> bool:
    in_one_function = other_module is module and next(module.index.scopes(call)) is next(
        module.index.scopes(other)
    )
    return not in_one_function or other.lineno > call.lineno


def _report_stored_keywords(module: Module, call: ast.Call, needs: Needs, scope: Scope) -> Iterator[Finding]:
    reading, places = scope.project.reading, needs.places(module, call)
    for name in filter(
        None, (each.arg for each in call.keywords if each.arg not in ("config", "_recursive_"))
    ):
        paths = {(*path, "params", name) for place in places for path in reading.shapes.nodes(place)}
        is_read = any(
            place.path + chain.keys in paths
            for chain in reading.chains
            for place in chain.places
            if not chain.is_write
        )
        texts = (document.text for configs in scope.configs for document in configs.tree.documents.values())
        is_referred_to = any("${" + ".".join(path) + "}" in text for text in texts for path in paths)
        others = (
            each
            for each in instantiate_calls(scope.project.program.codebase)
            if _may_follow(module, call, *each)
        )
        is_built_again = any(needs.places(*each) & places and not argument(each[1], name) for each in others)
        if is_read or is_referred_to or is_built_again:
            problem = (
                f"0.11's instantiate also stored `{name}` in the config, "
                "which is used later, and today's does not"
            )
            yield module.finding(call, problem, f"assign `{name}` to the config before this call")

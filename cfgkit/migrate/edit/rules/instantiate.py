"""A call of `instantiate` becomes `hydra_compat.instantiate`, unless it certainly works the same."""

import ast
import re
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.rule import rule
from cfgkit.migrate.decide.instantiation.needs import Needs
from cfgkit.migrate.edit.compat_module import use_support_module
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.codebase import function_around
from cfgkit.migrate.read.python.module import Function, Module, last_name
from cfgkit.migrate.read.python.steps import COMPAT_MODULE, INSTANTIATE, instantiate_calls
from cfgkit.releases import Release, Trait, upgrade_note

_MOCK = re.compile(r"""(?:patch(?:\.object)?|setattr)\((?![^)]*hydra_compat)[^()]*[."']instantiate["']""")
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
        if release.has(Trait.LAZY_INSTANTIATE) or COMPAT_MODULE in project.program.codebase.full_name(
            module, call.func
        ):
            continue
        if function := needs.replacement(module, call):
            replaced.setdefault(module, {})[call.func] = function
        elif release.has(Trait.FLAT_ARGUMENTS) and (around := function_around(module, call)):
            for caller in project.program.calls.callers(around):
                yield from _report_handlers(caller.module, caller.call) if caller.call else ()
    for module in scope.modules("instantiate"):
        for node in _handed_on(module):  # its calls cannot be seen, so any of them may need the old one
            replaced.setdefault(module, {})[node] = "instantiate"
    yield from use_support_module(project, replaced)
    for module in scope.modules("patch", "setattr") if replaced else ():
        for mock in _MOCK.finditer(module.text) if module.path.stem != COMPAT_MODULE else ():
            problem = f"this replaces `instantiate`, and the calls now go through {COMPAT_MODULE}"
            yield module.source.finding(mock.start(), problem, f"replace {COMPAT_MODULE}'s function")


def _handed_on(module: Module) -> Iterator[ast.expr]:
    """As in `build = instantiate` and `partial(instantiate, …)`."""
    if "hydra" in module.import_lines and module.path.stem != COMPAT_MODULE:
        nodes: list[ast.expr] = [
            *module.index.names.get("instantiate", ()),
            *module.index.attributes.get("instantiate", ()),
        ]
        for node in (node for node in nodes if module.qualified(node) in INSTANTIATE):
            if not (module.call_of(node) or isinstance(module.parent(node), ast.Attribute)):
                yield node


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
                problem = "a constructor's error was an InstantiationException, and now keeps its own type"
                yield module.finding(call, problem, "check which `except` should catch it")
                return
        inside = block

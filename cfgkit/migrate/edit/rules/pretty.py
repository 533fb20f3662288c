"""`cfg.pretty()` becomes `OmegaConf.to_yaml(cfg)`, with its import."""

import ast
import re
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit import python_text
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.bindings import assigned_value
from cfgkit.migrate.read.python.classes import Unnamed
from cfgkit.migrate.read.python.module import Module
from cfgkit.migrate.read.python.steps import step_of
from cfgkit.releases import OMEGACONF_NEWS, Release


@rule(changed_in=Release.V1_1, upstream=OMEGACONF_NEWS)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for module in scope.modules("pretty"):
        for method in module.index.attributes.get("pretty", ()):
            call = module.call_of(method)
            if call is None or module.qualified(method.value):
                continue  # a function of some library
            bracket = module.text.find("(", module.span(method).end) + 1
            opening = re.search(r"\s*\.\s*pretty\s*\($", module.text[:bracket][-200:])
            if (
                _is_config(module, method.value, scope)
                and opening
                and len(call.args) < 2
                and module.is_placed(call)
            ):
                name, importing = python_text.imported(module, "omegaconf", "OmegaConf")
                start, end = module.span(call)
                yield from importing
                yield module.edit(start, start, f"{name}.to_yaml(", owner=end)
                yield module.edit(
                    bracket - len(opening[0]),
                    bracket,
                    ", resolve=" if call.args else ", " if call.keywords else "",
                )
            elif scope.project.program.classes.class_of(module, method.value) is Unnamed.UNKNOWN:
                problem = "`.pretty()` is gone from configs, and this may be one"
                yield module.finding(call, problem, "if so, write OmegaConf.to_yaml(...)")


def _is_config(module: Module, node: ast.expr, scope: Scope) -> bool:
    program, reading = scope.project.program, scope.project.reading
    if reading.flow.places(module, node):
        return not program.classes.methods_named("pretty") or reading.is_certain(module, node)
    if isinstance(node, ast.Call) and module.qualified(node.func).startswith("omegaconf."):
        return True
    variable = program.codebase.variable(module, node)
    if variable and variable.bindings:
        kinds = [
            getattr(each, "annotation", None) or _called(variable.module, each) for each in variable.bindings
        ]
        return all(kind and variable.module.qualified(kind).startswith("omegaconf.") for kind in kinds)
    step = step_of(node, module)
    return step is not None and _is_config(module, step[0], scope)


def _called(module: Module, target: ast.AST) -> ast.expr | None:
    value = assigned_value(module, target)
    return value.func if isinstance(value, ast.Call) else None

"""A tuple that the code puts into a config becomes a list, as OmegaConf used to make it."""

import ast
import re
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.migrate.changes import Patch
from cfgkit.migrate.python.classes import decorator, own_fields
from cfgkit.migrate.python.codebase import assigned_value
from cfgkit.migrate.python.flow.syntax import MERGE, UPDATE
from cfgkit.migrate.python.module import (
    Module,
)
from cfgkit.migrate.scope import CodeOutput, Scope
from cfgkit.releases import Release, upgrade_note

CHANGED_IN = Release.V1_4
UPSTREAM = upgrade_note("1.3_to_1.4/breaking_changes.md")
_TAKE_DATA = (MERGE, UPDATE, "omegaconf.OmegaConf.create", "omegaconf.DictConfig", "omegaconf.ListConfig")


def apply(scope: Scope) -> Iterator[CodeOutput]:
    for chain in scope.chains():
        is_assigned = chain.is_write and not isinstance(chain.end, ast.Call)
        value = assigned_value(chain.module, chain.end) if is_assigned else None
        outputs = list(_as_lists(chain.module, value, scope)) if value else []
        if not outputs or all(place.is_plain for place in chain.places):
            continue
        if not any(place.is_plain for place in chain.places) and scope.project.reading.is_certain(
            chain.module, chain.base
        ):
            yield from outputs
        else:
            problem = "if this is a config, the tuple used to become a list, and now stays a tuple"
            yield chain.module.finding(chain.end, problem, "assign a list")
    for module, call in scope.calls_to(*_TAKE_DATA):
        yield from (patch for value in call.args for patch in _as_lists(module, value, scope))
    yield from _report_fields(scope)


def _as_lists(module: Module, value: ast.expr, scope: Scope) -> Iterator[Patch]:
    start, end = module.span(value)
    if isinstance(value, ast.Tuple):
        has_brackets = not value.elts or (
            module.span(value.elts[0]).start > start and module.text[end - 1] == ")"
        )
        if has_brackets and module.is_placed(value):
            yield from (module.edit(start, start + 1, "["), module.edit(end - 1, end, "]"))
        else:
            yield from module.wrap(value, "[", "]")
    elif _is_tuple(module, value, scope):
        yield from module.wrap(value, "list(", ")")
    if isinstance(value, ast.Tuple | ast.List | ast.Dict):
        for item in value.values if isinstance(value, ast.Dict) else value.elts:
            yield from _as_lists(module, item, scope)


def _is_tuple(module: Module, value: ast.expr, scope: Scope) -> bool:
    if isinstance(value, ast.Name) and (variable := scope.project.program.codebase.variable(module, value)):
        bound = [assigned_value(variable.module, binding) for binding in variable.bindings]
        return bool(bound) and all(isinstance(each, ast.Tuple) or _makes_a_tuple(each) for each in bound)
    return _makes_a_tuple(value)


def _makes_a_tuple(value: ast.expr | None) -> bool:
    return isinstance(value, ast.Call) and ast.unparse(value.func) == "tuple"


def _report_fields(scope: Scope) -> Iterator[Finding]:
    """Only those that a command line or the code edits. Reading a tuple is the same as reading a list."""
    project = scope.project
    words = " ".join(word.value for launch in project.launches for word in launch.arguments)
    for module in scope.modules("Tuple[", "tuple[") if project.stores else ():
        for cls in (
            node
            for node in module.statements
            if isinstance(node, ast.ClassDef) and decorator(node, "dataclass")
        ):
            for name, field in own_fields(cls).items():
                if not re.search(r"\b[Tt]uple\[", ast.unparse(field.annotation)):
                    continue
                as_a_list = re.compile(
                    rf"\.{name}(\[[^\]\n]*\]\s*[-+*/]?=(?!=)|\.(append|extend|insert|pop|sort)\(|\s*(==|!=|\+)\s*\[)"
                )
                texts = (each.text for each in project.program.codebase.mentioning(f".{name}"))
                if re.search(rf"\b{name}(\.\d|\[\d)", words) or any(map(as_a_list.search, texts)):
                    problem = (
                        f"`{name}` is used as a list, "
                        "and a `Tuple` field is now a tuple that cannot be edited"
                    )
                    yield module.finding(field, problem, "declare it as a `List`")

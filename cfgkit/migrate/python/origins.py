"""Where a value is written in the source, behind names, parameters, attributes and calls."""

import ast
from collections.abc import Iterator

from cfgkit.migrate.python.calls import default_of
from cfgkit.migrate.python.codebase import Definition, Variable, assigned_value
from cfgkit.migrate.python.flow.holders import returns
from cfgkit.migrate.python.flow.syntax import alternatives
from cfgkit.migrate.python.module import Expression, Function, Module
from cfgkit.migrate.python.program import Program

_DEEPEST = 5


def origins(program: Program, module: Module, node: ast.expr, depth: int = 0) -> list[Expression]:
    """The expressions that `node` may get its value from. Where none can be told, that is `node` itself."""
    nearer = list(_one_step_back(program, module, node)) if depth < _DEEPEST else []
    found = (each for where in nearer for each in origins(program, *where, depth + 1))
    return list(dict.fromkeys(found)) or [Expression(module, node)]


def _one_step_back(program: Program, module: Module, node: ast.expr) -> Iterator[Expression]:
    yield from (Expression(module, part) for part in alternatives(node))
    if isinstance(node, ast.Call):
        for callee in program.calls.callees(module, node.func).definitions:
            values = (each.value for each in returns(callee))
            yield from (Expression(callee.module, value) for value in values if value)
    elif variable := program.codebase.variable(module, node):
        for binding in variable.bindings:
            if isinstance(binding, ast.arg):
                yield from _arguments(program, variable)
            else:
                yield Expression(
                    variable.module, assigned_value(variable.module, binding) or _unknown(binding)
                )
    elif isinstance(node, ast.Attribute) and isinstance(
        cls := program.classes.class_of(module, node.value), Definition
    ):
        for home, owner in program.classes.lineage(cls):
            for each in home.index.attributes.get(node.attr, ()):
                value = assigned_value(home, each) if isinstance(each.ctx, ast.Store) else None
                if value and owner in home.ancestors(each):
                    yield Expression(home, value)


def _unknown(place: ast.AST) -> ast.expr:
    return ast.copy_location(ast.Yield(), place)  # an expression of which nothing can be said


def _arguments(program: Program, parameter: Variable) -> Iterator[Expression]:
    module, function = parameter.module, parameter.scope
    if isinstance(function, Function):
        callee = Definition(module, function)
        if default := default_of(function, parameter.name):
            yield Expression(module, default)
        for caller in program.calls.callers(callee):
            passed = program.calls.passed(caller, callee, parameter.name) if caller.call else None
            if passed:
                yield Expression(caller.module, passed)

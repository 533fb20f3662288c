"""What can hold a config between two expressions: a variable, an attribute, or a function's result."""

import ast
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from cfgkit.migrate.python.classes import Unnamed, decorator
from cfgkit.migrate.python.codebase import Definition, Variable
from cfgkit.migrate.python.module import Expression, Function, Module
from cfgkit.migrate.python.program import Program


class Field(NamedTuple):
    cls: Definition  # the most basic class that sets it
    name: str


class Result(NamedTuple):
    function: Definition
    position: int | None = None  # in a returned tuple


Holder = Variable | Field | Result


def is_property(function: Definition) -> bool:
    return bool(decorator(function.node, "property", "cached_property"))


class Holders:
    def __init__(self, program: Program) -> None:
        self._program, self._classes = program, program.classes
        self.field = cache(self._field)
        self.attribute_uses = cache(self._attribute_uses)

    def _field(self, cls: Definition, name: str) -> Field:
        setting = [each for each in self._classes.lineage(cls) if self._sets(each, name)]
        return Field(setting[-1] if setting else cls, name)

    def _sets(self, cls: Definition, name: str) -> bool:
        module = cls.module
        stores = (each for each in module.index.attributes.get(name, ()) if isinstance(each.ctx, ast.Store))
        return cls.node in module.index.bindings(name) or any(cls.node in module.ancestors(e) for e in stores)

    def parameter(self, callee: Definition, name: str) -> Holder:
        if isinstance(callee.node, ast.ClassDef):
            return self.field(callee, name)
        return Variable(callee.module, callee.node, name)

    def named_by(self, module: Module, node: ast.AST) -> list[Holder]:
        """What a name or an attribute certainly refers to."""
        if variable := self._program.codebase.variable(module, node):
            if isinstance(variable.scope, ast.ClassDef):
                return [self.field(Definition(variable.module, variable.scope), variable.name)]
            return [variable]
        cls = self._classes.class_of(module, node.value) if isinstance(node, ast.Attribute) else None
        if not (isinstance(cls, Definition) and isinstance(node, ast.Attribute)):
            return []
        methods = self._program.calls.callees(module, node).definitions
        if properties := [Result(method) for method in methods if is_property(method)]:
            return list(properties)
        if any(self._sets(each, node.attr) for each in self._classes.lineage(cls)):
            return [self.field(cls, node.attr)]
        below = [each for each in self._classes.descendants(cls) if self._sets(each, node.attr)]
        return list({self.field(each, node.attr) for each in below or [cls]})

    def _attribute_uses(self, module: Module, name: str) -> dict[Holder | None, list[Expression]]:
        """Under None are the uses on objects whose class is unknown."""
        found: dict[Holder | None, list[Expression]] = {}
        for node in module.index.attributes.get(name, ()):
            holders: list[Holder | None] = [*self.named_by(module, node)]
            if not holders and self._classes.class_of(module, node.value) is Unnamed.UNKNOWN:
                holders = [None]
            for holder in holders:
                found.setdefault(holder, []).append(Expression(module, node))
        return found

    def uses(self, holder: Holder | None, name: str, *, everywhere: bool) -> Iterator[Expression]:
        """The uses of an attribute. Unless `everywhere`, only in the files of its class's family."""
        if everywhere or not isinstance(holder, Field):
            modules = self._program.codebase.mentioning(f".{name}")
        else:
            family = (holder.cls, *self._classes.descendants(holder.cls))
            modules = list(dict.fromkeys(each.module for each in family if f".{name}" in each.module.text))
        for module in modules:
            yield from self.attribute_uses(module, name).get(holder, ())


def returns(function: Definition) -> list[ast.Return]:
    index = function.module.index
    return [node for node in index.of_type(ast.Return) if next(index.scopes(node)) is function.node]


def function_around(module: Module, node: ast.AST) -> Definition | None:
    scope = next(module.index.scopes(node))
    return Definition(module, scope) if isinstance(scope, Function) else None

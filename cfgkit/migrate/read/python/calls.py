"""Which functions a call reaches, which calls reach a function, and which argument fills which parameter."""

import ast
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from cfgkit.migrate.read.python.classes import Classes, Unnamed, decorator
from cfgkit.migrate.read.python.codebase import Codebase, Definition, Variable
from cfgkit.migrate.read.python.module import Expression, Function, Module, argument, last_name


class Callees(NamedTuple):
    definitions: list[Definition]  # functions, or a dataclass that has no `__init__`
    guessed_name: str = ""  # for a method of an object whose class is unknown


class Caller(NamedTuple):
    module: Module
    call: ast.Call | None  # None where the function is handed on, and not called


def is_partial(module: Module, call: ast.Call) -> bool:
    return bool(call.args) and module.qualified(call.func) == "functools.partial"


def default_of(function: Function, name: str) -> ast.expr | None:
    positional = [*function.args.posonlyargs, *function.args.args]
    pairs = [
        *zip(reversed(positional), reversed(function.args.defaults), strict=False),
        *zip(function.args.kwonlyargs, function.args.kw_defaults, strict=True),
    ]
    return next((default for parameter, default in pairs if parameter.arg == name), None)


class Calls:
    def __init__(self, codebase: Codebase, classes: Classes) -> None:
        self._codebase, self._classes = codebase, classes
        self.callees = cache(self._callees)
        self.callers = cache(self._callers)
        self._uses_of_method = cache(self._find_uses_of_method)

    def _callees(self, module: Module, function: ast.expr) -> Callees:
        """`function` is the expression that is called."""
        if named := self._codebase.definition(module, function):
            return Callees(self.entered(named))
        if isinstance(function, ast.Name) and function.id == "cls":
            cls = self._classes.class_of(module, function)
            return Callees(self.entered(cls) if isinstance(cls, Definition) else [])
        if not isinstance(function, ast.Attribute):
            return Callees([])
        receiver, name = function.value, function.attr
        if isinstance(receiver, ast.Call) and last_name(receiver.func) == "super":
            around = self._classes.around(module, function)
            method = self._classes.method(around, name, inherited_only=True) if around else None
            return Callees([method] if method else [])
        cls = self._classes.class_of(module, receiver)
        if not isinstance(cls, Definition):
            return Callees([], name if cls is Unnamed.UNKNOWN else "")
        methods = [self._classes.method(cls, name)]
        if not self._codebase.definition(module, receiver):  # an instance may be one of a subclass
            methods += [self._classes.own_method(each, name) for each in self._classes.descendants(cls)]
        return Callees([method for method in methods if method])

    def entered(self, called: Definition) -> list[Definition]:
        """What receives the arguments when a function or a class is called."""
        if not isinstance(called.node, ast.ClassDef):
            return [called]
        if not self._classes.own_method(called, "__init__") and decorator(called.node, "dataclass"):
            return [called]
        constructor = self._classes.method(called, "__init__")
        return [constructor] if constructor else [called] if self._classes.fields(called) else []

    def parameters(self, callee: Definition) -> tuple[list[str], list[str]]:
        """Those that can be given by position, without `self`, and those that need a keyword."""
        if isinstance(callee.node, ast.ClassDef):
            return self._classes.fields(callee), []
        given = callee.node.args
        names = [each.arg for each in (*given.posonlyargs, *given.args)]
        if callee.is_method and not decorator(callee.node, "staticmethod"):
            names = names[1:]
        return names, [each.arg for each in given.kwonlyargs]

    def positional(self, module: Module, call: ast.Call) -> list[ast.expr]:
        """The arguments that line up with `parameters`."""
        passes_self = (
            isinstance(call.func, ast.Attribute)
            and self._codebase.definition(module, call.func.value) is not None
            and [last_name(each) for each in call.args[:1]] == ["self"]
        )
        return call.args[1:] if passes_self or is_partial(module, call) else call.args

    def passed(self, caller: Caller, name: str, position: int | None) -> ast.expr | None:
        """What the call gives for a parameter: its argument, or a `*` or `**` that may hold it."""
        assert caller.call is not None
        if keyword := argument(caller.call, name):
            return keyword
        for index, value in enumerate(
            () if position is None else self.positional(caller.module, caller.call)
        ):
            if isinstance(value, ast.Starred) or index == position:
                return value
        return next((each.value for each in caller.call.keywords if each.arg is None), None)

    def _callers(self, callee: Definition) -> list[Caller]:
        owner = callee.module.parent(callee.node)
        if isinstance(callee.node, ast.ClassDef):
            uses = list(self._uses_of_class(callee))
        elif not isinstance(owner, ast.ClassDef):
            uses = self._uses(callee)
        elif callee.node.name == "__init__":
            uses = list(self._uses_of_class(Definition(callee.module, owner)))
        else:
            return [*self._uses_of_method(callee.node.name).get(callee, ())]
        return [c for use in uses if callee in self.callees(*use).definitions for c in self._as_caller(use)]

    def guessed_callers(self, method: str) -> list[Caller]:
        """The calls of a method of this name on objects whose class is unknown."""
        return self._uses_of_method(method).get(None, [])

    def _find_uses_of_method(self, name: str) -> dict[Definition | None, list[Caller]]:
        found: dict[Definition | None, list[Caller]] = {}
        for module in self._codebase.with_attribute(name):
            for node in module.index.attributes.get(name, ()):
                callees, caller = self.callees(module, node), self._as_caller(Expression(module, node))
                for callee in callees.definitions:
                    found.setdefault(callee, []).extend(caller)
                if callees.guessed_name:
                    found.setdefault(None, []).extend(caller)
        return found

    def _uses(self, definition: Definition) -> list[Expression]:
        scope = next(definition.module.index.scopes(definition.node))
        return self._codebase.references(Variable(definition.module, scope, definition.node.name))

    def _uses_of_class(self, cls: Definition) -> Iterator[Expression]:
        family = [cls, *self._classes.descendants(cls)]
        for each in family:
            yield from self._uses(each)
        for module in dict.fromkeys(each.module for each in family):
            inner = [*module.index.attributes.get("__init__", ()), *module.index.names.get("cls", ())]
            yield from (Expression(module, node) for node in inner if module.call_of(node))

    def _as_caller(self, use: Expression) -> list[Caller]:
        module, node = use
        if call := module.call_of(node):
            return [Caller(module, call)]
        taking = module.call_taking(node)
        if taking and is_partial(module, taking) and taking.args[0] is node:
            return [Caller(module, taking)]
        if taking and last_name(taking.func) in ("super", "isinstance", "issubclass"):
            return []
        is_only_named = isinstance(module.parent(node), ast.ClassDef | ast.arg | ast.Attribute | Function)
        is_annotation = getattr(module.parent(node), "annotation", None) is node
        return [] if is_only_named or is_annotation else [Caller(module, None)]

"""The project's classes: their bases, methods and fields, and which objects are their instances."""

import ast
from collections.abc import Iterable
from enum import Enum, auto
from functools import cache

from cfgkit.migrate.read.python.bindings import Bound, Parameter, bound_at, bound_to, stores_of
from cfgkit.migrate.read.python.codebase import Codebase, Definition
from cfgkit.migrate.read.python.module import Expression, Function, Module, is_constant, last_name

_LITERALS = (ast.Dict, ast.List, ast.Set, ast.Tuple, ast.Constant, ast.JoinedStr, ast.DictComp, ast.ListComp)
_BUILT_IN = ("dict", "list", "set", "tuple", "str", "open")
_DEEPEST = 4


class Unnamed(Enum):
    """What an object is, where that is no class of the project."""

    FOREIGN = auto()  # certainly not the project's
    UNKNOWN = auto()


def decorator(node: ast.ClassDef | Function, *names: str) -> ast.expr | None:
    for each in node.decorator_list:
        if last_name(each.func if isinstance(each, ast.Call) else each) in names:
            return each
    return None


def own_fields(node: ast.ClassDef) -> dict[str, ast.AnnAssign]:
    return {last_name(each.target): each for each in node.body if isinstance(each, ast.AnnAssign)}


class Classes:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self.lineage = cache(self._lineage)
        self.descendants = cache(self._descendants)
        self.methods_named = cache(self._methods_named)

    def _naming(self, base: str) -> list[Definition]:
        """The classes that may have a base of this name, also through `import … as`."""
        modules = [module for module in self._codebase.naming(base) if base in module.possible_bases]
        return [Definition(module, node) for module in modules for node in module.classes if node.bases]

    def bases(self, cls: Definition) -> list[Definition]:
        assert isinstance(cls.node, ast.ClassDef)
        nodes = (base.value if isinstance(base, ast.Subscript) else base for base in cls.node.bases)
        found = (self._codebase.definition(cls.module, node) for node in nodes)
        return [base for base in found if base and isinstance(base.node, ast.ClassDef)]

    def _lineage(self, cls: Definition) -> list[Definition]:
        """The class and its ancestors in the project, nearest first."""
        found = [cls]
        for each in found:
            found += [base for base in self.bases(each) if base not in found]
        return found

    def _descendants(self, cls: Definition) -> list[Definition]:
        found = [cls]
        for each in found:
            children = self._naming(each.node.name)
            found += [child for child in children if child not in found and each in self.bases(child)]
        return found[1:]

    def own_method(self, cls: Definition, name: str) -> Definition | None:
        found = (each for each in cls.node.body if isinstance(each, Function) and each.name == name)
        return next((Definition(cls.module, node) for node in found), None)

    def method(self, cls: Definition, name: str, *, inherited_only: bool = False) -> Definition | None:
        lineage = self.lineage(cls)[1:] if inherited_only else self.lineage(cls)
        return next(filter(None, (self.own_method(each, name) for each in lineage)), None)

    def _methods_named(self, name: str) -> list[Definition]:
        return [
            method
            for module in self._codebase.naming(name)
            if f"def {name}(" in module.text
            for node in module.classes
            if (method := self.own_method(Definition(module, node), name))
        ]

    def fields(self, cls: Definition) -> list[str]:
        """Those of a dataclass or a named tuple, in the order of its constructor."""
        names: dict[str, None] = {}
        for each in reversed(self.lineage(cls)):
            assert isinstance(each.node, ast.ClassDef)
            if decorator(each.node, "dataclass") or "NamedTuple" in map(last_name, each.node.bases):
                names.update(dict.fromkeys(own_fields(each.node)))
        return list(names)

    def around(self, module: Module, node: ast.AST) -> Definition | None:
        found = (each for each in module.ancestors(node) if isinstance(each, ast.ClassDef))
        return next((Definition(module, each) for each in found), None)

    def class_of(
        self, module: Module, node: ast.expr, via: tuple[ast.expr, ...] = ()
    ) -> Definition | Unnamed:
        """The class of the object in `node`, or that class itself. Calls need it, so it follows no call."""
        if isinstance(node, _LITERALS):
            return Unnamed.FOREIGN
        named = self._codebase.definition(module, node.func if isinstance(node, ast.Call) else node)
        if named:
            return named if isinstance(named.node, ast.ClassDef) else Unnamed.UNKNOWN
        if isinstance(node, ast.Call):
            is_built_in = isinstance(node.func, ast.Name) and node.func.id in _BUILT_IN
            return Unnamed.FOREIGN if is_built_in else Unnamed.UNKNOWN
        if len(via) > _DEEPEST:
            return Unnamed.UNKNOWN
        bound: Iterable[Bound] = ()
        if variable := self._codebase.variable(module, node):
            bound = bound_to(self._codebase, variable)
        elif module.qualified(node):
            return Unnamed.FOREIGN
        elif isinstance(node, ast.Attribute) and last_name(node.value) == "self":
            own = [
                each
                for each in stores_of(module, node.attr)
                if self.around(module, each) == self.around(module, node)
            ]
            bound = [each for store in own for each in bound_at(module, store)]
        kinds = {self._class_bound(each, (*via, node)) for each in bound} - {None}
        return (kinds.pop() if len(kinds) == 1 else None) or Unnamed.UNKNOWN

    def _class_bound(self, bound: Bound, via: tuple[ast.expr, ...]) -> Definition | Unnamed | None:
        if isinstance(bound, Expression):
            return None if is_constant(bound.node, None) else self.class_of(*bound, via)
        if not isinstance(bound, Parameter):
            return Unnamed.UNKNOWN
        module, annotation = bound.variable.module, bound.node.annotation
        owner = module.parent(bound.variable.scope)
        if bound.node.arg in ("self", "cls") and isinstance(owner, ast.ClassDef):
            return Definition(module, owner)
        named = self._codebase.definition(module, annotation) if annotation else None
        return named if named and isinstance(named.node, ast.ClassDef) else Unnamed.UNKNOWN

    def sets(self, cls: Definition, name: str) -> bool:
        stores = stores_of(cls.module, name)
        return cls.node in cls.module.index.bindings(name) or any(
            cls.node in cls.module.ancestors(e) for e in stores
        )

"""Look-up tables for a syntax tree, each built in one pass."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar, cast

Kind = TypeVar("Kind", bound=ast.AST)

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
# These hold `Load`, `Add` and the like, of which one object serves the whole tree.
_NO_CHILDREN = frozenset({"ctx", "op", "ops", "id", "attr", "kind", "type_comment"})


class Import(NamedTuple):
    name: str  # what it binds
    target: str  # what that stands for. A relative import starts with dots.
    loads: str  # the longest dotted name that it may load as a module
    statement: ast.Import | ast.ImportFrom
    alias: ast.alias

    @property
    def packages(self) -> set[str]:
        return set(self.loads.split("."))


def statements_in(tree: ast.Module) -> list[ast.stmt]:
    found: list[ast.stmt] = []
    pending: list[ast.AST] = list(reversed(tree.body))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.stmt):
            found.append(node)
        if "body" in node._fields or "cases" in node._fields:
            for block in reversed(_BLOCKS):
                pending += reversed(getattr(node, block, ()))
    return found


def imports_in(statements: Iterable[ast.stmt]) -> Iterator[Import]:
    for node in statements:
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                yield Import(
                    alias.asname or top, alias.name if alias.asname else top, alias.name, node, alias
                )
        elif isinstance(node, ast.ImportFrom):
            package = "." * node.level + (f"{node.module}." if node.module else "")
            for alias in node.names:
                yield Import(
                    alias.asname or alias.name, package + alias.name, package + alias.name, node, alias
                )


class Index:
    def __init__(self, tree: ast.Module) -> None:
        self.tree = tree
        self.parents: dict[ast.AST, ast.AST] = {}
        self.by_type: dict[type, list[ast.AST]] = defaultdict(list)
        pending: list[ast.AST] = [tree]
        for node in pending:
            self.by_type[type(node)].append(node)
            for field in node._fields:
                if field not in _NO_CHILDREN:
                    value = getattr(node, field)
                    for child in value if type(value) is list else (value,):
                        if isinstance(child, ast.AST):
                            self.parents[child] = node
                            pending.append(child)
        self.calls: list[ast.Call] = self.of_type(ast.Call)
        self.names: dict[str, list[ast.Name]] = defaultdict(list)
        self.attributes: dict[str, list[ast.Attribute]] = defaultdict(list)
        for name in self.of_type(ast.Name):
            self.names[name.id].append(name)
        for attribute in self.of_type(ast.Attribute):
            self.attributes[attribute.attr].append(attribute)
        self._others = self._other_bindings()
        self._bindings: dict[str, dict[ast.AST, list[ast.AST]]] = {}

    def of_type(self, kind: type[Kind]) -> list[Kind]:
        return cast("list[Kind]", self.by_type.get(kind, []))

    def _other_bindings(self) -> dict[str, list[ast.AST]]:
        """What binds or declares a name without being an `ast.Name`."""
        found: dict[str, list[ast.AST]] = defaultdict(list)
        for parameter in self.of_type(ast.arg):
            found[parameter.arg].append(parameter)
        for alias in self.of_type(ast.alias):
            found[alias.asname or alias.name.partition(".")[0]].append(alias)
        for kind in (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.ExceptHandler, ast.MatchAs):
            for node in self.by_type.get(kind, ()):
                found[getattr(node, "name", None) or ""].append(node)
        declarations: list[ast.Global | ast.Nonlocal] = [
            *self.of_type(ast.Global),
            *self.of_type(ast.Nonlocal),
        ]
        for declaration in declarations:
            for name in declaration.names:
                found[name].append(declaration)
        return found

    def scopes(self, node: ast.AST) -> Iterator[ast.AST]:
        """The scopes whose names the node can see, innermost first."""
        is_innermost = True
        is_parameter = isinstance(node, ast.arg)
        while node in self.parents:
            child, node = node, self.parents[node]
            if isinstance(node, _FUNCTIONS):
                in_body = child is node.body if isinstance(node, ast.Lambda) else isinstance(child, ast.stmt)
                if not (in_body or is_parameter):
                    continue  # a decorator or a default belongs to the scope around
            elif isinstance(node, ast.ClassDef):
                if not (is_innermost and isinstance(child, ast.stmt)):
                    continue
            elif not isinstance(node, (ast.Module, *_COMPREHENSIONS)):
                continue
            is_innermost = is_parameter = False
            yield node

    def bindings(self, name: str) -> dict[ast.AST, list[ast.AST]]:
        """For each scope that has the name, the nodes that bind it."""
        if name not in self._bindings:
            found: dict[ast.AST, list[ast.AST]] = {}
            stores = [node for node in self.names.get(name, ()) if isinstance(node.ctx, ast.Store)]
            for node in (*self._others.get(name, ()), *stores):
                found.setdefault(next(self.scopes(node)), []).append(node)
            for scope, nodes in list(found.items()):
                declared = [node for node in nodes if isinstance(node, ast.Global | ast.Nonlocal)]
                if declared:
                    outer = [each for each in self.scopes(scope) if each in found]
                    home = outer[0] if outer and isinstance(declared[0], ast.Nonlocal) else self.tree
                    bound = [node for node in found.pop(scope) if node not in declared]
                    found.setdefault(home, []).extend(bound)
            self._bindings[name] = found
        return self._bindings[name]

    def scope_of(self, node: ast.Name) -> ast.AST | None:
        """None for a built-in, or a name that a star import brings."""
        bindings = self.bindings(node.id)
        return next((scope for scope in self.scopes(node) if scope in bindings), None) if bindings else None

    def is_imported(self, node: ast.Name) -> bool:
        scope = self.scope_of(node)
        return scope is not None and any(
            isinstance(each, ast.alias) for each in self.bindings(node.id)[scope]
        )

"""Which expressions hold which part of the config, followed through names, attributes and calls.

A name is certain when everything that the project ever binds to it is a config.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from cfgkit.migrate.python.apps import COMPOSE, App, composed_name
from cfgkit.migrate.python.module import Function, Module, argument
from cfgkit.syntax.yaml_nodes import KeyPath

ANY = "*"
_COPIES = ("copy.copy", "copy.deepcopy")
_LONGEST_PATH = 12
_LONGEST_TRAIL = 50  # names that are bound to each other; Python's stack holds few more


class ConfigPlace(NamedTuple):
    folder: Path
    primary: str | None
    path: KeyPath  # as the old release had it


class Value(NamedTuple):
    places: frozenset[ConfigPlace] = frozenset()
    certain: bool = False

    def child(self, key: str) -> "Value":
        inside = (p._replace(path=(*p.path, key)) for p in self.places if len(p.path) < _LONGEST_PATH)
        return Value(frozenset(inside), self.certain)


_UNKNOWN, _NOTHING = Value(), Value(certain=True)
_Source = Callable[[], Value]


def step_of(node: ast.AST, module: Module) -> tuple[ast.expr, str] | None:
    """For `x.a`, `x["a"]` and `x.get("a")`: `x` and the key. A computed key is ANY."""
    if isinstance(node, ast.Attribute):
        parent = module.parents[node]
        return None if isinstance(parent, ast.Call) and parent.func is node else (node.value, node.attr)
    if isinstance(node, ast.Subscript):
        return node.value, _key(node.slice)
    if isinstance(node, ast.Call) and node.args:
        if isinstance(node.func, ast.Attribute) and node.func.attr in ("get", "pop"):
            return node.func.value, _key(node.args[0])
        if (
            isinstance(node.func, ast.Name)
            and node.func.id in ("getattr", "hasattr", "setattr")
            and node.args[1:]
        ):
            return node.args[0], _key(node.args[1])
    return None


def _key(node: ast.expr) -> str:
    return str(node.value) if isinstance(node, ast.Constant) and isinstance(node.value, str | int) else ANY


class Flow:
    def __init__(
        self, modules: list[Module], apps: list[App], built_at: dict[str, list[ConfigPlace]]
    ) -> None:
        """`built_at` gives, for a class or function name, where configs hold its arguments."""
        self._apps, self._built_at = apps, built_at
        self._bindings: dict[tuple[ast.AST, str], list[_Source]] = defaultdict(list)
        self._calls: dict[str, list[tuple[Module, ast.Call]]] = defaultdict(list)
        self._definitions: dict[str, list[ast.AST]] = defaultdict(list)
        self._known: dict[tuple[ast.AST, str], Value] = {}
        self._depth = 0
        for module in modules:
            for node in module.nodes:
                self._index(module, node)

    def value(self, module: Module, node: ast.AST) -> Value:
        if slot := self._slot(module, node):
            return self._bound(slot)
        if step := step_of(node, module):
            return self.value(module, step[0]).child(step[1])
        if isinstance(node, ast.Call):
            name = module.qualified(node.func)
            if name in COMPOSE:
                folders = {app.folder for app in self._apps if app.module is module and not app.function}
                places = (
                    ConfigPlace(folder, composed_name(module, node), ()) for folder in folders if folder
                )
                return Value(frozenset(places), len(folders) == 1)
            if name in _COPIES and node.args:
                return self.value(module, node.args[0])
            if isinstance(node.func, ast.Attribute) and node.func.attr == "copy":
                return self.value(module, node.func.value)
        if isinstance(node, ast.IfExp):
            return _join([self.value(module, node.body), self.value(module, node.orelse)])
        return _NOTHING if isinstance(node, ast.Constant) and node.value is None else _UNKNOWN

    def _bound(self, slot: tuple[ast.AST, str]) -> Value:
        if slot not in self._known:
            if self._depth >= _LONGEST_TRAIL:
                return _UNKNOWN
            self._depth += 1
            sources = self._bindings[slot]
            self._known[slot] = _NOTHING
            first = self._known[slot] = _join(source() for source in sources)
            # A name that is rebound to a part of itself, `cfg = cfg.model`, means either.
            again = _join(source() for source in sources)
            self._known[slot] = first if again == first else again._replace(certain=False)
            self._depth -= 1
        return self._known[slot]

    def _slot(self, module: Module, node: ast.AST) -> tuple[ast.AST, str] | None:
        """The variable, or the attribute of `self`, that `node` reads."""
        if isinstance(node, ast.Name):
            scopes = (scope for scope in module.ancestors(node) if (scope, node.id) in self._bindings)
            return next(((scope, node.id) for scope in scopes), None)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == "self":
            owner = next((each for each in module.ancestors(node) if isinstance(each, ast.ClassDef)), None)
            slots = ((each, f"self.{node.attr}") for each in self._lineage(owner, ()))
            return next((slot for slot in slots if slot in self._bindings), None)
        return None

    def _lineage(self, owner: ast.AST | None, below: tuple[ast.AST, ...]) -> Iterator[ast.ClassDef]:
        if isinstance(owner, ast.ClassDef) and owner not in below:
            yield owner
            for base in owner.bases:
                found = self._definitions.get(_last_name(base), [])
                yield from self._lineage(found[0] if len(found) == 1 else None, (*below, owner))

    def _index(self, module: Module, node: ast.AST) -> None:
        if isinstance(node, ast.Call):
            name = _last_name(node.func)
            if name == "__init__":  # super().__init__(...) calls the bases
                owner = next(
                    (each for each in module.ancestors(node) if isinstance(each, ast.ClassDef)), None
                )
                for base in owner.bases if owner else ():
                    self._calls[_last_name(base)].append((module, node))
            else:
                self._calls[module.qualified(node.func).rpartition(".")[2] or name].append((module, node))
        elif isinstance(node, ast.ClassDef | Function):
            self._definitions[node.name].append(node)
        elif isinstance(node, ast.arg):
            function = module.parents[module.parents[node]]
            self._bindings[function, node.arg].append(lambda: self._parameter(module, function, node))
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            kinds = (
                Function,
                ast.Lambda,
                ast.Module,
                ast.ListComp,
                ast.SetComp,
                ast.DictComp,
                ast.GeneratorExp,
            )
            scope = next(each for each in module.ancestors(node) if isinstance(each, kinds))
            if any(
                isinstance(each, ast.Global) and node.id in each.names for each in ast.iter_child_nodes(scope)
            ):
                scope = module.tree
            self._bindings[scope, node.id].append(lambda: self._assigned(module, node))
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            owner = next((each for each in module.ancestors(node) if isinstance(each, ast.ClassDef)), None)
            if owner and getattr(node.value, "id", None) == "self":
                self._bindings[owner, f"self.{node.attr}"].append(lambda: self._assigned(module, node))

    def _assigned(self, module: Module, target: ast.expr) -> Value:
        statement, index = module.parents[target], None
        if isinstance(statement, ast.Tuple):
            index, statement = statement.elts.index(target), module.parents[statement]
        if isinstance(statement, ast.Assign | ast.AnnAssign | ast.NamedExpr):
            source = statement.value
            if index is not None:
                is_pairwise = isinstance(source, ast.Tuple) and index < len(source.elts)
                return (
                    self.value(module, source.elts[index])
                    if is_pairwise and isinstance(source, ast.Tuple)
                    else _UNKNOWN
                )
            return _NOTHING if source is None else self.value(module, source)
        if isinstance(statement, ast.For | ast.comprehension):
            items = statement.iter
            if isinstance(items, ast.Call) and _last_name(items.func) == "enumerate" and items.args:
                return self.value(module, items.args[0]).child(ANY) if index == 1 else _UNKNOWN
            if isinstance(items, ast.Call) and isinstance(items.func, ast.Attribute):
                is_value = (items.func.attr, index) in (("values", None), ("items", 1))
                return self.value(module, items.func.value).child(ANY) if is_value else _UNKNOWN
            return self.value(module, items).child(ANY) if index is None else _UNKNOWN
        return _UNKNOWN

    def _parameter(self, module: Module, function: ast.AST, parameter: ast.arg) -> Value:
        if not isinstance(function, Function):
            return _UNKNOWN
        positional = [*function.args.posonlyargs, *function.args.args]
        started = [app for app in self._apps if app.function is function]
        if started and positional[:1] == [parameter]:
            places = (
                ConfigPlace(app.folder, next(iter(app.primaries), None), ()) for app in started if app.folder
            )
            return Value(frozenset(places), True)
        owner = module.parents[function]
        name = (
            owner.name if isinstance(owner, ast.ClassDef) and function.name == "__init__" else function.name
        )
        if isinstance(owner, ast.ClassDef) and positional and positional[0].arg in ("self", "cls"):
            positional = positional[1:]
        if parameter not in positional and parameter not in function.args.kwonlyargs:
            return _UNKNOWN
        position = positional.index(parameter) if parameter in positional else None
        values = [
            Value(frozenset({place}), True).child(parameter.arg) for place in self._built_at.get(name, ())
        ]
        for caller, call in self._calls.get(name, ()):
            if len(self._definitions[name]) > 1 and not self._reaches(caller, call, module, name):
                continue
            is_spread = any(isinstance(each, ast.Starred) for each in call.args)
            passed = None if is_spread else argument(call, parameter.arg, position)
            values.append(self.value(caller, passed) if passed else _UNKNOWN if is_spread else _NOTHING)
        return _join(values) if values else _UNKNOWN

    def _reaches(self, caller: Module, call: ast.Call, module: Module, name: str) -> bool:
        """Of several definitions with one name, a call may mean the one that its file has or imports."""
        origin = caller.qualified(call.func).rpartition(".")[0].rpartition(".")[2]
        if origin:
            return origin in (module.path.stem, module.path.parent.name)
        return caller is module or not any(each in caller.parents for each in self._definitions[name])


def _join(values: Iterable[Value]) -> Value:
    every = list(values)
    return Value(frozenset().union(*(value.places for value in every)), all(value.certain for value in every))


def _last_name(node: ast.expr) -> str:
    return getattr(node, "attr", None) or getattr(node, "id", "")

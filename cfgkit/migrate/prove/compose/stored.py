"""What the code puts into the ConfigStore, described from its source so that the probe can make it too."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from cfgkit.migrate.prove.compose.probe.values import FROM_CODE
from cfgkit.migrate.read.python.classes import decorator, own_fields
from cfgkit.migrate.read.python.codebase import Definition
from cfgkit.migrate.read.python.module import (
    Expression,
    Module,
    argument,
    is_constant,
    last_name,
    literal_text,
)
from cfgkit.migrate.read.python.program import Program
from cfgkit.migrate.read.python.stores import Store

Form = list[Any]  # a value's description: its kind, and its parts
EMPTY: Form = ["dict", []]
_GENERIC = {name.lower(): name for name in ("List", "Dict", "Tuple", "Optional", "Union")}
_SIMPLE = ("int", "float", "str", "bool", "bytes", "Path")
_PLAIN_BASES = ("object", "ABC")


class _OnlyRunningTells(Exception):
    pass


class StoredConfigs:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.classes: list[dict[str, Any]] = []  # each after those that it names
        self._indexes: dict[Definition, int | None] = {}

    def described(self, stores: Iterable[tuple[str, Store]]) -> list[tuple[str, str | None, Form]]:
        """Each with its path and package. What cannot be told, or has two candidates, is empty."""
        found = defaultdict(list)
        for path, store in stores:
            package = argument(store.call, "package", 3)
            try:
                name = self._value(store.module, package)[1] if package else None
                found[path].append((path, name, self._value(store.module, argument(store.call, "node", 1))))
            except _OnlyRunningTells:
                found[path].append((path, None, EMPTY))
        return [
            own[0] if own.count(own[0]) == len(own) else (path, None, EMPTY) for path, own in found.items()
        ]

    def _class(self, module: Module, node: ast.expr) -> int | None:
        cls = self._program.codebase.definition(module, node)
        if cls is None or not isinstance(cls.node, ast.ClassDef):
            return None
        if cls not in self._indexes:
            self._indexes[cls] = None  # so that a class cannot contain itself
            if described := self._enum(cls.node) or self._dataclass(cls.module, cls.node):
                self._indexes[cls] = len(self.classes)
                self.classes.append({"name": cls.node.name, **described})
        return self._indexes[cls]

    def _enum(self, cls: ast.ClassDef) -> dict[str, Any] | None:
        if not any(last_name(base).endswith("Enum") for base in cls.bases):
            return None
        names = [last_name(each.targets[0]) for each in cls.body if isinstance(each, ast.Assign)]
        return {"members": names} if names and all(name[:1].isalpha() for name in names) else None

    def _dataclass(self, module: Module, cls: ast.ClassDef) -> dict[str, Any] | None:
        bases = [self._class(module, base) for base in cls.bases if last_name(base) not in _PLAIN_BASES]
        marked = decorator(cls, "dataclass")
        if marked is None or None in bases:
            return None
        fields = []
        for name, field in own_fields(cls).items():
            if "ClassVar" in module.code(field.annotation):
                continue
            try:
                fields.append(
                    [name, self._type(module, field.annotation), self._default(module, field.value)]
                )
            except _OnlyRunningTells:
                if name == "defaults":
                    return None
                fields.append([name, "Any", ["value", FROM_CODE + name]])
        is_frozen = isinstance(marked, ast.Call) and is_constant(argument(marked, "frozen"), True)
        return {"bases": bases, "fields": fields, "is_frozen": is_frozen}

    def _type(self, module: Module, node: ast.expr) -> Any:
        if isinstance(node, ast.BinOp):
            return ["Union", self._type(module, node.left), self._type(module, node.right)]
        if isinstance(node, ast.Subscript) and (generic := _GENERIC.get(last_name(node.value).lower())):
            parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            inner = [self._type(module, part) for part in parts]
            return "Any" if generic in ("Union", "Optional") and "Any" in inner else [generic, *inner]
        if isinstance(node, ast.Constant):
            return {None: "None", ...: "..."}.get(node.value, "Any")  # type: ignore[arg-type]
        if (index := self._class(module, node)) is not None:
            return index
        return last_name(node) if last_name(node) in _SIMPLE else "Any"

    def _default(self, module: Module, node: ast.expr | None) -> Form:
        if not (isinstance(node, ast.Call) and last_name(node.func) == "field"):
            return self._value(module, node) if node else ["value", "???"]
        factory = argument(node, "default_factory")
        if factory is None:
            return self._default(module, argument(node, "default"))
        if last_name(factory) in ("list", "dict"):
            return [last_name(factory), []]
        return self._value(module, factory.body if isinstance(factory, ast.Lambda) else factory)

    def _value(self, module: Module, node: ast.expr | None) -> Form:
        if node is None:
            raise _OnlyRunningTells
        if last_name(node) == "MISSING":
            return ["value", "???"]
        if isinstance(node, ast.List | ast.Tuple):
            return [type(node).__name__.lower(), [self._value(module, each) for each in node.elts]]
        if isinstance(node, ast.Dict):
            pairs = zip(node.keys, node.values, strict=True)
            return ["dict", [[self._value(module, key)[1], self._value(module, each)] for key, each in pairs]]
        if isinstance(node, ast.Call):
            return self._made(module, node)
        if (index := self._class(module, node)) is not None and "fields" in self.classes[index]:
            return ["new", index, []]
        if isinstance(node, ast.Attribute) and (index := self._class(module, node.value)) is not None:
            if node.attr not in self.classes[index].get("members", ()):
                raise _OnlyRunningTells
            return ["member", index, node.attr]
        if isinstance(node, ast.Name | ast.Attribute):
            origins = list(self._program.graph.origins(module, node))
            if len(origins) == 1 and isinstance(origins[0], Expression) and origins[0].node is not node:
                return self._value(*origins[0])
        try:
            value = ast.literal_eval(node)
        except ValueError:
            raise _OnlyRunningTells from None
        if not isinstance(value, str | int | float | None):
            raise _OnlyRunningTells
        return ["value", value]

    def _made(self, module: Module, call: ast.Call) -> Form:
        name, text = last_name(call.func), literal_text(call.args[0]) if len(call.args) == 1 else None
        if text is not None and name in ("II", "SI", "Path"):
            return ["path", text] if name == "Path" else ["value", f"${{{text}}}" if name == "II" else text]
        index = self._class(module, call.func)
        if index is None or call.args or not all(each.arg for each in call.keywords):
            raise _OnlyRunningTells
        return ["new", index, [[each.arg, self._value(module, each.value)] for each in call.keywords]]

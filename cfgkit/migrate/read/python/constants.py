"""The values that an expression can have, as far as reading tells: text, paths, and dicts of options."""

import ast
import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

from cfgkit.migrate.read.python.bindings import assigned_value
from cfgkit.migrate.read.python.codebase import Codebase, Variable
from cfgkit.migrate.read.python.graph import STARTED_BY_OTHERS, Graph, Step
from cfgkit.migrate.read.python.module import Expression, Module, last_name, literal_text

UNKNOWN = object()
_DEEPEST, _MOST = 12, 200
_OS_PATH = ("join", "dirname", "abspath", "realpath", "normpath", "basename", "splitext", "split")
_PATH_METHODS = ("joinpath", "with_name", "as_posix", "resolve", "absolute", "expanduser")
_TEXT_METHODS = ("format", "replace", "lower", "strip", "rstrip", "removesuffix", "join")
_FINDS_THE_ROOT = ("find_root", "setup_root", "here")  # of rootutils, pyrootutils and pyprojroot
Arguments = Mapping[Variable, "Expression | Options | None"]
_NONE_FIXED: Arguments = {}


class Constant(NamedTuple):
    value: Any
    literal: Expression | None = None  # where exactly this value is written


class Options(dict[str, Expression]):
    """The entries of a dict, or the keywords of a call."""

    is_complete = True


def chosen_config(module: Module) -> str:
    """Stands for the `--config-name` that the module reads from its command line."""
    return f"\0{module.path}\0"


def is_chosen_config(text: str) -> bool:
    return "\0" in text


class Constants:
    def __init__(self, root: Path, codebase: Codebase, graph: Graph) -> None:
        self._root, self._codebase, self._graph = root, codebase, graph

    def of(self, where: Expression | None, given: Arguments = _NONE_FIXED, depth: int = 0) -> list[Constant]:
        """`given` fixes parameters. Any other parameter has the values that its callers pass."""
        if where is None or depth > _DEEPEST:
            return [Constant(UNKNOWN)]
        found = list(islice(self._evaluate(*where, given, depth + 1), _MOST))
        return found if 0 < len(found) < _MOST else [*found, Constant(UNKNOWN)]

    def only(self, where: Expression | None, given: Arguments = _NONE_FIXED) -> Constant:
        found = self.of(where, given)
        return found[0] if all(each.value == found[0].value for each in found) else Constant(UNKNOWN)

    def text(self, module: Module, node: ast.expr | None) -> str | None:
        value = self.only(Expression(module, node)).value if node else None
        return value if isinstance(value, str) else None

    def keywords(
        self, module: Module, call: ast.Call, given: Arguments = _NONE_FIXED, depth: int = 0
    ) -> Options:
        return self._options(module, [(each.arg, each.value) for each in call.keywords], given, depth)

    def _options(
        self, module: Module, pairs: list[tuple[str | None, ast.expr]], given: Arguments, depth: int
    ) -> Options:
        options = Options()
        for name, node in pairs:
            if name is not None:
                options[name] = Expression(module, node)
                continue
            spread = self.of(Expression(module, node), given, depth)
            if len(spread) == 1 and isinstance(spread[0].value, Options):
                options.update(spread[0].value)
                options.is_complete &= spread[0].value.is_complete
            else:
                options.is_complete = False
        return options

    def _evaluate(self, module: Module, node: ast.expr, given: Arguments, depth: int) -> Iterator[Constant]:
        def combine(function: Callable[..., Any], *parts: ast.expr) -> Iterator[Constant]:
            for picks in product(*(self.of(Expression(module, part), given, depth) for part in parts)):
                values = [pick.value for pick in picks]
                try:
                    yield Constant(UNKNOWN if any(v is UNKNOWN for v in values) else function(*values))
                except (TypeError, ValueError, LookupError, AttributeError):
                    yield Constant(UNKNOWN)

        if isinstance(node, ast.Constant):
            yield Constant(node.value, Expression(module, node))
        elif isinstance(node, ast.Name) and node.id == "__file__":
            yield Constant(str(module.path))
        elif isinstance(node, ast.Name) and node.id == "__package__":
            yield Constant(".".join(module.path.parent.relative_to(self._root).parts))
        elif variable := self._codebase.variable(module, node):
            yield from self._variable(variable, given, depth)
        elif isinstance(node, ast.Dict):
            names = [str(getattr(key, "value", "")) if key else None for key in node.keys]
            yield Constant(self._options(module, list(zip(names, node.values, strict=True)), given, depth))
        elif isinstance(node, ast.Tuple | ast.List):
            yield from combine(lambda *items: items, *node.elts)
        elif isinstance(node, ast.JoinedStr):
            yield from combine(lambda *parts: "".join(map(str, parts)), *node.values)
        elif isinstance(node, ast.FormattedValue) and node.format_spec is None:
            yield from combine(str, node.value)
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            yield from combine(lambda left, right: left + right, node.left, node.right)
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
            yield from combine(lambda left, right: Path(left) / right, node.left, node.right)
        elif isinstance(node, ast.BoolOp | ast.IfExp):
            for part in node.values if isinstance(node, ast.BoolOp) else (node.body, node.orelse):
                yield from self.of(Expression(module, part), given, depth)
        elif isinstance(node, ast.Subscript):
            for item in combine(lambda whole, key: whole[key], node.value, node.slice):
                is_entry = isinstance(item.value, Expression)
                yield from self.of(item.value, given, depth) if is_entry else [item]
        elif isinstance(node, ast.Attribute):
            if node.attr in ("parent", "parents", "name", "stem"):
                yield from combine(lambda path: getattr(path, node.attr), node.value)
            else:
                yield from self._attribute(module, node, given, depth)
        elif isinstance(node, ast.Call):
            yield from self._call(module, node, combine, given, depth)
        else:
            yield Constant(UNKNOWN)

    def _attribute(self, module: Module, node: ast.Attribute, given: Arguments, depth: int) -> list[Constant]:
        named = self._codebase.definition(module, node.value)
        if named and isinstance(named.node, ast.ClassDef):
            return list(self._variable(Variable(named.module, named.node, node.attr), given, depth))
        if node.attr == "config_name":
            return [Constant(chosen_config(module))]
        if module.qualified(node) in ("os.pardir", "os.path.pardir"):
            return [Constant("..")]
        if module.qualified(node) == "hydra.__version__":
            return [Constant(None)]  # as a `version_base`, both mean today's behaviour
        is_file = node.attr == "__file__"
        imported = self._codebase.module_named(module, module.qualified(node.value)) if is_file else None
        return [Constant(str(imported.path) if imported else UNKNOWN)]

    def _call(
        self,
        module: Module,
        call: ast.Call,
        combine: Callable[..., Iterator[Constant]],
        given: Arguments,
        depth: int,
    ) -> Iterator[Constant]:
        name, method = module.qualified(call.func), last_name(call.func)
        if name in ("os.getcwd", "pathlib.Path.cwd") or (
            name and "root" in name and method in _FINDS_THE_ROOT
        ):
            yield Constant(self._root)  # a project's commands are written for its root
        elif name.startswith("os.path.") and method in _OS_PATH:
            makes_absolute = method in ("abspath", "realpath")
            yield from combine(self._absolute if makes_absolute else getattr(os.path, method), *call.args)
        elif name.startswith("pathlib.") and method.endswith("Path"):
            yield from combine(Path, *call.args)
        elif name.endswith("resources.files") and call.args:
            yield from combine(partial(self._folder_of_package, module), call.args[0])
        elif name == "os.fspath" or (isinstance(call.func, ast.Name) and method == "str"):
            yield from combine(str, *call.args)
        elif isinstance(call.func, ast.Name) and method == "dict" and not call.args:
            yield Constant(self.keywords(module, call, given, depth))
        elif isinstance(call.func, ast.Attribute) and method in ("resolve", "absolute"):
            yield from combine(lambda path: Path(self._absolute(path)), call.func.value)
        elif isinstance(call.func, ast.Attribute) and method in (*_PATH_METHODS, *_TEXT_METHODS) and not name:
            yield from combine(lambda whole, *rest: _method(whole, method, rest), call.func.value, *call.args)
        elif (named := self._codebase.definition(module, call.func)) and not (call.args or call.keywords):
            for node in named.node.body:
                if isinstance(node, ast.Return) and node.value:
                    yield from self.of(Expression(named.module, node.value), given, depth)
        else:
            yield Constant(UNKNOWN)

    def _folder_of_package(self, module: Module, name: str) -> object:
        package = self._codebase.module_named(module, name)
        return package.path.parent if package else UNKNOWN

    def _absolute(self, path: str | Path) -> str:
        return os.path.normpath(self._root / path)

    def _variable(self, variable: Variable, given: Arguments, depth: int) -> Iterator[Constant]:
        if variable in given:
            fixed = given[variable]
            yield from [Constant(fixed)] if isinstance(fixed, Options) else self.of(fixed, given, depth)
            return
        edges = self._graph.straight_into(variable)
        for edge in edges:
            # A decorated or exported function is mostly called as its project calls it, or with its default.
            if edge.source == STARTED_BY_OTHERS and any(each.source != edge.source for each in edges):
                continue
            # A name that is built from itself would otherwise branch at every level.
            source = edge.source if isinstance(edge.source, Expression) else None
            for each in self.of(source, {**given, variable: None}, depth):
                if edge.step is Step.ITEM:
                    yield from map(
                        Constant, each.value if isinstance(each.value, tuple | Options) else [UNKNOWN]
                    )
                elif isinstance(each.value, Options):
                    yield Constant(self._with_later_entries(variable, each.value))
                else:
                    yield each

    def _with_later_entries(self, variable: Variable, written: Options) -> Options:
        options = Options(written)
        options.is_complete = written.is_complete
        for module, use in self._codebase.references(variable):
            parent = module.parent(use)
            if isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Store):
                key, value = literal_text(parent.slice), assigned_value(module, parent)
                if key and value:
                    options[key] = Expression(module, value)
                options.is_complete &= bool(key and value)
            elif last_name(parent) in ("update", "setdefault", "pop"):
                options.is_complete = False
        return options


def _method(whole: object, name: str, arguments: tuple[Any, ...]) -> Any:
    # Path.replace would move a file, so each kind of value has its own list.
    allowed = _TEXT_METHODS if isinstance(whole, str) else _PATH_METHODS if isinstance(whole, Path) else ()
    return getattr(whole, name)(*arguments) if name in allowed else UNKNOWN

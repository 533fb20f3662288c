"""All the Python of a project: which file an import means, and which variable a name means."""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cfgkit.migrate.read.python.module import Expression, Function, Module
from cfgkit.migrate.read.python.vocabulary import Vocabulary
from cfgkit.syntax.edits import line_start

_NEVER_THE_PROJECTS = frozenset({*sys.stdlib_module_names, "hydra", "omegaconf"})
_LONGEST_DETOUR = 4
_AFTER_A_TARGET = re.compile(r" *(?:[-+*/|&]?=(?!=)|[,:)][^\n]*(?:[^=!<>\w]=(?!=)| in ))")
_NOT_DOTTED = re.compile(r"[^\w.]")


class Variable(NamedTuple):
    module: Module
    scope: ast.AST
    name: str

    @property
    def bindings(self) -> list[ast.AST]:
        return self.module.index.bindings(self.name).get(self.scope, [])


class Definition(NamedTuple):
    module: Module
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

    @property
    def is_method(self) -> bool:
        return isinstance(self.module.parent(self.node), ast.ClassDef)


def _import_path(path: Path) -> tuple[str, ...]:
    return path.parent.parts if path.stem == "__init__" else (*path.parent.parts, path.stem)


def _may_set(text: str, attribute: str) -> bool:
    start = text.find(attribute)
    while start >= 0:
        end = start + len(attribute)
        if _AFTER_A_TARGET.match(text, end) or " as " in text[line_start(text, start) : start]:
            return True
        start = text.find(attribute, end)
    return False


class Codebase:
    def __init__(self, modules: Sequence[Module]) -> None:
        self.modules = modules
        self._by_parts = {_import_path(m.path): m for m in modules if m.path.suffix == ".py"}
        self._by_last_name: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        for parts in self._by_parts:
            self._by_last_name[parts[-1]].append(parts)
        self._vocabulary = Vocabulary(modules)
        self.naming = self._vocabulary.modules_with
        self.mentioning = cache(self._mentioning)
        self.assigning = cache(self._assigning)
        self.references = cache(self._references)
        self.loaded_by = cache(self._loaded_by)
        self._uses_of_name = cache(self._find_uses_of_name)
        self._find = cache(self._find_module)
        self._imported = cache(self._directly_loaded)

    def _mentioning(self, *words: str) -> list[Module]:
        if len(words) == 1:
            return self._vocabulary.modules_mentioning(words[0])
        found = {module for word in words for module in self.mentioning(word)}
        return [module for module in self.modules if module in found]

    def with_attribute(self, name: str) -> list[Module]:
        return [module for module in self.naming(name) if f".{name}" in module.text]

    def _assigning(self, attribute: str) -> list[Module]:
        """Those that may set an attribute of this name."""
        return [module for module in self.naming(attribute) if _may_set(module.text, f".{attribute}")]

    def module_named(self, importer: Module | None, dotted: str) -> Module | None:
        return self._find(importer.path.parent.parts if importer else (), dotted)

    def _find_module(self, folder: tuple[str, ...], dotted: str) -> Module | None:
        level = len(dotted) - len(dotted.lstrip("."))
        names = tuple(filter(None, dotted.split(".")))
        if level:
            return self._by_parts.get(folder[: len(folder) - level + 1] + names)
        if not names or names[0] in _NEVER_THE_PROJECTS:
            return None
        bases = [p[: -len(names)] for p in self._by_last_name.get(names[-1], ()) if p[-len(names) :] == names]
        above = sorted((base for base in bases if folder[: len(base)] == base), key=len, reverse=True)
        # A folder on sys.path is seldom a package, unless a script in it is run directly.
        roots = [base for base in above if base not in self._by_parts] or above
        if not roots:
            roots = [base for base in bases if base not in self._by_parts]
            if len(roots) > 1:
                return None
        return self._by_parts[roots[0] + names] if roots else None

    def variable(self, module: Module, node: ast.AST) -> Variable | None:
        """What a name or `some.module.name` stands for, with imports followed to their end."""
        if dotted := module.qualified(node):
            return self.variable_named(module, dotted)
        if not isinstance(node, ast.Name):
            return None
        scope = module.index.scope_of(node)
        return self._global(module, node.id, ()) if scope is None else Variable(module, scope, node.id)

    def variable_named(
        self, importer: Module | None, dotted: str, via: tuple[Module, ...] = ()
    ) -> Variable | None:
        name, home = dotted.rpartition(".")[2], self._home_of(importer, dotted)
        return self._global(home, name, via) if home and home not in via else None

    def _global(self, module: Module, name: str, via: tuple[Module, ...]) -> Variable | None:
        bound = module.index.bindings(name).get(module.tree, ()) if name in module.text else ()
        if imports := [each for each in module.imports.get(name, ()) if each.alias in bound]:
            return self.variable_named(module, imports[-1].target, (*via, module))
        if bound:
            return Variable(module, module.tree, name)
        for star in module.imports.get("*", ()):
            if found := self.variable_named(module, star.target[:-1] + name, (*via, module)):
                return found
        return None

    def definition(self, module: Module, node: ast.AST) -> Definition | None:
        return definition_of(self.variable(module, node))

    def _references(self, variable: Variable) -> list[Expression]:
        """Every place that uses or sets the variable, in any file."""
        is_global = variable.scope is variable.module.tree
        found: list[Expression] = []
        for module in self.naming(variable.name) if is_global else [variable.module]:
            if module is not variable.module and not self._may_see(module, variable):
                continue
            renamed = (each.name for each in module.all_imports if each.alias.name == variable.name)
            for name in {variable.name, *renamed}:
                found += self._uses_of_name(module, name).get(variable, ())
        return found

    def _find_uses_of_name(self, module: Module, name: str) -> dict[Variable | None, list[Expression]]:
        found = defaultdict(list)
        for node in (*module.index.names.get(name, ()), *module.index.attributes.get(name, ())):
            assert isinstance(node, ast.expr)
            found[self.variable(module, node)].append(Expression(module, node))
        return found

    def full_name(self, module: Module, node: ast.AST) -> str:
        """As `Module.qualified`, also where the name is imported through the project's own modules."""
        dotted = module.qualified(node)
        for _ in range(_LONGEST_DETOUR):
            name = dotted.rpartition(".")[2]
            home = self._home_of(module, dotted)
            if home is None or name not in home.imports:
                return (home and home.from_a_star(name)) or dotted
            module, dotted = home, home.imports[name][-1].target
        return dotted

    def _home_of(self, importer: Module | None, dotted: str) -> Module | None:
        package = dotted.removesuffix(dotted.rpartition(".")[2])
        return self.module_named(importer, package.removesuffix(".") if package.strip(".") else package)

    def _may_see(self, module: Module, variable: Variable) -> bool:
        """A cheap test, which spares most files their parse."""
        homes = {variable.module.path.stem, *variable.module.path.parts[-4:-1], "from ."}
        if not any(home in module.text for home in homes) and variable.name not in module.import_lines:
            return False
        split = (each.rpartition(".") for each in module.loads)
        dotted = {home + dot + variable.name for home, dot, last in split if last in (variable.name, "*")}
        for end in re.finditer(rf"\.{variable.name}\b", module.text):
            # Searching for the end and looking back is many times faster than one pattern for both.
            before = _NOT_DOTTED.split(module.text[line_start(module.text, end.start()) : end.start()])[-1]
            first = before.partition(".")[0]
            imports = module.imports.get(first, ()) if first and first in module.import_lines else ()
            dotted.update(each.target + before.removeprefix(first) + end[0] for each in imports)
        return any(self.variable_named(module, name) == variable for name in dotted)

    def _directly_loaded(self, module: Module) -> set[Module]:
        found = set()
        for loads in module.loads:
            dots = loads[: len(loads) - len(loads.lstrip("."))]
            names = loads.removeprefix(dots).split(".")
            for size in range(0 if dots else 1, len(names) + 1):
                found.add(self.module_named(module, dots + ".".join(names[:size])))
        return {each for each in found if each is not None}

    def _loaded_by(self, module: Module) -> set[Module]:
        """The module, and all that it imports from the project, at any depth."""
        found, pending = {module}, [module]
        while pending:
            new = self._imported(pending.pop()) - found
            found |= new
            pending += new
        return found

    def calls_to(self, *names: str) -> Iterator[tuple[Module, ast.Call]]:
        with_a_last_name = {module for name in names for module in self.naming(name.rpartition(".")[2])}
        for module in self.mentioning(*{name.partition(".")[0] for name in names}):
            if module in with_a_last_name:
                yield from ((module, call) for call in module.calls_to(*names))


def definition_of(variable: Variable | None) -> Definition | None:
    bindings = variable.bindings if variable else []
    only = bindings[0] if len(bindings) == 1 else None
    if variable and isinstance(only, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return Definition(variable.module, only)
    return None


def function_around(module: Module, node: ast.AST) -> Definition | None:
    scope = next(module.index.scopes(node))
    return Definition(module, scope) if isinstance(scope, Function) else None

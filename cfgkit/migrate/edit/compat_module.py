"""Writing `hydra_compat.py` into a project, where it imports and ships whenever its callers do."""

import ast
from collections import Counter
from collections.abc import Iterator, Mapping
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from cfgkit.migrate.changes import FileChange, Patch
from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.edit import python_text
from cfgkit.migrate.edit.scope import CodeOutput
from cfgkit.migrate.read.python.index import Import
from cfgkit.migrate.read.python.module import Module
from cfgkit.migrate.read.python.steps import COMPAT_MODULE
from cfgkit.releases import Trait

FILE = f"{COMPAT_MODULE}.py"
_EITHER_WAY = f"if __package__:\n    from . import {COMPAT_MODULE}\nelse:\n    import {COMPAT_MODULE}"


class Route(NamedTuple):
    """A folder that a file can import from, and how."""

    folder: Path
    statement: str
    beside: ast.stmt | None = None  # the import that shows it; the file may change `sys.path` before that


def use_support_module(
    project: Project, calls: Mapping[Module, Mapping[ast.expr, str]]
) -> Iterator[CodeOutput]:
    """`calls` gives the function of the module that each mention of `instantiate` becomes."""
    routes = {module: _routes(project, module) for module in calls}
    while routes:  # one folder nearly always serves all files
        counts = Counter(folder for found in routes.values() for folder in {route.folder for route in found})
        folder = max(counts, key=lambda each: (counts[each], (each / FILE).exists(), -len(each.parts), each))
        served = {m: route for m, found in routes.items() for route in found[::-1] if route.folder == folder}
        routes = {module: found for module, found in routes.items() if module not in served}
        first = next(iter(served))
        if not (folder / FILE).exists():
            text = resources.files("cfgkit._compat").joinpath(FILE).read_bytes()
            if not project.era_of(first).release.has(Trait.FLAT_ARGUMENTS):
                text = text.replace(b"WRAPS_ERRORS = True  # a", b"WRAPS_ERRORS = False  # if True, a")
            yield FileChange(folder / FILE, folder / FILE, None, text, ())
            yield from _report_listed_modules(project, folder)
        elif b"cfgkit migrate" not in (folder / FILE).read_bytes():
            problem = f"this call needs the old instantiate, and the name {FILE} is taken"
            yield first.finding(next(iter(calls[first])), problem, "rename your file, and migrate again")
            continue
        for module, route in served.items():
            yield from _patches(module, calls[module], route)


def _patches(module: Module, calls: Mapping[ast.expr, str], route: Route) -> Iterator[Patch]:
    for node, function in calls.items():
        yield module.replace(node, f"{COMPAT_MODULE}.{function}")
    if COMPAT_MODULE not in module.imports:
        yield python_text.new_import(module, route.statement, route.beside, is_the_projects=True)


def _report_listed_modules(project: Project, folder: Path) -> Iterator[CodeOutput]:
    for source in project.sources.files:
        found = max(source.text.find("py_modules"), source.text.find("py-modules"))
        if (
            found >= 0
            and source.path.parent in (folder, folder.parent)
            and not (folder / "__init__.py").exists()
        ):
            yield source.finding(
                found, f"this list of modules lacks the new {FILE}", f"add {COMPAT_MODULE} to it"
            )


def _routes(project: Project, module: Module) -> list[Route]:
    """An import that the file already has shows what works wherever the file does."""
    definitions = (each for each in module.tree.body if isinstance(each, ast.FunctionDef | ast.ClassDef))
    first_code = next((each.lineno for each in definitions), len(module.text))
    imports = [each for each in module.all_imports if each.statement in module.tree.body]
    routes = [
        route
        for each in imports
        if each.statement.lineno < first_code
        for route in _shown_by(project, module, each)
    ]
    routes = [route for route in routes if route.folder.is_relative_to(project.root)]
    own, stem = module.path.parent, module.path.stem
    is_script = (
        module.path.suffix != ".py"
        or "__main__" in module.text
        or any(app.module is module for app in project.apps)
    )
    # A package that is only beside the file's own may be shipped apart from it.
    routes = [
        r for r in routes if is_script or own.is_relative_to(r.folder) or not (own / "__init__.py").exists()
    ]
    if routes:
        return routes
    is_package = (own / "__init__.py").exists()
    if module.path.suffix != ".py" or (own == project.root and not is_package):
        return [Route(own, f"import {COMPAT_MODULE}")]
    # Any other file may be started by its path, or imported by a dotted name.
    loaded = (name for each in project.program.codebase.mentioning(stem) for name in each.loads)
    is_dotted = stem == "__init__" or any(f".{own.name}.{stem}." in f".{name}." for name in loaded)
    is_dotted |= f"{own.name}.{stem}." in project.config_text
    is_sure = is_package and is_dotted and not is_script
    return [Route(own, f"from . import {COMPAT_MODULE}" if is_sure else _EITHER_WAY)]


def _shown_by(project: Project, module: Module, each: Import) -> Iterator[Route]:
    names = each.loads.lstrip(".").split(".")
    if level := len(each.loads) - len(each.loads.lstrip(".")):
        for dots in range(level, 0, -1):
            yield Route(
                module.path.parents[dots - 1], f"from {'.' * dots} import {COMPAT_MODULE}", each.statement
            )
        return
    for size in (len(names), len(names) - 1):
        if other := project.program.codebase.module_named(module, ".".join(names[:size])):
            inside = other.path.parent if other.path.stem == "__init__" else other.path.with_suffix("")
            folders = [folder for folder in [inside, *inside.parents][:size][::-1] if folder.is_dir()]
            # Several projects may share a namespace package, so the file goes into a real one if it can.
            real = [depth for depth, folder in enumerate(folders) if (folder / "__init__.py").exists()]
            for depth in real or range(len(folders))[-1:]:
                package = ".".join(names[: depth + 1])
                yield Route(folders[depth], f"from {package} import {COMPAT_MODULE}", each.statement)
            if not folders:
                yield Route(inside.parent, f"import {COMPAT_MODULE}", each.statement)
            return

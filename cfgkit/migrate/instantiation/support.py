"""Writing `hydra_compat.py` into a project, where the files that need it can import it."""

import ast
from collections import Counter
from collections.abc import Iterator, Mapping
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from cfgkit.migrate.changes import FileChange, Patch
from cfgkit.migrate.project import Project
from cfgkit.migrate.python import editing
from cfgkit.migrate.python.flow.syntax import COMPAT_MODULE
from cfgkit.migrate.python.module import Module
from cfgkit.migrate.scope import CodeOutput

FILE = f"{COMPAT_MODULE}.py"
_EITHER_WAY = f"""\
try:
    from . import {COMPAT_MODULE}
except ImportError:  # run as a script
    import {COMPAT_MODULE}"""


class Route(NamedTuple):
    """A folder that a file can import from, and how."""

    folder: Path
    statement: str
    below: ast.stmt | None  # the import that shows it; the file may change `sys.path` before that


def use_support_module(
    project: Project, calls: Mapping[Module, Mapping[ast.expr, str]]
) -> Iterator[CodeOutput]:
    """`calls` gives the function of the module that each mention of `instantiate` becomes."""
    routes = {module: list(_routes(project, module)) for module in calls}
    while routes:  # one folder nearly always serves all files
        counts = Counter(folder for found in routes.values() for folder in {route.folder for route in found})
        folder = max(counts, key=lambda each: (counts[each], (each / FILE).exists(), -len(each.parts), each))
        is_ours = not (folder / FILE).exists() or b"cfgkit migrate" in (folder / FILE).read_bytes()
        if not (folder / FILE).exists():
            text = resources.files("cfgkit._compat").joinpath(FILE).read_bytes()
            yield FileChange(folder / FILE, folder / FILE, None, text, ())
        for module in list(routes):
            if route := next((route for route in routes[module] if route.folder == folder), None):
                del routes[module]
                if is_ours:
                    yield from _patches(module, calls[module], route)
                else:
                    problem = f"this call needs the old instantiate, and the name {FILE} is taken"
                    yield module.finding(
                        next(iter(calls[module])), problem, "rename your file, and migrate again"
                    )


def _patches(module: Module, calls: Mapping[ast.expr, str], route: Route) -> Iterator[Patch]:
    for node, function in calls.items():
        yield module.replace(node, f"{COMPAT_MODULE}.{function}")
    if COMPAT_MODULE not in module.imports:
        below = editing.insert_below(module, route.below, route.statement) if route.below else None
        yield below or editing.new_import(module, route.statement)
    replaced = set(calls)
    for name in {node.id for node in replaced if isinstance(node, ast.Name)}:
        if replaced.issuperset(module.index.names[name]) and module.path.stem != "__init__":
            yield from editing.without_import(module, module.imports[name][-1])


def _routes(project: Project, module: Module) -> Iterator[Route]:
    codebase = project.program.codebase
    first_code = min(
        (node.lineno for node in module.tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)),
        default=None,
    )
    imports = [each for each in module.all_imports if each.statement in module.tree.body]
    imports = [each for each in imports if first_code is None or each.statement.lineno < first_code]
    has_route = False
    for each in sorted(imports, key=lambda each: -each.statement.lineno):
        names = each.loads.split(".")
        loaded = [
            (size, codebase.module_named(module, ".".join(names[:size])))
            for size in (len(names), len(names) - 1)
        ]
        for size, other in loaded if names[0] else ():
            if other:
                inside = other.path.parent if other.path.stem == "__init__" else other.path.with_suffix("")
                top = inside.parents[size - 2] if size > 1 else inside
                is_package = top.is_dir()
                statement = (
                    f"from {names[0]} import {COMPAT_MODULE}" if is_package else f"import {COMPAT_MODULE}"
                )
                if (top if is_package else top.parent).is_relative_to(project.root):
                    has_route = True
                    yield Route(top if is_package else top.parent, statement, each.statement)
                break
    yield from _own_folder(project, module, has_route)


def _own_folder(project: Project, module: Module, has_route: bool) -> Iterator[Route]:
    own, stem = module.path.parent, module.path.stem
    apps = [app for app in project.apps if app.module is module and app.runs_jobs]
    may_be_a_script = module.path.suffix != ".py" or "__main__" in module.text or bool(apps)
    importers = (each for other in project.program.codebase.mentioning(stem) for each in other.all_imports)
    words = (launch.last_program_word.value for app in apps for launch in project.launches_of(app))
    may_be_in_a_package = module.path.suffix == ".py" and (
        (own / "__init__.py").exists()
        or any(f".{own.name}.{stem}." in f".{each.loads}." for each in importers)
        or any(word.endswith(f".{stem}") for word in words)
    )
    if any(each.loads.startswith(".") for each in module.all_imports) or (
        may_be_in_a_package and not may_be_a_script
    ):
        folder, dots = own, "."
        while (
            folder != project.root
            and folder.parent != project.root
            and (folder.parent / "__init__.py").exists()
        ):
            folder, dots = folder.parent, dots + "."
        yield Route(folder, f"from {dots} import {COMPAT_MODULE}", None)
    elif not has_route:
        yield Route(own, _EITHER_WAY if may_be_in_a_package else f"import {COMPAT_MODULE}", None)

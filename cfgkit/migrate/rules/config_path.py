"""A file name in `config_path` becomes `config_name`, and a missing `config_path` becomes `"."`."""

import ast
import os
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.scan.document import without_suffix
from cfgkit.migrate.project import Project
from cfgkit.migrate.python import editing
from cfgkit.migrate.python.apps import COMPOSE, MAIN, App
from cfgkit.migrate.python.module import Module, argument
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax.edits import Edit

CHANGED_IN = Release.V1_2
KEPT_BY_VERSION_BASE = True
UPSTREAM = upgrade_note("1.1_to_1.2/hydra_main_config_path.md")


def apply(module: Module, project: Project) -> Iterator[Edit | Finding]:
    for app in project.apps_in(module):
        if app.kind in (MAIN, "initialize"):
            yield from _location(module, app, project)
        name = argument(app.call, "config_name", 1) if app.function else None
        yield from _without_yml(module, name)
        configs = project.configs.get(app.folder) if app.folder else None
        if (
            app.kind == MAIN
            and configs
            and not any(name in configs.tree.layout.by_path for name in app.primaries)
        ):
            problem = (
                "the job used to run in its output directory, and it has no primary config file to say so"
            )
            yield module.finding(
                app.call, problem, "set hydra.job.chdir=true in its config or on the command line"
            )
    for call in module.calls_to(*COMPOSE):
        yield from _rename_keyword(module, call, "config_file", "config_name")
        yield from _without_yml(module, argument(call, "config_name", 0) or argument(call, "config_file"))


def _location(module: Module, app: App, project: Project) -> Iterator[Edit | Finding]:
    call, location = app.call, app.location
    yield from _rename_keyword(module, call, "config_dir", "config_path")
    if location is None:
        if any(keyword.arg is None for keyword in call.keywords):
            return
        if call.keywords:
            start = module.span(call.keywords[0]).start
            yield Edit(
                start, start, f"config_path={editing.string_like(module, call.keywords[0].value, '.')}, "
            )
        else:
            yield editing.add_argument(module, call, 'config_path="."')
    elif isinstance(location, ast.Constant) and location.value is None and project.release < Release.V1_1:
        yield Edit(*module.span(location), '"."')
    elif app.config_file:
        folder, file = os.path.split(app.config_file)
        yield Edit(*module.span(location), editing.string_like(module, location, folder or "."))
        name = f"config_name={editing.string_like(module, location, without_suffix(file))}"
        if location in call.args:
            end = module.span(location).end
            yield Edit(end, end, f", {name}", owner=end + 1)
        else:
            yield editing.add_argument(module, call, name, after=location)._replace(owner=len(module.text))


def _rename_keyword(module: Module, call: ast.Call, old: str, new: str) -> Iterator[Edit]:
    for keyword in (keyword for keyword in call.keywords if keyword.arg == old):
        start = module.span(keyword).start
        yield Edit(start, start + len(old), new)


def _without_yml(module: Module, node: ast.expr | None) -> Iterator[Edit]:
    name = module.text_of(node)
    if node and name and name.endswith(".yml"):
        yield Edit(*module.span(node), editing.string_like(module, node, without_suffix(name)))

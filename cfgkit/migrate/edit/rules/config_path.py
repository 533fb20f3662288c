"""A file name in `config_path` becomes `config_name`, and a missing `config_path` becomes `"."`."""

import ast
import os
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.legacy.scan.document import without_suffix
from cfgkit.migrate.changes import Patch
from cfgkit.migrate.edit import python_text
from cfgkit.migrate.edit.call_arguments import NewArgument
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.apps import COMPOSE, MAIN, App
from cfgkit.migrate.read.python.module import Expression, Module, argument, literal_text
from cfgkit.releases import Release, Trait, upgrade_note


@rule(
    changed_in=Release.V1_2,
    upstream=upgrade_note("1.1_to_1.2/hydra_main_config_path.md"),
    kept_by_version_base=True,
)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    constants = scope.project.program.constants
    for app in scope.apps:
        if app.kind in (MAIN, "initialize"):
            yield from _location(app)
        if "config_name" in app.values:
            yield from _without_yml(app.values["config_name"].literal)
    for module, call in scope.calls_to(*COMPOSE):
        yield from _rename_keyword(module, call, "config_file", "config_name")
        if name := argument(call, "config_name", 0) or argument(call, "config_file"):
            yield from _without_yml(constants.only(Expression(module, name)).literal)


def _location(app: App) -> Iterator[CodeOutput]:
    yield from _rename_keyword(*app.start, "config_dir", "config_path")
    if app.location_name is None:
        module, call = app.options_call
        if not app.options.is_complete or app.folder is None:
            return
        if name := next((each for each in call.keywords if each.arg == "config_name"), None):
            start = module.span(name).start
            yield module.edit(
                start, start, f"config_path={python_text.string_like(module, name.value, '.')}, "
            )
        else:
            yield NewArgument(module, call, 'config_path="."')
    elif app.location is None and not app.era.release.has(Trait.NESTED_DEFAULTS) and app.folder:
        module, node = app.values[app.location_name].literal or app.options[app.location_name]
        yield module.replace(node, '"."')
    elif app.config_file:
        yield from _split(app, app.config_file, app.options[app.location_name])


def _split(app: App, path: str, written: Expression) -> Iterator[CodeOutput]:
    folder, file = os.path.split(path)
    module, node = written
    if app.call is not app.start[1] or module.call_taking(node) is not app.call:
        problem = "`config_path` names a file, and today it takes only a folder"
        yield app.module.finding(
            app.call, problem, f'pass the folder, and config_name="{without_suffix(file)}"'
        )
        return
    name = f", config_name={python_text.string_like(module, node, without_suffix(file))}"
    keyword = next((each for each in app.call.keywords if each.value is node), None)
    margin = module.text[: module.span(keyword or node).start].rpartition("\n")[2]
    if os.path.isabs(folder):  # the code builds it from `__file__`
        folder = os.path.relpath(folder, module.path.parent)
    yield module.replace(node, python_text.string_like(module, node, folder or "."))
    if keyword is None or margin.strip():
        end = module.span(node).end
        yield module.edit(end, end, name)
    else:
        yield NewArgument(module, app.call, name.removeprefix(", "))


def _rename_keyword(module: Module, call: ast.Call, old: str, new: str) -> Iterator[Patch]:
    for keyword in (keyword for keyword in call.keywords if keyword.arg == old):
        start = module.span(keyword).start
        yield module.edit(start, start + len(old), new)


def _without_yml(literal: Expression | None) -> Iterator[Patch]:
    name = literal_text(literal.node) if literal else None
    if literal and name and name.endswith(".yml"):
        yield literal.module.replace(literal.node, python_text.string_like(*literal, without_suffix(name)))

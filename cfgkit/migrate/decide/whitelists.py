"""What an app's `execution_whitelist` must allow, and where that cannot be told."""

import ast
import json
import re
import sys
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.hydras_plugins import PLUGINS
from cfgkit.legacy.blocked import NEVER_ALLOWED
from cfgkit.legacy.model.objects import is_import_path
from cfgkit.legacy.model.sites import TARGET
from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.read.python.apps import App
from cfgkit.migrate.read.python.bindings import Unknown
from cfgkit.migrate.read.python.graph import Vertex
from cfgkit.migrate.read.python.module import Expression, Module, argument, last_name
from cfgkit.migrate.read.python.steps import instantiate_calls

_LOADS = re.compile(r"(safe_|full_)?loads?|from_cli")
_COMPUTED = re.compile(
    r"""_target_["']?\s*(?::\s*str\s*=|:(?!\s*str\b)|=(?!=)|\]\s*=(?!=))\s*(?!MISSING|f?["'][\w?])\S"""
)
_IN_CODE = re.compile(
    r"""(?:_target_|["']class|["']\(\)|custom_search_space)["']?\s*(?::\s*str\s*=|[:=]|\]\s*=)\s*f?["']([\w.]+)["'{]"""
)


def whitelist_doubts(app: App, project: Project) -> Iterator[Finding]:
    """A whitelist that lacks a target stops the app, while none at all only warns."""
    remedy = "write the app's execution_whitelist by hand"
    if app in project.folders.lost:
        yield app.module.finding(app.call, "its configs are out of sight, so it gets no whitelist", remedy)
    for configs in (project.configs[folder] for folder in app.folders if folder in project.configs):
        for document in filter(configs.is_config, configs.tree.documents.values()):
            for path, visit in document.mappings.items():
                names = configs.sites.values((*path, TARGET), {}) if TARGET in visit.node.data else []
                for name in map(str, names):
                    if name in NEVER_ALLOWED:
                        problem = f"no whitelist can allow `{name}`, so the app gets none"
                        yield document.finding(
                            (*path, TARGET), problem, "call it from a function of your own"
                        )
                    elif name.startswith("${") or (name == "???" and len(set(map(str, names))) == 1):
                        problem = "this target is not known before the run, so the app gets no whitelist"
                        yield document.finding((*path, TARGET), problem, remedy)
    for module in project.program.codebase.loaded_by(app.module):
        if computed := _COMPUTED.search(module.text):
            problem = "this target is computed, so the app gets no whitelist"
            yield module.source.finding(computed.start(), problem, remedy)
    modules = modules_of_job(project, app)
    for module, call in instantiate_calls(project.program.codebase):
        config = argument(call, "config", 0)
        if config and module in modules and _may_be_loaded(project, Expression(module, config)):
            problem = "this may build what a loaded file names, so the app gets no whitelist"
            yield module.finding(call, problem, remedy)


def _may_be_loaded(project: Project, config: Expression) -> bool:
    """Whether it may be a part, a copy or a merge of what some `load` has returned."""
    found: list[Vertex] = [config]
    seen = set(found)
    for vertex in found:
        node = vertex.node if isinstance(vertex, Expression) else None
        if isinstance(node, ast.Call) and _LOADS.fullmatch(last_name(node.func)):
            return True
        for edge in project.program.graph.into(vertex):
            if not isinstance(edge.source, Unknown) and edge.source not in seen:
                seen.add(edge.source)
                found.append(edge.source)
    return False


def modules_of_job(project: Project, app: App) -> set[Module]:
    """What the app imports, and what `instantiate` imports for it."""
    codebase = project.program.codebase
    targets = filter(None, (codebase.variable_named(None, name) for name in _targets(app, project)))
    starts = {app.module, *(target.module for target in targets)}
    return {module for start in starts for module in codebase.loaded_by(start)}


def whitelist_for(apps: list[App], project: Project) -> str:
    """A whole package where a config names a part of it, as overrides pick others. Not so Python's own."""
    patterns = set()
    for name in (name for app in apps for name in _targets(app, project)):
        package = name.partition(".")[0]
        if package in (*sys.stdlib_module_names, "hydra", "omegaconf") and package != "__main__":
            patterns.add(name.partition("${")[0] + "*" if ".${" in name else name)
        elif "$" not in package:
            patterns.add(f"{package}.*")
    return json.dumps(sorted(patterns))


def _targets(app: App, project: Project) -> Iterator[str]:
    for configs in (project.configs[folder] for folder in app.folders if folder in project.configs):
        for site in (site for sites in configs.sites.by_layer.values() for site in sites.values()):
            keys = (
                ("class", "()", "custom_search_space", TARGET)
                if site.path[:1] == ("hydra",)
                else (site.class_key or TARGET,)
            )
            for key in (key for key in keys if key in site.data):
                yield from filter(is_import_path, configs.sites.values((*site.path, key), {}))
            if str(site.data.get(TARGET)).startswith("hydra.utils.get_") and is_import_path(
                site.data.get("path")
            ):
                yield site.data["path"]
        for default in (d for document in configs.tree.documents.values() for d in document.defaults):
            yield from _of_hydras_groups(f"{default.group}={'.'.join(default.options)}")
    for word in (word for launch in project.launches_of(app) for word in launch.arguments):
        yield from re.findall(r"(?:_target_|custom_search_space)=([\w.]+\.\w+)", word.value)
        yield from _of_hydras_groups(word.value)
    for module in project.program.codebase.loaded_by(app.module):
        yield from (
            name + "${…}" if name.endswith(".") else name
            for name in _IN_CODE.findall(module.text)
            if "." in name
        )


def _of_hydras_groups(choice: str) -> Iterator[str]:
    if re.search(r"hydra/(launcher|sweeper)=(?!basic)", choice):
        yield "hydra_plugins.*"
    yield from (name for plugin in PLUGINS if plugin.is_chosen_in(choice) for name in plugin.builds)
    if re.search(r"hydra/(output=cfgkit|callbacks=.*(datasets|versions))", choice):
        yield "cfgkit.*"

"""With `--to 1.4-only`, each app gets the `execution_whitelist` that its configs need."""

import json
import re
import sys
from collections.abc import Iterator
from functools import cache, partial

from cfgkit.legacy.model.objects import is_import_path
from cfgkit.legacy.model.sites import TARGET
from cfgkit.legacy.rule import rule
from cfgkit.migrate.project import Project
from cfgkit.migrate.python.apps import FOREIGN, MAIN, App
from cfgkit.migrate.python.arguments import NewArgument
from cfgkit.migrate.python.flow.syntax import instantiate_calls
from cfgkit.migrate.python.module import Module, argument
from cfgkit.migrate.scope import CodeOutput, Scope
from cfgkit.releases import Release, Target, upgrade_note

_IN_CODE = re.compile(r"""_target_["']?\s*(?::\s*str\s*=|[:=]|\]\s*=)\s*f?["']([\w.]+)["'{]""")


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/instantiate_target_whitelist.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    project = scope.project
    if project.target is not Target.V1_4_ONLY:
        return
    for app in (app for app in scope.apps if not app.uses_hydra_options):
        sharing = [other for other in scope.apps if other.options_call == app.options_call]
        if app.kind == MAIN:
            yield NewArgument(*app.options_call, f"execution_whitelist={_whitelist(sharing, project)}")
        elif app.kind == FOREIGN:
            problem = (
                "this decorator starts Hydra out of cfgkit's sight, and Hydra 1.4 warns without a whitelist"
            )
            yield app.module.finding(app.call, problem, "pass execution_whitelist to its hydra.main")
    modules_of_job = cache(partial(_modules_of_job, project))
    # `initialize` takes no whitelist, and a job's does not reach a thread, so there each call gets one.
    for module, call in instantiate_calls(project.program.codebase):
        apps = project.apps_using(module)
        in_a_job = all(app.runs_jobs and module in modules_of_job(app) for app in apps)
        if (
            not (in_a_job and "Thread" not in module.text)
            and scope.has(module)
            and not argument(call, "_execution_whitelist_")
        ):
            yield NewArgument(module, call, f"_execution_whitelist_={_whitelist(apps, project)}")


def _modules_of_job(project: Project, app: App) -> set[Module]:
    """What the app imports, and what `instantiate` imports for it."""
    codebase = project.program.codebase
    targets = filter(None, (codebase.variable_named(None, name) for name in _targets(app, project)))
    starts = {app.module, *(target.module for target in targets)}
    return {module for start in starts for module in codebase.loaded_by(start)}


def _whitelist(apps: list[App], project: Project) -> str:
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
            keys = ("class", "()", TARGET) if site.path[:1] == ("hydra",) else (site.class_key or TARGET,)
            for key in (key for key in keys if key in site.data):
                yield from filter(is_import_path, configs.sites.values((*site.path, key), {}))
            if str(site.data.get(TARGET)).startswith("hydra.utils.get_") and is_import_path(
                site.data.get("path")
            ):
                yield site.data["path"]
        for default in (d for document in configs.tree.documents.values() for d in document.defaults):
            yield from _of_hydras_groups(f"{default.group}={'.'.join(default.options)}")
    for word in (word for launch in project.launches_of(app) for word in launch.arguments):
        yield from re.findall(r"_target_=([\w.]+\.\w+)", word.value)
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
    if re.search(r"hydra/\w+_logging=colorlog", choice):
        yield "colorlog.*"
    if re.search(r"hydra/(output=cfgkit|callbacks=.*(datasets|versions))", choice):
        yield "cfgkit.*"

"""Overrides in scripts, documents and notebooks get today's spelling."""

import re
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.command_lines.overrides import parse_override, respell
from cfgkit.legacy.command_lines.translation import translate
from cfgkit.legacy.model.sweeps import changed_range
from cfgkit.legacy.rule import rule
from cfgkit.migrate.changes import Patch
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.configs import Configs
from cfgkit.migrate.read.scripts import shell
from cfgkit.migrate.read.scripts.launches import Launch
from cfgkit.releases import Release, upgrade_note


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/breaking_changes.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    project = scope.project
    apps_in = {
        app.module.path: [each for each in project.apps if each.module is app.module] for app in scope.apps
    }
    for launch in project.launches:
        apps = [app for app in apps_in.get(launch.program, ()) if app.runs_jobs] if launch.program else []
        found = {project.configs_of(app, launch) for app in apps}
        if len(found) == 1 and (configs := found.pop()):
            yield from _report_ranges_in_variables(launch)
            yield from _respell(launch, configs, [name for app in apps for name in app.primaries])
        else:
            yield from _report_lookalikes(launch, scope)


def _respell(launch: Launch, configs: Configs, primaries: list[str]) -> Iterator[CodeOutput]:
    results = translate([word.value for word in launch.arguments], configs.tree, primaries)
    for word, (new, doubt) in zip(launch.arguments, results, strict=True):
        edits = shell.respell(launch.source, word, new) if new and new != word.value else []
        if doubt or edits is None:
            problem = f"`{word.value}` cannot be carried over as it is"
            yield launch.source.finding(word.start, problem, doubt or f"write `{new}`")
        yield from (Patch(launch.source, edit) for edit in edits or ())


def _report_ranges_in_variables(launch: Launch) -> Iterator[Finding]:
    for name in (name for word in launch.arguments for name in re.findall(r"\$\{?(\w+)", word.value)):
        for assignment in re.finditer(rf"""\b{name}=["'].*\brange\(.*""", launch.source.text):
            if doubt := changed_range(assignment[0]):
                yield launch.source.finding(assignment.start(), *doubt)


def _report_lookalikes(launch: Launch, scope: Scope) -> Iterator[Finding]:
    moving = [configs for configs in scope.configs if configs.paths]
    for word in dict.fromkeys((launch.last_program_word, *launch.arguments)) if moving else ():
        for text in re.findall(r"(?<![\w.-])[+~]*\w+\.[\w.]+=(?:\([^()]*\)|[^\s)])*", word.value):
            old = parse_override(text)
            for new, doubt in [respell(old, configs.tree, {}) for configs in moving] if old else ():
                if new != old:
                    problem = f"`{text}` goes through a moved key, but this line may not start the app"
                    yield launch.source.finding(
                        word.start, problem, f"if it does, write `{new}`" if new else doubt
                    )

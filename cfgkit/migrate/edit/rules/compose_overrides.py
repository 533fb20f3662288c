"""The overrides that code passes to `compose` get today's spelling."""

from collections.abc import Iterator

from cfgkit.legacy.command_lines.translation import translate
from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit.override_texts import override_texts
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.apps import COMPOSE, composed_names
from cfgkit.migrate.read.python.flow.following import apps_composing
from cfgkit.releases import Release, upgrade_note


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/breaking_changes.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    project = scope.project
    for module, call in scope.calls_to(*COMPOSE):
        found = {project.configs_of(app) for app in apps_composing(project.apps, module)}
        texts = override_texts(project.program, module, call)
        if len(found) != 1 or not texts or not (configs := found.pop()):
            continue
        names = composed_names(project.program, module, call)
        for text, (new, doubt) in zip(
            texts, translate([each.text for each in texts], configs.tree, names), strict=True
        ):
            patch = text.respelled(new) if new and new != text.text else None
            if patch:
                yield patch
            if doubt or (new != text.text and not patch):
                problem = f"the override {text.module.code(text.node)} cannot be carried over as it is"
                yield text.module.finding(text.node, problem, doubt or f"write `{text.shown(new or '')}`")

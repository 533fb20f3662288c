"""A `version_base` that Hydra 1.4 rejects becomes `"1.3"`, or is removed where that changes nothing."""

import ast
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.project import Project
from cfgkit.migrate.python import editing
from cfgkit.migrate.python.apps import FOREIGN, App
from cfgkit.migrate.python.arguments import NewArgument, NoArgument
from cfgkit.migrate.python.constants import UNKNOWN
from cfgkit.migrate.python.module import Expression, literal_text
from cfgkit.migrate.scope import CodeOutput, Scope
from cfgkit.migrate.working_directory import needs_own_primary, sets_chdir
from cfgkit.releases import Release, Target, upgrade_note


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/prepare_for_1_4.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    project = scope.project
    for app in (app for app in scope.apps if not app.uses_hydra_options):
        sharing = [other for other in project.apps if _shares_its_options(app, other)]
        leaves_it_out = project.target is Target.V1_4_ONLY or (
            project.target is Target.V1_4 and all(_is_the_same_without(each, project) for each in sharing)
        )
        written = app.options.get("version_base")
        if written is None and not app.options.is_complete:
            problem = "cfgkit cannot read all options of this call, and has taken version_base as left out"
            yield app.module.finding(
                app.call, problem, 'make sure that it passes version_base="1.3", or none'
            )
        elif written is None and not leaves_it_out and app.kind != FOREIGN:
            module, call = app.options_call
            model = next(
                (each for each in (*call.args, *(k.value for k in call.keywords)) if literal_text(each)), None
            )
            yield NewArgument(module, call, f"version_base={editing.string_like(module, model, '1.3')}")
        elif written and leaves_it_out and app.kind != FOREIGN:
            holder = written.module.call_taking(written.node) or written.module.parent(written.node)
            if isinstance(holder, ast.Call | ast.Dict):
                yield NoArgument(written.module, holder, written.node)
            else:
                yield from _raise(app, written)
        elif written:
            yield from _raise(app, written)
    for module, call in scope.calls_to("hydra.version.setbase"):
        if call.args and literal_text(call.args[0]) in ("1.1", "1.2"):
            yield module.finding(call, "Hydra 1.4 rejects this version_base", 'write "1.3"')


def _shares_its_options(app: App, other: App) -> bool:
    written = app.options.get("version_base")
    return app.options_call == other.options_call or (
        written is not None and written == other.options.get("version_base")
    )


def _raise(app: App, written: Expression) -> Iterator[CodeOutput]:
    value, literal = app.values["version_base"]
    if value is UNKNOWN:
        problem = "cfgkit cannot read this version_base, and has taken it for 1.2 or later"
        yield written.module.finding(
            written.node, problem, 'pass "1.3"; if it was "1.1", write that out and migrate again'
        )
    elif value not in (None, "1.3"):
        module, node = literal or written
        yield module.replace(node, editing.string_like(module, node, "1.3"))


def _is_the_same_without(app: App, project: Project) -> bool:
    """With no `version_base`, Hydra 1.3 behaves as 1.1 did."""
    if app.location is None:
        return (
            app.era.behaviour < Release.V1_2
            and app.folder is not None
            and not needs_own_primary(app, project)
        )
    if app.era.behaviour < Release.V1_2:
        return not needs_own_primary(app, project)
    folders = [project.configs[folder] for folder in app.folders if folder in project.configs]
    documents = [document for configs in folders for document in configs.tree.documents.values()]
    if not app.runs_jobs or not any(document.config_path in app.primaries for document in documents):
        return False
    has_keywords = any("_group_" in document.text or "_name_" in document.text for document in documents)
    return not has_keywords and all(sets_chdir(document) for document in documents if document.primary)

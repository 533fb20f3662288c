"""A `version_base` that Hydra 1.4 rejects becomes `"1.3"`. With `--to 1.4-only`, it is removed."""

import ast
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.decide.whitelists import whitelist_doubts
from cfgkit.migrate.decide.working_directory import needs_own_primary, sets_chdir
from cfgkit.migrate.edit import python_text
from cfgkit.migrate.edit.call_arguments import NewArgument, NoArgument
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.apps import FOREIGN, MAIN, App
from cfgkit.migrate.read.python.calls import default_of
from cfgkit.migrate.read.python.constants import UNKNOWN
from cfgkit.migrate.read.python.module import Expression, Function, literal_text
from cfgkit.releases import Trait, upgrade_note


@rule(changed_in=None, upstream=upgrade_note("1.3_to_1.4/prepare_for_1_4.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    project = scope.project
    for app in (app for app in scope.apps if not app.uses_hydra_options):
        sharing = [other for other in project.apps if _shares_its_options(app, other)]
        written = app.options.get("version_base")
        if app.era.release.has(Trait.ONE_MODE) and not written:
            continue
        # Hydra 1.3, which pip still picks, warns at each start of an app that passes none.
        # An app that gets no whitelist keeps it too, as nothing else would show that it is migrated.
        leaves_it_out = _leaves_1_3(sharing, project) or (
            project.target.is_both
            and not written
            and all(_is_the_same_without(each, project) for each in sharing)
        )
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
            yield NewArgument(module, call, f"version_base={python_text.string_like(module, model, '1.3')}")
        elif written and leaves_it_out and app.kind != FOREIGN:
            holder = written.module.call_taking(written.node) or written.module.parent(written.node)
            if isinstance(holder, ast.Call | ast.Dict):
                yield NoArgument(written.module, holder, written.node)
            else:
                yield from _raise(app, written)
        elif written:
            yield from _raise(app, written)
    yield from _elsewhere(scope)
    for module, call in scope.calls_to("hydra.version.setbase"):
        if call.args and literal_text(call.args[0]) in ("1.1", "1.2"):
            yield module.finding(call, "Hydra 1.4 rejects this version_base", 'write "1.3"')


def _leaves_1_3(apps: list[App], project: Project) -> bool:
    return project.target.is_only and not any(
        app.kind == MAIN and "execution_whitelist" not in app.options and any(whitelist_doubts(app, project))
        for app in apps
    )


def _elsewhere(scope: Scope) -> Iterator[CodeOutput]:
    """Each value that is written for that name: a default, an assignment, or another library's."""
    program, of_apps = scope.project.program, {app.options.get("version_base") for app in scope.project.apps}
    for module in scope.modules("version_base"):
        values = [each.value for each in module.index.of_type(ast.keyword) if each.arg == "version_base"]
        functions = (each for each in module.statements if isinstance(each, Function))
        values += filter(None, (default_of(each, "version_base") for each in functions))
        for where in (Expression(module, node) for node in values):
            for value, literal in program.constants.of(where):
                is_seen = where in of_apps or any(
                    app.values.get("version_base") == (value, literal) for app in scope.apps
                )
                is_default = not isinstance(module.parent(where.node), ast.keyword)
                if scope.project.target.is_only and where in of_apps:
                    continue
                if literal and (value == "1.2" or (value == "1.1" and (is_seen or is_default))):
                    yield literal.module.replace(literal.node, python_text.string_like(*literal, "1.3"))
                elif value == "1.1":
                    problem = (
                        "Hydra 1.4 rejects this version_base, and cfgkit cannot see the app that it starts"
                    )
                    yield module.finding(
                        where.node, problem, 'write "1.3", and set hydra.job.chdir=true for its jobs'
                    )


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
        yield module.replace(node, python_text.string_like(module, node, "1.3"))


def _is_the_same_without(app: App, project: Project) -> bool:
    """With no `version_base`, Hydra 1.3 behaves as 1.1 did."""
    if app.location is None:
        return (
            not app.era.behaviour.has(Trait.VERSION_BASE)
            and app.folder is not None
            and not needs_own_primary(app, project)
        )
    if not app.era.behaviour.has(Trait.VERSION_BASE):
        return not needs_own_primary(app, project)
    folders = [project.configs[folder] for folder in app.folders if folder in project.configs]
    documents = [document for configs in folders for document in configs.tree.documents.values()]
    if not app.runs_jobs or not any(document.config_path in app.primaries for document in documents):
        return False
    has_keywords = any("_group_" in document.text or "_name_" in document.text for document in documents)
    return not has_keywords and all(sets_chdir(document) for document in documents if document.primary)

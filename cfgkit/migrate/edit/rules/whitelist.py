"""With `--to 1.4-only`, each app gets the `execution_whitelist` that its configs need."""

from collections.abc import Iterator
from functools import cache, partial

from cfgkit.legacy.model.sites import TARGET
from cfgkit.legacy.rule import rule
from cfgkit.migrate.decide.whitelists import modules_of_job, whitelist_doubts, whitelist_for
from cfgkit.migrate.edit.call_arguments import NewArgument
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.apps import FOREIGN, MAIN
from cfgkit.migrate.read.python.steps import instantiate_calls
from cfgkit.releases import upgrade_note


@rule(changed_in=None, upstream=upgrade_note("1.3_to_1.4/instantiate_target_whitelist.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    project = scope.project
    if not project.target.is_only:
        yield from _report_own_samplers(scope)
        return
    doubts_of = cache(lambda app: list(whitelist_doubts(app, project)))
    for app in (
        app for app in scope.apps if not (app.uses_hydra_options or "execution_whitelist" in app.options)
    ):
        sharing = [other for other in scope.apps if other.options_call == app.options_call]
        if app.kind == MAIN and (doubts := [each for other in sharing for each in doubts_of(other)]):
            yield from doubts
        elif app.kind == MAIN:
            yield NewArgument(*app.options_call, f"execution_whitelist={whitelist_for(sharing, project)}")
        elif app.kind == FOREIGN:
            problem = "this starts Hydra out of cfgkit's sight, and Hydra 1.4 warns without a whitelist"
            yield app.module.finding(app.call, problem, "pass execution_whitelist to its hydra.main")
    modules_of = cache(partial(modules_of_job, project))
    # `initialize` takes no whitelist, and a job's does not reach a thread, so there each call gets one.
    for module, call in instantiate_calls(project.program.codebase):
        apps = [app for app in project.apps if module in modules_of(app)] or project.apps_using(module)
        in_a_job = all(app.runs_jobs and module in modules_of(app) for app in apps)
        if (
            (in_a_job and "Thread" not in module.text)
            or "whitelist" in module.code(call)
            or "whitelist(" in module.text
        ):
            continue
        if whitelist_for(apps, project) == "[]" or any(map(doubts_of, apps)):
            problem = (
                "cfgkit cannot tell all that this call may build, so it has no whitelist, and Hydra 1.4 warns"
            )
            yield module.finding(call, problem, 'pass _execution_whitelist_=["yourpackage.*"]')
        else:
            yield NewArgument(module, call, f"_execution_whitelist_={whitelist_for(apps, project)}")


def _report_own_samplers(scope: Scope) -> Iterator[CodeOutput]:
    """Optuna's sweeper has a whitelist of its own, which allows only Optuna's."""
    for configs in scope.configs:
        if any("execution_whitelist" in app.options for app in scope.project.folders.users(configs.root)):
            continue
        for document in (each for each in configs.tree.documents.values() if "sampler" in each.text):
            entry = document.entry_at("hydra", "sweeper", "sampler", TARGET)
            if entry and not str(entry.value.data).startswith("optuna."):
                problem = "Hydra 1.4 refuses a sampler of your own, unless the app's whitelist allows it"
                yield document.finding(entry.key, problem, "migrate with --to 1.4-only, which writes one")

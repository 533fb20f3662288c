"""With `--to 1.4-only`, each app gets the `execution_whitelist` that its configs need."""

from collections.abc import Iterator
from functools import cache, partial

from cfgkit.legacy.rule import rule
from cfgkit.migrate.python.apps import FOREIGN, MAIN
from cfgkit.migrate.python.arguments import NewArgument
from cfgkit.migrate.python.steps import instantiate_calls
from cfgkit.migrate.scope import CodeOutput, Scope
from cfgkit.migrate.whitelists import modules_of_job, whitelist_doubts, whitelist_for
from cfgkit.releases import Target, upgrade_note


@rule(changed_in=None, upstream=upgrade_note("1.3_to_1.4/instantiate_target_whitelist.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    project = scope.project
    if project.target is not Target.V1_4_ONLY:
        return
    for app in (
        app for app in scope.apps if not (app.uses_hydra_options or "execution_whitelist" in app.options)
    ):
        sharing = [other for other in scope.apps if other.options_call == app.options_call]
        if app.kind == MAIN and (
            doubts := [each for other in sharing for each in whitelist_doubts(other, project)]
        ):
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
        if whitelist_for(apps, project) == "[]" or any(any(whitelist_doubts(app, project)) for app in apps):
            problem = (
                "cfgkit cannot tell all that this call may build, so it has no whitelist, and Hydra 1.4 warns"
            )
            yield module.finding(call, problem, 'pass _execution_whitelist_=["yourpackage.*"]')
        else:
            yield NewArgument(module, call, f"_execution_whitelist_={whitelist_for(apps, project)}")

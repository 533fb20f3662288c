"""Reports a custom launcher or sweeper, and a callback that now also runs after a failure."""

import re
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.module import Function
from cfgkit.releases import Release, upgrade_note

_EXITS = re.compile(r"\b(exit\(|SystemExit|KeyboardInterrupt)")


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/breaking_changes.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for module in scope.modules("hydra.plugins", "hydra_plugins", "experimental.callback"):
        for cls in module.classes:
            bases = [name for base in cls.bases if (name := module.qualified(base)).startswith("hydra")]
            kinds = {kind for base in bases for kind in ("Launcher", "Sweeper") if base.endswith(kind)}
            for kind in kinds:
                problem = f"this is a custom {kind.lower()}, and Hydra's interface for those has changed"
                remedy = (
                    "take `hydra_context` in setup() and pass it on; "
                    "nested `_target_`s in its config are no longer built"
                )
                yield module.finding(cls, problem, remedy)
            for hook in (each for each in cls.body if isinstance(each, Function) and bases):
                if hook.name == "on_multirun_end":
                    problem = "on_multirun_end now also runs after a sweep that failed"
                    yield module.finding(hook, problem, "check that it does not take the sweep for a success")
                elif hook.name in ("on_job_end", "on_run_end") and _may_exit(scope):
                    problem = f"{hook.name} now also runs after sys.exit and Ctrl-C, with the status FAILED"
                    yield module.finding(
                        hook, problem, "check that this is right for a job that exits on purpose"
                    )


def _may_exit(scope: Scope) -> bool:
    return any(_EXITS.search(each.text) for each in scope.project.sources.modules)

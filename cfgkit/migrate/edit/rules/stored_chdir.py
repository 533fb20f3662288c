"""An app with no primary config file of its own gets a stored one that sets `hydra.job.chdir`."""

import re
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.decide.working_directory import needs_own_primary, primary_file
from cfgkit.migrate.edit import python_text
from cfgkit.migrate.edit.call_arguments import NewArgument
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.apps import MAIN, App
from cfgkit.migrate.read.python.module import argument
from cfgkit.releases import Release, upgrade_note


@rule(
    changed_in=Release.V1_4,
    upstream=upgrade_note("1.1_to_1.2/changes_to_job_working_dir.md"),
    part_of="chdir",
)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for app in scope.apps:
        if not needs_own_primary(app, scope.project):
            continue
        document = primary_file(app, scope.project)
        # These settings count only in the primary config itself.
        node = document.mappings.get(("hydra",)) if document else None
        must_stay_primary = node is not None and bool({"searchpath", "mode"} & node.node.data.keys())
        outputs = [] if must_stay_primary else list(_own_primary(app, is_first=app.changed_directory))
        if not outputs:
            chdir = str(app.changed_directory).lower()
            problem = (
                "this app's working directory changes, "
                "and it has no primary config of its own to prevent that"
            )
            yield app.module.finding(
                app.call, problem, f"pass hydra.job.chdir={chdir}, or set that in its config"
            )
        yield from outputs


def _own_primary(app: App, *, is_first: bool) -> Iterator[CodeOutput]:
    module, chdir = app.module, app.changed_directory
    name = argument(app.call, "config_name", 1)
    name = None if name is app.strict else name
    primary = app.primaries[0] if len(app.primaries) == 1 else None
    if app.kind != MAIN or app.call is not app.start[1] or app.config_file or not app.options.is_complete:
        return
    if (name and (primary is None or "/" in primary)) or re.search(r"""\bchdir["']?\s*[:=]""", module.text):
        return
    new_name = f"{primary or 'config'}_{'in_run_dir' if chdir else 'in_place'}"
    # With `_self_` first, a config's own `chdir` still wins, and a frozen schema is not merged into.
    order = f'"_self_", "{primary}"' if is_first else f'"{primary}", "_self_"'
    defaults = f'"defaults": [{order}], ' if primary else ""
    store, importing = python_text.imported(module, "hydra.core.config_store", "ConfigStore")
    patch = python_text.insert_above(
        module,
        module.statement_of(app.call),
        "# The job runs in its output directory." if chdir else "# The job stays in the working directory.",
        f"{store}.instance().store(",
        f'    name="{new_name}", node={{{defaults}"hydra": {{"job": {{"chdir": {chdir}}}}}}}',
        ")",
        "",
        "",
    )
    if patch:
        yield from (patch, *importing)
        yield (
            module.replace(name, f'"{new_name}"')
            if name
            else NewArgument(module, app.call, f'config_name="{new_name}"')
        )

"""`version_base` becomes `"1.3"` for Hydra 1.3, and is removed for 1.4."""

import ast
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.migrate.project import Project
from cfgkit.migrate.python import editing
from cfgkit.migrate.python.apps import WRAPPER
from cfgkit.migrate.python.module import Module, argument
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax.edits import Edit

CHANGED_IN = Release.V1_4
UPSTREAM = upgrade_note("1.3_to_1.4/prepare_for_1_4.md")


def apply(module: Module, project: Project) -> Iterator[Edit | Finding]:
    for app in project.apps_in(module):
        base = argument(app.call, "version_base")
        if app.kind == WRAPPER or (
            base is None and any(keyword.arg is None for keyword in app.call.keywords)
        ):
            continue
        wanted = editing.string_like(module, base or app.location, "1.3")
        if project.target == "1.4":
            if base:
                yield editing.remove_argument(module, app.call, base)
        elif base is None:
            edit = editing.add_argument(module, app.call, f"version_base={wanted}")
            if not (app.call.args or app.call.keywords) and "config-path" not in project.skip:
                edit = edit._replace(new=f", {edit.new}")  # behind the config_path that is added
            yield edit._replace(owner=-1)
        elif isinstance(base, ast.Constant) and base.value not in (None, "1.3"):
            yield Edit(*module.span(base), wanted)

"""Reports code that names a `.yml` file which has become `.yaml`."""

import ast
import os
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.module import argument, literal_text
from cfgkit.releases import Release, upgrade_note


@rule(
    changed_in=Release.V1_2,
    upstream=upgrade_note("1.3_to_1.4/breaking_changes.md"),
    kept_by_version_base=True,
    part_of="yml-files",
)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    renamed = {
        change.path.name: change.new_path.name
        for change in scope.config_changes
        if change.path != change.new_path
    }
    for module in scope.project.program.codebase.mentioning(".yml") if renamed else ():
        for node in module.index.of_type(ast.Constant):
            name = os.path.basename(literal_text(node) or "")
            call = module.call_taking(node)
            is_hydras = call is not None and (
                module.qualified(call.func).startswith("hydra.") or argument(call, "config_name") is node
            )
            if (name in renamed or name in (".yml", "*.yml")) and not is_hydras:
                problem = "this may name a config file whose suffix is now `.yaml`"
                yield module.finding(node, problem, "if so, write `.yaml`")

"""Reports code that names a `.yml` file which has become `.yaml`."""

import ast
import os
from collections.abc import Iterator

from cfgkit.migrate.python.module import argument, literal_text
from cfgkit.migrate.scope import CodeOutput, Scope
from cfgkit.releases import Release, upgrade_note

CHANGED_IN = Release.V1_2
KEPT_BY_VERSION_BASE = True
UPSTREAM = upgrade_note("1.3_to_1.4/breaking_changes.md")
PART_OF = "yml-files"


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

"""Key paths in strings follow moved keys in `compose` and `OmegaConf` calls; others are reported."""

import ast
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.model.overrides import Override, parse_override, respell
from cfgkit.migrate.project import Project
from cfgkit.migrate.python import editing
from cfgkit.migrate.python.apps import COMPOSE
from cfgkit.migrate.python.module import Module
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax.edits import Edit

CHANGED_IN = Release.V1_1
UPSTREAM = upgrade_note("0.11_to_1.0/object_instantiation_changes.md")
PART_OF = "objects"
_TAKE_KEYS = ("omegaconf.OmegaConf.select", "omegaconf.OmegaConf.update")


def apply(module: Module, project: Project) -> Iterator[Edit | Finding]:
    for configs in (configs for configs in project.configs.values() if configs.paths):
        for node in module.nodes:
            if not (isinstance(node, ast.Constant) and isinstance(node.value, str) and "." in node.value):
                continue
            old = parse_override(node.value) or (
                parse_override(f"{node.value}=") and Override("", node.value, "")
            )
            new, doubt = respell(old, configs.tree, {}) if old else (old, "")
            if new == old:
                continue
            parent = module.parents[node]
            call = module.parents[parent] if isinstance(parent, ast.List) else parent
            call = module.parents[call] if isinstance(call, ast.keyword) else call
            name = module.qualified(call.func) if isinstance(call, ast.Call) else ""
            source = (
                call
                if name in COMPOSE
                else call.args[0]
                if isinstance(call, ast.Call) and name in _TAKE_KEYS
                else None
            )
            value = project.flow.value(module, source) if source else None
            if (
                new
                and value
                and value.certain
                and {(p.folder, p.path) for p in value.places} == {(configs.root, ())}
            ):
                yield Edit(*module.span(node), editing.string_like(module, node, str(new)))
            else:
                problem = f"the text `{node.value}` looks like a path through a moved key"
                yield module.finding(node, problem, f"if so, write `{new}`" if new else doubt)

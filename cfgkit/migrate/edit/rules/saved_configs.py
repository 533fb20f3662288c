"""Reports code that loads a config from a checkpoint or a saved run, and shows the call that converts it."""

import ast
import json
import os
import re
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.configs import Configs
from cfgkit.migrate.read.python.codebase import function_around
from cfgkit.migrate.read.python.flow.exits import Exit
from cfgkit.migrate.read.python.graph import Field
from cfgkit.migrate.read.python.module import Function, Module, last_name
from cfgkit.releases import Release, Trait, upgrade_note

_LOADS_YAML = ("omegaconf.OmegaConf.load", "yaml.load", "yaml.safe_load", "yaml.full_load")
_UNPICKLES = ("torch.load", "pickle.load", "dill.load", "joblib.load")
_PICKLES = ("torch.save", "pickle.dump", "pickle.dumps", "dill.dump", "joblib.dump")
_CONFIG_KEY = re.compile(r"""["'](cfg|config|hyper_parameters|hparams|args)["']\s*[\])]""")


@rule(changed_in=Release.V1_2, upstream=upgrade_note("0.11_to_1.0/object_instantiation_changes.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    changed = [configs for configs in scope.configs if _saved_configs_are_outdated(configs)]
    if not changed:
        return
    options = _options(changed[0])
    for module, call in scope.calls_to(*_LOADS_YAML):
        if _may_be_a_saved_config(module, call, scope) and any(
            configs.paths or _has_env(configs) for configs in changed
        ):
            problem = (
                "a config saved before the migration has old keys, from which instantiate builds nothing"
            )
            yield module.finding(call, problem, f"if this may load one, use cfgkit.load(path, {options})")
        elif name := _reshaped_file_named(module, call, scope):
            problem = f"this reads `{name}` without Hydra, and the migration moves keys in that file"
            yield module.finding(call, problem, "check the keys that are read from it")
    saves = _may_save_a_config(scope)
    calls = [each for each in scope.calls_to(*_UNPICKLES) if saves or _CONFIG_KEY.search(_code_around(*each))]
    for module in (
        scope.modules("load_from_checkpoint") if scope.modules("save_hyperparameters", "hparams") else ()
    ):
        calls += [
            (module, call) for call in module.index.calls if last_name(call.func) == "load_from_checkpoint"
        ]
    for module, call in calls:
        problem = (
            "a checkpoint from before the migration holds its config in the old form, and may not load at all"
        )
        yield module.finding(call, problem, f"open such a file with cfgkit.load_checkpoint(path, {options})")


def _reshaped_file_named(module: Module, call: ast.Call, scope: Scope) -> str | None:
    names = [
        each.path.name for each in scope.config_changes if {"objects", "meta-keys"}.intersection(each.rules)
    ]
    code = _code_around(module, call)
    return next((name for name in names if re.search(rf"""[/"']{re.escape(name)}["']""", code)), None)


def _may_save_a_config(scope: Scope) -> bool:
    """Also inside a dict or an object, where nothing reads it back."""
    reading = scope.project.reading
    exits = [(module, node, how) for module, node, how, _ in reading.exits()]
    holders = {
        where.cls for where, places in reading.flow.held.items() if places and isinstance(where, Field)
    }
    for module, call in scope.calls_to(*_PICKLES):
        function = function_around(module, call)
        if any(how is Exit.STORED and function_around(home, node) == function for home, node, how in exits):
            return True
        code = _code_around(module, call)
        if holders and re.search(r"__dict__|\bvars\(|getattr\(self|\(self[,)]", code.partition("\n")[2]):
            return True
        if call.args and scope.project.program.classes.class_of(module, call.args[0]) in holders:
            return True
    return any(how is Exit.SAVED for _, _, how in exits)


def _has_env(configs: Configs) -> bool:
    return any(
        "${env:" in visit.node.data and visit.path[:1] != ("hydra",)
        for document in configs.tree.documents.values()
        for visit in document.interpolated
    )


def _saved_configs_are_outdated(configs: Configs) -> bool:
    return bool(configs.paths) or not configs.tree.release.has(Trait.STRICT_CONFIGS) or _has_env(configs)


def _options(configs: Configs) -> str:
    settings = configs.tree.settings
    lists = {"keep": settings.keep, "objects": settings.objects}
    return ", ".join(
        [f'dialect="{settings.dialect}"', *(f"{k}={json.dumps(v)}" for k, v in lists.items() if v)]
    )


def _code_around(module: Module, call: ast.Call) -> str:
    scope = next(module.index.scopes(call))
    return module.code(scope) if isinstance(scope, Function) else module.text


def _may_be_a_saved_config(module: Module, call: ast.Call, scope: Scope) -> bool:
    written = call.args[0] if call.args else None
    if isinstance(written, ast.Call) and last_name(written.func) == "to_absolute_path" and written.args:
        written = written.args[0]
    path = scope.project.program.constants.text(module, written)
    if path and any(
        os.path.normpath(scope.project.root / path).startswith(f"{each.root}{os.sep}")
        for each in scope.configs
    ):
        return ".hydra" in path  # any other file in a config folder is migrated with it
    return module.qualified(call.func).startswith("omegaconf.") or ".hydra" in _code_around(module, call)

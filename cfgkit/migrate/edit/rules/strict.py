"""`strict=` is removed. After `strict=False`, the code opens the config for new keys."""

import ast
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.rule import rule
from cfgkit.migrate.changes import Patch
from cfgkit.migrate.edit import python_text
from cfgkit.migrate.edit.call_arguments import NoArgument
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.apps import COMPOSE, FOREIGN, MAIN, App, strict_argument
from cfgkit.migrate.read.python.module import Module, is_constant
from cfgkit.migrate.read.python.steps import in_open_dict
from cfgkit.releases import Release, Trait, upgrade_note

_OPTIONAL_KEYS = "use cfg.get(key) for optional keys, and +key=value for new ones"


@rule(
    changed_in=Release.V1_2,
    upstream=upgrade_note("0.11_to_1.0/strict_mode_flag_deprecated.md"),
    kept_by_version_base=True,
)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for app in scope.apps:
        if app.strict and app.kind != FOREIGN:
            yield NoArgument(*app.start, app.strict)
            if not (is_constant(app.strict, True) or is_constant(app.strict, None)) and app.runs_jobs:
                yield from _open_in_task(app, "with strict=False", is_constant(app.strict, False))
        elif not app.era.release.has(Trait.STRICT_CONFIGS) and _has_no_file(app):
            yield from _open_in_task(app, "with no config file", True)
    for module, call in scope.calls_to(*COMPOSE):
        if strict := strict_argument(call, first=2):
            yield NoArgument(module, call, strict)
        elif not scope.project.era_of(module).release.has(
            Trait.STRICT_CONFIGS
        ):  # there, `initialize` set the default
            apps = [app for app in scope.apps if app.module is module and not app.runs_jobs]
            is_migrated = any(".experimental." not in module.qualified(app.call.func) for app in apps)
            strict = None if is_migrated or not apps else apps[0].strict or ast.Constant(False)
        if strict and not (is_constant(strict, True) or is_constant(strict, None)):
            yield from _open_composed(module, call, is_constant(strict, False), scope)
    yield from _report_deletions(scope)


def _has_no_file(app: App) -> bool:
    if app.kind != MAIN or app.folder is None or app.primaries or "config_name" in app.options:
        return False
    return app.function is not None and ".set_struct(" not in app.module.code(app.function)


def _opening(module: Module, config: str) -> tuple[str, list[Patch]]:
    name, importing = python_text.imported(module, "omegaconf", "OmegaConf")
    return f"{name}.set_struct({config}, False)", importing


def _open_in_task(app: App, how: str, is_certain: bool) -> Iterator[CodeOutput]:
    module, function = app.module, app.function
    body = function.body[ast.get_docstring(function) is not None :] if function else []
    if is_certain and function and body and function.args.args:
        line, importing = _opening(module, function.args.args[0].arg)
        if patch := python_text.insert_above(module, body[0], line):
            yield from (patch, *importing)
            yield module.finding(
                app.call, f"{how} a missing key read as None, and today it raises", _OPTIONAL_KEYS
            )
            return
    yield _now_strict(module, app.call)


def _open_composed(module: Module, call: ast.Call, is_certain: bool, scope: Scope) -> Iterator[CodeOutput]:
    statement = module.parent(call)
    if is_certain and isinstance(statement, ast.Assign):
        line, importing = _opening(module, module.code(statement.targets[0]))
        if patch := python_text.insert_below(module, statement, line):
            yield from (patch, *importing)
            return
    yield _now_strict(module, call)


def _now_strict(module: Module, call: ast.Call) -> Finding:
    problem = "`strict` is gone, and the config now refuses new and missing keys"
    return module.finding(call, problem, "call OmegaConf.set_struct(cfg, False) where keys are added")


def _report_deletions(scope: Scope) -> Iterator[Finding]:
    oldest = [configs.root for configs in scope.configs if not configs.tree.release.has(Trait.STRICT_CONFIGS)]
    if not oldest or any(is_constant(app.strict, False) for app in scope.apps):
        return
    for chain in scope.chains():
        end = chain.end

        is_strict = any(
            place.folder in oldest and not (place.is_plain or place.is_handed_on) for place in chain.places
        )
        if (
            chain.is_removal
            and is_strict
            and not chain.keys[-1].isdecimal()
            and not in_open_dict(chain.module, end)
        ):
            problem = (
                f"0.11 let {chain.module.quote(end)} be removed from a strict config, and today that raises"
            )
            yield chain.module.finding(end, problem, "do it inside `with omegaconf.open_dict(cfg):`")

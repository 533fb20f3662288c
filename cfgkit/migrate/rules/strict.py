"""`strict=` is removed. After `strict=False`, the task function opens the config for new keys."""

import ast
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.migrate.project import Project
from cfgkit.migrate.python import editing
from cfgkit.migrate.python.apps import COMPOSE, MAIN, WRAPPER, App, strict_argument
from cfgkit.migrate.python.module import Function, Module, argument
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax.edits import Edit, line_start

CHANGED_IN = Release.V1_2
KEPT_BY_VERSION_BASE = True
UPSTREAM = upgrade_note("0.11_to_1.0/strict_mode_flag_deprecated.md")
_OPTIONAL_KEYS = "use cfg.get(key) for optional keys, and +key=value for new ones"


def apply(module: Module, project: Project) -> Iterator[Edit | Finding]:
    for app in project.apps_in(module):
        if app.kind != WRAPPER and app.strict:
            yield from _remove(module, app.call, app.strict, app.function)
        elif project.release == Release.V0_11 and app.function and _was_open(app):
            yield from _open_config(module, app.function)
            problem = (
                "with no config file, 0.11 was not strict: a missing key read as None, and today it raises"
            )
            yield module.finding(app.call, problem, _OPTIONAL_KEYS)
    for call in module.calls_to(*COMPOSE):
        if strict := strict_argument(call, first=2):
            yield from _remove(module, call, strict, None)
    if project.release == Release.V0_11:
        yield from _report_deletions(module, project)


def _report_deletions(module: Module, project: Project) -> Iterator[Finding]:
    if any(app.strict and ast.unparse(app.strict) == "False" for app in project.apps):
        return
    for chain in (each for each in project.chains[module] if each.start.places):
        end = chain.end
        pops = isinstance(end, ast.Call) and getattr(end.func, "attr", None) == "pop"
        deletes = pops or isinstance(getattr(end, "ctx", None), ast.Del)
        blocks = (each for each in module.ancestors(end) if isinstance(each, ast.With))
        is_opened = any(
            "open_dict" in module.code(item.context_expr) for each in blocks for item in each.items
        )
        if deletes and not chain.keys[-1].isdecimal() and not is_opened:
            problem = f"0.11 let `{ast.unparse(end)}` be removed from a strict config, and today that raises"
            yield module.finding(end, problem, "do it inside `with omegaconf.open_dict(cfg):`")


def _was_open(app: App) -> bool:
    if app.kind != MAIN or app.folder is None or app.primaries or argument(app.call, "config_name", 1):
        return False
    return app.function is not None and ".set_struct(" not in app.module.code(app.function)


def _remove(
    module: Module, call: ast.Call, strict: ast.expr, function: Function | None
) -> Iterator[Edit | Finding]:
    yield editing.remove_argument(module, call, strict)
    if isinstance(strict, ast.Constant) and strict.value is not False:
        return
    opening = list(_open_config(module, function)) if function and isinstance(strict, ast.Constant) else []
    yield from opening
    if opening:
        problem = "with strict=False a missing key read as None, and today it raises"
        yield module.finding(strict, problem, _OPTIONAL_KEYS)
    else:
        problem = "`strict` is gone, and the config now refuses new and missing keys"
        yield module.finding(strict, problem, "call OmegaConf.set_struct(cfg, False) where keys are added")


def _open_config(module: Module, function: Function) -> Iterator[Edit]:
    body = function.body[ast.get_docstring(function) is not None :]
    if not body or not function.args.args:
        return
    first = min([body[0], *getattr(body[0], "decorator_list", ())], key=lambda node: node.lineno)
    start = line_start(module.text, module.span(first).start)
    margin = module.text[start : module.span(first).start].removesuffix("@")
    if not margin.strip():
        while module.text[(above := line_start(module.text, start - 1)) : start].strip().startswith("#"):
            start = above
        name, importing = editing.omegaconf_name(module)
        yield from importing
        yield Edit(start, start, f"{margin}{name}.set_struct({function.args.args[0].arg}, False)\n")

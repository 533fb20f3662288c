"""Finding the calls that start Hydra, also behind the project's own wrappers."""

import ast
import os
import re
from collections.abc import Iterator
from pathlib import Path

from cfgkit.legacy.scan.document import without_suffix
from cfgkit.migrate.read.python.apps import (
    COMPOSE,
    FOREIGN,
    MAIN,
    App,
    composed_names,
    package_folder,
    strict_argument,
)
from cfgkit.migrate.read.python.calls import Caller, default_of
from cfgkit.migrate.read.python.codebase import Definition, Variable
from cfgkit.migrate.read.python.constants import UNKNOWN, Arguments, Options, is_chosen_config
from cfgkit.migrate.read.python.module import Expression, Function, Module, argument, expression_in, last_name
from cfgkit.migrate.read.python.program import Program

# For each way to start Hydra, the names of its first arguments.
_POSITIONS = {
    MAIN: ("config_path", "config_name"),
    FOREIGN: ("config_path", "config_name", "version_base"),
    "initialize": ("config_path",),
    "initialize_config_dir": ("config_dir",),
    "initialize_config_module": ("config_module",),
}
_STARTS = {
    f"{home}.{kind}": kind
    for kind in _POSITIONS.keys() - {FOREIGN}
    for home in ("hydra", "hydra.experimental")
}
_STARTS |= {f"hydra.initialize.{kind}": kind for kind in _POSITIONS if kind not in (MAIN, FOREIGN)} | {
    "hydra.main.main": MAIN
}
_DEEPEST_WRAPPER = 3
_DECORATOR = re.compile(r"@[\w.]+\([^@]*?config_path")


def find_apps(program: Program) -> list[App]:
    apps: list[App] = []
    for module, call in program.codebase.calls_to(*_STARTS):
        kind = _STARTS[module.qualified(call.func)]
        apps += _started(program, kind, (module, call), Caller(module, call), {}, 0)
    apps += _behind_partials(program)
    for module in program.codebase.mentioning(".hydra_main("):  # hydra-zen's
        calls = (call for call in module.index.calls if last_name(call.func) == "hydra_main")
        apps += (_app(program, FOREIGN, (module, call), (module, call), {}, None) for call in calls)
    known = {app.call for app in apps}
    for module in program.codebase.mentioning("config_path"):
        if not _DECORATOR.search(module.text):
            continue
        for function in (node for node in module.statements if isinstance(node, Function)):
            for call in (each for each in function.decorator_list if isinstance(each, ast.Call)):
                if call not in known and _has_hydras_options(module, call):
                    apps.append(_app(program, FOREIGN, (module, call), (module, call), {}, function))
    return sorted(apps, key=lambda app: (app.module.path, app.call.lineno))


def _behind_partials(program: Program) -> Iterator[App]:
    """As in `entry = partial(hydra.main, version_base="1.2")`, with `@entry(config_name="x")` elsewhere."""
    for module in program.codebase.mentioning("hydra"):
        for call in module.calls_to("functools.partial"):
            if not call.args or (kind := _STARTS.get(module.qualified(call.args[0]))) is None:
                continue
            names = [
                edge.target
                for edge in program.graph.out_of(module, call)
                if isinstance(edge.target, Variable)
            ]
            uses = [
                Expression(module, call),
                *(use for name in names for use in program.codebase.references(name)),
            ]
            for home, use in uses:
                if at := home.call_of(use):
                    fixed = program.constants.keywords(module, call)
                    yield _app(program, kind, (home, at), (home, at), {}, _task_function(home, at), fixed)


def _has_hydras_options(module: Module, call: ast.Call) -> bool:
    if not argument(call, "config_path"):
        return False
    return bool(argument(call, "config_name")) or "hydra" in last_name(call.func).lower()


def _started(
    program: Program, kind: str, start: tuple[Module, ast.Call], at: Caller, given: Arguments, depth: int
) -> Iterator[App]:
    """The app at this call, or one for each use of the project's own wrapper that the call stands in."""
    assert at.call is not None
    wrapper = _wrapper_around(at.module, at.call) if kind == MAIN and depth < _DEEPEST_WRAPPER else None
    callers = [each for each in program.calls.callers(wrapper) if each.call] if wrapper else []
    for caller in callers:
        assert wrapper is not None
        yield from _started(
            program, kind, start, caller, {**given, **_bound(program, wrapper, caller)}, depth + 1
        )
    decorated = list(_decorated_by(program, wrapper, at))
    for module, function, use in decorated:
        # `@entry` has no brackets, so a call is made up to stand for it.
        call = ast.copy_location(ast.Call(use, [], []), use)
        yield _app(program, kind, start, (module, call), given, function)
    if not (callers or decorated):
        yield _app(program, kind, start, (at.module, at.call), given, _task_function(at.module, at.call))


def _decorated_by(
    program: Program, wrapper: Definition | None, at: Caller
) -> Iterator[tuple[Module, Function, ast.expr]]:
    """The functions under `@entry`, where that is the wrapper, or `entry = hydra.main(…)`."""
    assert at.call is not None
    statement, variable = at.module.parent(at.call), None
    if wrapper:
        variable = Variable(wrapper.module, wrapper.module.tree, wrapper.node.name)
    elif isinstance(statement, ast.Assign):
        variable = program.codebase.variable(at.module, statement.targets[0])
    for module, use in program.codebase.references(variable) if variable else ():
        function = module.parent(use)
        if isinstance(function, Function) and use in function.decorator_list:
            yield module, function, use


def _wrapper_around(module: Module, call: ast.Call) -> Definition | None:
    functions = [each for each in module.index.scopes(call) if isinstance(each, Function)]
    if not functions or not any(isinstance(node, ast.Return) for node in functions[-1].body):
        return None
    task = _task_function(module, call)
    is_outside = task is not None and functions[-1] not in module.ancestors(task)
    takes_a_task = bool(ast.unparse(functions[-1].args)) or len(functions) > 1 or task is None
    return Definition(module, functions[-1]) if takes_a_task and not is_outside else None


def _bound(program: Program, wrapper: Definition, caller: Caller) -> Arguments:
    assert caller.call is not None and isinstance(wrapper.node, Function)
    keywords = program.constants.keywords(caller.module, caller.call)
    positional, by_keyword = program.calls.parameters(wrapper)
    given: dict[str, Expression | Options | None] = {}
    for name in (*positional, *by_keyword):
        default = default_of(wrapper.node, name)
        given[name] = keywords.pop(name, None) or (expression_in(wrapper.module, default))
    for name, value in zip(positional, caller.call.args, strict=False):
        given[name] = Expression(caller.module, value)
    if wrapper.node.args.kwarg:
        given[wrapper.node.args.kwarg.arg] = keywords
    return {Variable(wrapper.module, wrapper.node, name): value for name, value in given.items()}


def _app(
    program: Program,
    kind: str,
    start: tuple[Module, ast.Call],
    at: tuple[Module, ast.Call],
    given: Arguments,
    function: Function | None,
    fixed: Options | None = None,
) -> App:
    options = program.constants.keywords(*start, given)
    options.update({name: where for name, where in (fixed or {}).items() if name not in options})
    options.is_complete &= fixed is None or fixed.is_complete
    spreads = any(isinstance(each, ast.Starred) for each in start[1].args)
    positional = Expression(at[0], at[1]) if spreads else Expression(*start)  # `*args`, handed on
    assert isinstance(positional.node, ast.Call)
    for name, node in zip(_POSITIONS.get(kind, ()), positional.node.args, strict=False):
        if node is not strict_argument(positional.node, first=1):
            options[name] = Expression(positional.module, node)
    if kind == MAIN and len(start[1].args) > 2 and not strict_argument(start[1], first=1):
        options["version_base"] = Expression(start[0], start[1].args[2])
    values = {name: program.constants.only(where, given) for name, where in options.items()}
    app = App(*at, kind, start, options, values, function)
    app.folder = _folder(program, app)
    if not app.runs_jobs:
        names = [name for call in at[0].calls_to(*COMPOSE) for name in composed_names(program, at[0], call)]
    elif app.config_file:
        names = [os.path.basename(app.config_file)]
    else:
        found = program.constants.of(options.get("config_name"), given)
        names = [
            each.value for each in found if isinstance(each.value, str) and not is_chosen_config(each.value)
        ]
    app.primaries = tuple(dict.fromkeys(map(without_suffix, names)))
    return app


def _folder(program: Program, app: App) -> Path | None:
    location = app.location
    if location is None:
        return app.module.path.parent if app.options.is_complete else None
    if location is UNKNOWN or not isinstance(location, str | Path):
        return None
    path = os.path.dirname(location) if app.config_file else str(location)
    if app.kind == "initialize_config_module" or path.startswith("pkg://"):
        return package_folder(program.root, app.module.path.parent, path.removeprefix("pkg://"))
    bases = [app.module.path.parent, app.start[0].path.parent]
    if app.module.source.notebook:  # it has no file of its own, so its paths start at the working directory
        bases.append(program.root)
    folders = [Path(os.path.normpath(base / path)) for base in bases]
    return next((folder for folder in folders if folder.is_dir()), folders[0])


def _task_function(module: Module, call: ast.Call) -> Function | None:
    parent = module.parent(call)
    if isinstance(parent, Function) and call in parent.decorator_list:
        return parent
    applied = module.call_of(call)  # hydra.main(...)(function)
    if applied and applied.args and isinstance(applied.args[0], ast.Name):
        scope = module.index.scope_of(applied.args[0])
        bindings = module.index.bindings(applied.args[0].id).get(scope, []) if scope else []
        return next((node for node in bindings if isinstance(node, Function)), None)
    return None


def plugged_in_paths(program: Program) -> Iterator[str]:
    """What the project's own `SearchPathPlugin`s add."""
    for module in program.codebase.mentioning("SearchPathPlugin"):
        for call in module.index.calls:
            path = argument(call, "path", 1) if last_name(call.func) in ("append", "prepend") else None
            yield from filter(None, [program.constants.text(module, path)])

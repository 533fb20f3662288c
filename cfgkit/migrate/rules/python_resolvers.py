"""`OmegaConf.register_resolver` becomes `register_new_resolver`, still cached and still given text."""

import ast
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.migrate.evidence import REGISTER_OLD
from cfgkit.migrate.project import Project
from cfgkit.migrate.python import editing
from cfgkit.migrate.python.module import Function, Module, argument
from cfgkit.releases import OMEGACONF_NEWS, Release
from cfgkit.syntax.edits import Edit

CHANGED_IN = Release.V1_4
UPSTREAM = OMEGACONF_NEWS


def apply(module: Module, project: Project) -> Iterator[Edit | Finding]:
    for call in module.calls_to(REGISTER_OLD):
        resolver = argument(call, "resolver", 1)
        if len(call.args) + len(call.keywords) > 2:
            continue  # with options, it is OmegaConf 2.4's function of that name
        if resolver is None or isinstance(resolver, ast.Starred) or not isinstance(call.func, ast.Attribute):
            problem = "this resolver got its arguments as text, and was cached"
            yield module.finding(
                call, problem, "use register_new_resolver(..., use_cache=True), and apply str()"
            )
            continue
        end = module.span(call.func).end
        yield Edit(end - len("register_resolver"), end, "register_new_resolver")
        if not (isinstance(resolver, ast.Lambda) and not ast.unparse(resolver.args)):
            yield from _give_text(module, resolver)
        yield editing.add_argument(module, call, "use_cache=True")._replace(owner=-1)


def _give_text(module: Module, resolver: ast.expr) -> Iterator[Edit]:
    start, end = module.span(resolver)
    if isinstance(resolver, ast.Name) and not any(
        isinstance(n, ast.For | Function) for n in module.ancestors(resolver)
    ):
        before, after = "lambda *args: ", "(*map(str, args))"
    else:  # evaluated once, now, as it used to be
        before, after = "lambda *args, _call=", ": _call(*map(str, args))"
        if isinstance(resolver, ast.Lambda):
            before, after = f"{before}(", f"){after}"
    yield Edit(start, start, before)
    yield Edit(end, end, after)

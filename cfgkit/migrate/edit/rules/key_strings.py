"""Reports text in the code that looks like a path through a moved key."""

import ast
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.command_lines.overrides import Override, parse_override, respell
from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit.override_texts import override_texts
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.configs import Configs
from cfgkit.migrate.read.python.apps import COMPOSE
from cfgkit.migrate.read.python.module import Module, argument, literal_text
from cfgkit.migrate.read.python.steps import SELECT, UPDATE
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax.interpolations import REFERENCE


@rule(
    changed_in=Release.V1_1,
    upstream=upgrade_note("0.11_to_1.0/object_instantiation_changes.md"),
    part_of="objects",
)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    program = scope.project.program
    composed = {text.node for each in scope.calls_to(*COMPOSE) for text in override_texts(program, *each)}
    launched = {(each.source, word.start) for each in scope.project.launches for word in each.arguments}
    for configs in (configs for configs in scope.configs if configs.paths):
        for module in scope.modules(*(f".{name}" for name in configs.paths.moved_names)):
            for node in module.index.of_type(ast.Constant):
                text = literal_text(node)
                if not text or "." not in text or composed.intersection((node, *module.ancestors(node))):
                    continue
                start, end = module.span(node)
                is_launched = any(source is module.source and start <= at < end for source, at in launched)
                if not (is_launched or _is_followed(module, node, scope)):
                    yield from _report(module, node, text, configs)


def _is_followed(module: Module, node: ast.expr, scope: Scope) -> bool:
    """Whether it is the key of a `select` or `update` on a known config, which `moved-keys` rewrites."""
    call = module.call_taking(node)
    if not (call and call.args and module.qualified(call.func) in (SELECT, UPDATE)):
        return False
    return argument(call, "key", 1) is node and bool(scope.project.reading.flow.places(module, call.args[0]))


def _report(module: Module, node: ast.expr, text: str, configs: Configs) -> Iterator[Finding]:
    old = parse_override(text) or (
        parse_override(f"{text.rstrip('.')}=") and Override("", text.rstrip("."), "")
    )
    candidates = [old] if old else [Override("", each["key"], "") for each in REFERENCE.finditer(text)]
    if not old and not isinstance(module.parent(node), ast.Expr):  # part of a command, and no docstring
        candidates += filter(None, map(parse_override, text.split()))
    for each in candidates:
        new, doubt = respell(each, configs.tree, {})
        if new != each:
            problem = f"the text `{each}` looks like a path through a moved key"
            yield module.finding(node, problem, f"if so, write `{new}`" if new else doubt)

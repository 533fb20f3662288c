"""A defaults list in a dataclass gets `_self_` first, since it used to override the other fields."""

import ast
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit import python_text
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.bindings import assigned_value
from cfgkit.migrate.read.python.classes import own_fields
from cfgkit.migrate.read.python.module import Expression, Module, argument, literal_text
from cfgkit.releases import Era, Release, Trait, upgrade_note


@rule(
    changed_in=Release.V1_2,
    upstream=upgrade_note("1.0_to_1.1/changes_to_default_composition_order.md"),
    kept_by_version_base=True,
)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for module in scope.modules("defaults") if scope.project.stores else ():
        era = scope.project.era_of(module)
        for field in _defaults_lists(module, scope):
            found = _listing(module, field, scope)
            if found is None and not era.release.has(Trait.NESTED_DEFAULTS):
                problem = "a stored defaults list used to override the class's own fields, and today they win"
                yield module.finding(field, problem, 'put "_self_" first in it')
            elif found and isinstance(found.node, ast.List) and found.node.elts:
                yield from _mend(found.module, found.node.elts, era)


def _defaults_lists(module: Module, scope: Scope) -> Iterator[ast.expr]:
    fields = (own_fields(cls).get("defaults") for cls in module.classes)
    yield from (field.value for field in fields if field and field.value)
    for store in (each for each in scope.project.stores if each.module is module):
        if isinstance(node := argument(store.call, "node", 1), ast.Dict):
            pairs = zip(node.keys, node.values, strict=True)
            yield from (value for key, value in pairs if literal_text(key) == "defaults")


def _listing(module: Module, value: ast.expr, scope: Scope) -> Expression | None:
    factory = argument(value, "default_factory") if isinstance(value, ast.Call) else None
    value = factory.body if isinstance(factory, ast.Lambda) else value
    variable = scope.project.program.codebase.variable(module, value)
    if variable and len(variable.bindings) == 1:
        module, value = variable.module, assigned_value(variable.module, variable.bindings[0]) or value
    return Expression(module, value) if isinstance(value, ast.List) else None


def _mend(module: Module, items: list[ast.expr], era: Era) -> Iterator[CodeOutput]:
    if not era.release.has(Trait.NESTED_DEFAULTS) and "_self_" not in map(literal_text, items):
        start = module.span(items[0]).start
        margin = module.text[:start].rpartition("\n")[2]
        model = next((each for each in ast.walk(items[0]) if isinstance(each, ast.Constant)), None)
        item = python_text.string_like(module, model, "_self_")
        yield module.edit(start, start, f"{item}, " if margin.strip() else f"{item},\n{margin}")
    keys = [item.keys[0] if isinstance(item, ast.Dict) and item.keys else None for item in items]
    groups = [literal_text(key) or "" for key in keys]
    for index, key in enumerate(keys):
        if key and groups[index].startswith("hydra/"):
            if all("hydra/" in later for later in groups[index:]):
                yield module.replace(key, python_text.string_like(module, key, f"override {groups[index]}"))
            else:
                problem = "one of Hydra's own groups now needs `override`"
                yield module.finding(
                    key, problem, f'write "override {groups[index]}", at the end of the list'
                )

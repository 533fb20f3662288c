"""A schema that applied to the file of the same name is stored as `NAME_schema`, which the file lists."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.decide.schemas import SchemaMatch
from cfgkit.migrate.edit import python_text
from cfgkit.migrate.edit.call_arguments import NewArgument
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.constants import is_chosen_config
from cfgkit.migrate.read.python.module import argument, literal_text
from cfgkit.migrate.read.python.stores import SCHEMA, Store
from cfgkit.releases import Release, Trait, upgrade_note
from cfgkit.syntax.edits import Edit, apply_edits


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.0_to_1.1/automatic_schema_matching.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    by_call: dict[ast.Call, list[SchemaMatch]] = defaultdict(list)
    for match in scope.project.schema_matches:
        by_call[match.store.call].append(match)
    for store in (store for store in scope.project.stores if scope.has(store.module)):
        matches = by_call[store.call]
        yield from _rename(store, {match.stored_as for match in matches if match.reaches_all}, scope)
        for match in (match for match in matches if not match.reaches_all):
            problem = (
                f"this schema was matched to `{match.document.name}` by its name, "
                "but not all its apps import this file"
            )
            remedy = (
                "store it under another name, and list that first in the defaults of the apps that have it"
            )
            yield store.module.finding(store.call, problem, remedy)
        if not store.is_known and _may_match(store, scope):
            problem = (
                "if this name is also that of a config file, it was that file's schema, and today it is not"
            )
            remedy = "store such a schema under another name, and list that first in the file's defaults"
            yield store.module.finding(store.call, problem, remedy)
        for node, code in filter(None, [_package(store, scope)]):
            problem, remedy = "`_group_` and `_name_` in a package are ordinary keys today", "write them out"
            yield store.module.replace(node, code) if code else store.module.finding(node, problem, remedy)
        if scope.project.target.is_only and not argument(store.call, "replace"):
            # Hydra 1.4 warns when a name is stored twice.
            yield NewArgument(store.module, store.call, "replace=True")


def _rename(store: Store, matched: set[str], scope: Scope) -> Iterator[CodeOutput]:
    module, name = store.module, argument(store.call, "name", 0)
    if not matched or name is None:
        return
    if text := literal_text(name):
        new = python_text.string_like(module, name, text.removesuffix(".yaml") + SCHEMA)
    else:
        code = (
            module.code(name)
            if isinstance(name, ast.Name | ast.JoinedStr | ast.Attribute)
            else f"({module.code(name)})"
        )
        may_have_suffix = any(each.endswith(".yaml") or is_chosen_config(each) for each in store.names)
        new = f'{code}.replace(".yaml", "") + "{SCHEMA}"' if may_have_suffix else f'{code} + "{SCHEMA}"'
    statement = module.statement_of(store.call)
    if store.is_known and matched == set(store.paths):
        yield module.replace(name, new)
        return
    # Some of its names are configs in their own right, so they stay.
    first, last = module.span(store.call)
    replaced = [(name, new), *filter(None, [_package(store, scope)])]
    edits = [
        Edit(module.span(node).start - first, module.span(node).end - first, code)
        for node, code in replaced
        if code
    ]
    twin = python_text.insert_below(module, statement, apply_edits(module.text[first:last], edits))
    yield twin or module.finding(store.call, "this schema needs a second name", f"store it as {new} too")


def _may_match(store: Store, scope: Scope) -> bool:
    """Since 1.1, Hydra has warned about every match, so few are left in newer apps."""
    if scope.project.era_of(store.module).release.has(Trait.PLAIN_PACKAGES) or not store.groups:
        return False
    return any(
        document.folder in store.groups and not document.primary and document.config_path not in store.paths
        for configs in scope.configs
        for document in configs.tree.documents.values()
    )


def _package(store: Store, scope: Scope) -> tuple[ast.expr, str | None] | None:
    """A `package` with `_group_` or `_name_` in it, and the code that says the same today, if any does."""
    module, node = store.module, argument(store.call, "package", 3)
    package = scope.project.program.constants.text(module, node) or ""
    has_keywords = "_name_" in package or "_group_" in package
    if node is None or not has_keywords or scope.project.era_of(module).behaviour.has(Trait.PLAIN_PACKAGES):
        return None
    if not (store.is_known and len(store.paths) == 1):
        return node, "None" if package == "_group_" else None
    spelled = package.replace("_group_", store.groups[0].replace("/", ".")).replace("_name_", store.names[0])
    return node, python_text.string_like(module, node, spelled.strip(".") or "_global_")

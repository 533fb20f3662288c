"""Reports code that reads `runtime.choices`, where an option with a slash now shows otherwise."""

from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.flow.chains import chain_from
from cfgkit.migrate.read.python.steps import ANY
from cfgkit.releases import Release, upgrade_note


@rule(
    changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/slash_in_default.md"), part_of="slash-options"
)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for module in scope.modules("choices"):
        for node in module.index.attributes.get("choices", ()) if "runtime" in module.text else ():
            group = next(iter(chain_from(module, node, frozenset()).keys), ANY)
            changes = (
                each.tree.slashes.change_of_choice(None if group == ANY else group) for each in scope.configs
            )
            if "runtime" in module.code(node.value) and (problem := next(filter(None, changes), None)):
                yield module.finding(node, problem, "check what the code does with the name")

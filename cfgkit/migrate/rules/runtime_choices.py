"""Reports code that reads `runtime.choices`, where an option with a slash has got another name."""

from collections.abc import Iterator

from cfgkit.migrate.scope import CodeOutput, Scope
from cfgkit.releases import Release, upgrade_note

CHANGED_IN = Release.V1_4
PART_OF = "slash-options"
UPSTREAM = upgrade_note("1.3_to_1.4/slash_in_default.md")


def apply(scope: Scope) -> Iterator[CodeOutput]:
    if not any(change.old is None and PART_OF in change.rules for change in scope.config_changes):
        return
    for module in scope.modules("choices"):
        for node in module.index.attributes.get("choices", ()):
            if "runtime" in module.code(node.value):
                problem = "an option such as `sql/c` is now chosen as `sql_c`, and `choices` has that name"
                yield module.finding(node, problem, "check what the code does with the name")

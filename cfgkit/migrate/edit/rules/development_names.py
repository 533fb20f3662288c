"""The whitelist's names from the development builds of Hydra 1.4 become those of its release."""

import ast
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.releases import upgrade_note

_KEYWORD = "_target_whitelist_"
_RENAMED = {
    "target_whitelist": "execution_whitelist",
    "UNSAFE_ALLOW_ALL_TARGETS": "UNSAFE_DISABLE_EXECUTION_CHECKS",
}


@rule(changed_in=None, upstream=upgrade_note("1.3_to_1.4/instantiate_target_whitelist.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for module in scope.modules(*_RENAMED):
        for keyword in (each for each in module.index.of_type(ast.keyword) if each.arg == _KEYWORD):
            start = module.span(keyword).start
            yield module.edit(start, start + len(_KEYWORD), "_execution_whitelist_")
        for old, new in _RENAMED.items():
            uses: list[ast.expr] = [*module.index.names.get(old, ()), *module.index.attributes.get(old, ())]
            for node in (node for node in uses if module.qualified(node) == f"hydra.utils.{old}"):
                end = module.span(node).end
                yield module.edit(end - len(old), end, new)
            for each in (each for each in module.all_imports if each.target == f"hydra.utils.{old}"):
                start = module.span(each.alias).start
                yield module.edit(start, start + len(old), new)

"""`OmegaConf.update` gets `merge=False`, since it used to replace a mapping."""

import ast
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit.call_arguments import NewArgument
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.module import argument
from cfgkit.migrate.read.python.steps import UPDATE
from cfgkit.releases import OMEGACONF_NEWS, Release


@rule(changed_in=Release.V1_1, upstream=OMEGACONF_NEWS)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for module, call in scope.calls_to(UPDATE):
        value = argument(call, "value", 2)
        is_unsaid = argument(call, "merge", 3) is None and all(each.arg for each in call.keywords)
        if value and is_unsaid and not isinstance(value, ast.Constant | ast.JoinedStr):
            yield NewArgument(module, call, "merge=False")

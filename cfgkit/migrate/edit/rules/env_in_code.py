"""Reports `${env:…}` in a string of the code."""

import ast
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.module import literal_text
from cfgkit.releases import OMEGACONF_NEWS, Release


@rule(changed_in=Release.V1_2, upstream=OMEGACONF_NEWS)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for module in scope.modules("${env:"):
        for node in module.index.of_type(ast.Constant):
            if "${env:" in (literal_text(node) or "") and not isinstance(module.parent(node), ast.Expr):
                remedy = "write `${oc.env:…}`, inside `${oc.decode:…}` if it is a number or a boolean"
                yield module.finding(node, "the resolver `env` is gone", remedy)

"""What the code puts into Hydra's ConfigStore, and which config files it was the schema of."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from cfgkit.legacy.scan.document import without_suffix
from cfgkit.migrate.read.python.bindings import assigned_value
from cfgkit.migrate.read.python.constants import UNKNOWN
from cfgkit.migrate.read.python.module import Expression, Module, argument
from cfgkit.migrate.read.python.program import Program

SCHEMA = "_schema"  # the end of the name under which a schema is now stored


class Store(NamedTuple):
    """One call of `ConfigStore.store`."""

    module: Module
    call: ast.Call
    names: list[str]
    groups: list[str]  # "" is the root
    is_known: bool  # these are all its names and groups

    @property
    def paths(self) -> list[str]:
        return [f"{group}/{without_suffix(name)}".lstrip("/") for group in self.groups for name in self.names]


def find_stores(program: Program) -> Iterator[Store]:
    for module, call in _store_calls(program):
        if (name := argument(call, "name", 0)) and argument(call, "node", 1):
            group = argument(call, "group", 2)
            names = [each.value for each in program.constants.of(Expression(module, name))]
            groups = (
                [each.value or "" for each in program.constants.of(Expression(module, group))]
                if group
                else [""]
            )
            texts = [
                list(dict.fromkeys(v for v in values if isinstance(v, str))) for values in (names, groups)
            ]
            yield Store(module, call, texts[0], texts[1], not any(v is UNKNOWN for v in (*names, *groups)))


def _store_calls(program: Program) -> Iterator[tuple[Module, ast.Call]]:
    for module in program.codebase.mentioning(".store"):
        for method in (
            module.index.attributes.get("store", ()) if re.search(r"\.store\b", module.text) else ()
        ):
            statement, uses = module.parent(method), [Expression(module, method)]
            if isinstance(statement, ast.Assign) and statement.value is method:  # store = cs.store
                alias = program.codebase.variable(module, statement.targets[0])
                uses = program.codebase.references(alias) if alias else []
            if _is_the_store(program, module, method.value):
                yield from ((home, call) for home, use in uses if (call := home.call_of(use)))


def _is_the_store(program: Program, module: Module, node: ast.expr) -> bool:
    if "ConfigStore" in module.text:
        return True
    variable = program.codebase.variable(module, node)
    values = [assigned_value(variable.module, each) for each in variable.bindings] if variable else []
    return any(value and "ConfigStore" in ast.unparse(value) for value in values)

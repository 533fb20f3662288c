"""Chains of keys in code, such as `self.cfg.agent["params"].lr`."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from cfgkit.migrate.python.flow import Flow, Value, step_of
from cfgkit.migrate.python.module import Module
from cfgkit.syntax.yaml_nodes import KeyPath


class KeyChain(NamedTuple):
    base: ast.expr
    start: Value  # what `base` holds
    steps: list[ast.expr]
    keys: KeyPath

    @property
    def end(self) -> ast.expr:
        return self.steps[-1]


def find_chains(module: Module, flow: Flow) -> Iterator[KeyChain]:
    """Each longest chain, from the first part of it that is known to hold a config."""
    steps = {
        node: step for node in module.nodes if isinstance(node, ast.expr) and (step := step_of(node, module))
    }
    inner = {base for base, _ in steps.values()}
    for end in (node for node in steps if node not in inner):
        nodes = [end]
        while nodes[0] in steps:
            nodes.insert(0, steps[nodes[0]][0])
        first = int(len(nodes) > 2 and getattr(nodes[0], "id", None) == "self")
        keys = tuple(steps[node][1] for node in nodes[first + 1 :])
        yield KeyChain(nodes[first], flow.value(module, nodes[first]), nodes[first + 1 :], keys)

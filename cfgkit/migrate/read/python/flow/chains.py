"""Chains of keys in code, such as `self.cfg.agent["params"].lr`."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from cfgkit.migrate.read.python.flow.following import Flow
from cfgkit.migrate.read.python.flow.places import ConfigPlace
from cfgkit.migrate.read.python.module import Expression, Module, last_name
from cfgkit.migrate.read.python.steps import step_of
from cfgkit.syntax.yaml_nodes import KeyPath


class KeyChain(NamedTuple):
    module: Module
    base: ast.expr
    places: frozenset[ConfigPlace]  # what `base` may hold
    steps: list[ast.expr]  # one for each key; `OmegaConf.select` stands here once for each of its keys
    keys: KeyPath

    @property
    def end(self) -> ast.expr:
        return self.steps[-1]

    @property
    def is_read(self) -> bool:
        return isinstance(getattr(self.end, "ctx", None), ast.Load)

    @property
    def is_write(self) -> bool:
        if isinstance(self.end, ast.Call):
            return last_name(self.end.func) in ("setattr", "update", "setdefault")
        return isinstance(getattr(self.end, "ctx", None), ast.Store)

    @property
    def is_removal(self) -> bool:
        if isinstance(self.end, ast.Call):
            return last_name(self.end.func) == "pop"
        return isinstance(getattr(self.end, "ctx", None), ast.Del)


def chain_from(module: Module, base: ast.expr, places: frozenset[ConfigPlace]) -> KeyChain:
    """The longest chain that starts at `base`."""
    steps: list[ast.expr] = []
    keys: KeyPath = ()
    node = base
    while True:
        parent = module.parent(node)
        outer = module.call_of(parent) if isinstance(parent, ast.Attribute) else None
        user = outer or parent
        step = step_of(user, module)
        if not (step and step[0] is node and isinstance(user, ast.expr)):
            return KeyChain(module, base, places, steps, keys)
        steps += [user] * len(step[1])
        keys += step[1]
        node = user


def config_chains(flow: Flow) -> Iterator[KeyChain]:
    """Each chain, from the first part of it that may hold a config."""
    for where, places in flow.held.items():
        if isinstance(where, Expression) and places:
            step = step_of(where.node, where.module)
            if not (step and flow.places(where.module, step[0])):
                chain = chain_from(*where, frozenset(places))
                if chain.steps:
                    yield chain


def chains_of_unknown_origin(flow: Flow, module: Module) -> Iterator[KeyChain]:
    for base in (*module.index.of_type(ast.Name), *module.index.calls):
        if step_of(base, module) or module.qualified(base):
            continue
        chain = chain_from(module, base, frozenset())
        if chain.steps and not any(flow.places(module, node) for node in (base, *chain.steps)):
            yield chain

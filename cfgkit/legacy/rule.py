"""What a rule is, what it can ask for, and how the rules of a package are found."""

import pkgutil
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from cfgkit.errors import Finding
from cfgkit.syntax.edits import Edit
from cfgkit.syntax.yaml_nodes import Node


class Change(NamedTuple):
    """Replace a span of a scalar's value, however the scalar is quoted."""

    node: Node
    start: int
    end: int
    new: str


class NewFolder(NamedTuple):
    name: str


class Rename(NamedTuple):
    name: str


Output = Edit | Change | Finding | NewFolder | Rename


class Rule(NamedTuple):
    """A module with a docstring, `DIALECTS` and `apply`. `PART_OF` ties it to another rule."""

    name: str
    summary: str
    dialects: tuple[str, ...]
    part_of: str
    apply: Callable[..., Iterable[Any]]


@cache
def rules_in(package: str) -> list[Rule]:
    rules = []
    for found in pkgutil.iter_modules(import_module(package).__path__):
        module, name = import_module(f"{package}.{found.name}"), found.name.replace("_", "-")
        summary = (module.__doc__ or "").partition("\n")[0]
        rules.append(Rule(name, summary, module.DIALECTS, getattr(module, "PART_OF", name), module.apply))
    return rules


@cache
def active_rules(package: str, dialect: str, skip: frozenset[str]) -> list[Rule]:
    return [rule for rule in rules_in(package) if dialect in rule.dialects and rule.part_of not in skip]

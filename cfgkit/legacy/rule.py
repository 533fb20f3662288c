"""What a rule is, what it can ask for, and how the rules of a package are found."""

import pkgutil
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from cfgkit.errors import Finding
from cfgkit.legacy.model.slashes import StandInOption
from cfgkit.releases import Era, Release
from cfgkit.syntax.edits import Edit
from cfgkit.syntax.yaml_nodes import Node

# Several rules may insert at one place. As the `owner` of their edits, these give the order, first to last.
SCHEMA_ITEM, SELF_ITEM, MOVED_ITEMS, NEW_HYDRA_NODE = 0, -1, -2, -3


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


Output = Edit | Change | Finding | NewFolder | Rename | StandInOption


class Rule(NamedTuple):
    """A module with a docstring, `CHANGED_IN`, `UPSTREAM` and `apply`. The other constants are optional."""

    name: str
    summary: str
    changed_in: Release  # the first release without the old behaviour
    kept_by_version_base: bool  # Hydra 1.2 and 1.3 still have the old behaviour in 1.1's mode
    upstream: str
    part_of: str  # the rule that it is switched on and off with
    apply: Callable[..., Iterable[Any]]
    only_with: str = ""  # a word without which a YAML file cannot concern the rule; it saves time

    def concerns(self, era: Era) -> bool:
        return (era.behaviour if self.kept_by_version_base else era.release) < self.changed_in


@cache
def rules_in(package: str) -> list[Rule]:
    rules = []
    for found in pkgutil.iter_modules(import_module(package).__path__):
        module, name = import_module(f"{package}.{found.name}"), found.name.replace("_", "-")
        summary = (module.__doc__ or "").partition("\n")[0]
        kept, part_of = getattr(module, "KEPT_BY_VERSION_BASE", False), getattr(module, "PART_OF", name)
        rule = Rule(name, summary, module.CHANGED_IN, kept, module.UPSTREAM, part_of, module.apply)
        rules.append(rule._replace(only_with=getattr(module, "ONLY_WITH", "")))
    return rules


@cache
def active_rules(package: str, era: Era, skip: frozenset[str]) -> list[Rule]:
    return [rule for rule in rules_in(package) if rule.concerns(era) and rule.part_of not in skip]

"""What a rule is, what it can ask for, and how the rules of a package are found."""

import pkgutil
import sys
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
    name: str
    summary: str
    apply: Callable[..., Iterable[Any]]
    changed_in: Release | None
    upstream: str
    kept_by_version_base: bool
    part_of: str
    only_with: str

    def concerns(self, era: Era) -> bool:
        release = era.behaviour if self.kept_by_version_base else era.release
        return self.changed_in is None or release < self.changed_in


def rule(
    *,
    changed_in: Release | None,
    upstream: str,
    kept_by_version_base: bool = False,
    part_of: str = "",
    only_with: str = "",
) -> Callable[[Callable[..., Iterable[Any]]], Rule]:
    """Declares a module's `apply` as a rule. The file gives its name, and its docstring the summary.

    changed_in: the first release without the old behaviour. None for a rule that any app may need.
    upstream: the address of Hydra's or OmegaConf's own note.
    kept_by_version_base: Hydra 1.2 and 1.3 still have the old behaviour in 1.1's mode.
    part_of: the rule that it is switched on and off with.
    only_with: a word without which a YAML file cannot concern the rule, which saves time.
    """

    def declare(apply: Callable[..., Iterable[Any]]) -> Rule:
        name = apply.__module__.rpartition(".")[2].replace("_", "-")
        summary = (sys.modules[apply.__module__].__doc__ or "").partition("\n")[0]
        return Rule(
            name, summary, apply, changed_in, upstream, kept_by_version_base, part_of or name, only_with
        )

    return declare


@cache
def rules_in(package: str) -> list[Rule]:
    names = [found.name for found in pkgutil.iter_modules(import_module(package).__path__)]
    rules = [import_module(f"{package}.{name}").apply for name in names]
    for name, each in zip(names, rules, strict=True):
        if not isinstance(each, Rule):
            raise TypeError(f"{package}.{name}.apply needs @rule")
    return rules


@cache
def active_rules(package: str, era: Era, skip: frozenset[str]) -> list[Rule]:
    return [rule for rule in rules_in(package) if rule.concerns(era) and rule.part_of not in skip]

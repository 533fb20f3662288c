"""The pieces that Hydra merges into one config, and which of them can meet."""

import math
from collections.abc import Mapping
from typing import Any

from cfgkit.syntax.yaml_nodes import KeyPath


class Slot:
    """Files of which a run loads at most one: a group's options, or like primary configs."""

    __slots__ = ("certain", "order", "primary", "reach", "size")

    def __init__(self, *, primary: bool = False) -> None:
        self.primary = primary
        self.size = 0
        self.order = -1 if primary else math.inf  # its place in the defaults list
        self.reach: set[Slot] = {self} if primary else set()  # the primaries that load it; empty for any
        self.certain = primary  # those primaries always fill it

    def meets(self, other: "Slot") -> bool:
        if self is other:
            return False
        return not self.reach or not other.reach or not self.reach.isdisjoint(other.reach)

    def always_joins(self, other: "Slot") -> bool:
        return self.certain and (self.reach >= other.reach if other.reach else self.primary)


class Layer:
    """The plain data of one file, at the package that it is loaded into."""

    __slots__ = ("data", "movable", "package", "slot")

    def __init__(
        self, data: Any, package: KeyPath = (), slot: Slot | None = None, movable: bool = False
    ) -> None:
        self.data = data
        self.package = package
        self.slot = slot or Slot(primary=True)
        self.slot.size += 1
        self.movable = movable  # its header alone sets the package, so it can be rewritten one level up


Chosen = Mapping[Slot, Layer]


def under(package: KeyPath, data: Any) -> Any:
    """`data` as it stands in the composed config."""
    return {package[0]: under(package[1:], data)} if package else data
